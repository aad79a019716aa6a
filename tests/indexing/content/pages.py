"""HTML in, record out."""

import random

from indexing.content.copies import pack
from indexing.content.extract import extract, sample
from indexing.content.html.template import learn_template
from indexing.records.page import Copy
from indexing.records.recipe import Recipe

SITE = "http://site.test"
NOW = 1_750_000_000


def copy_of(body, path="/page", content_type="text/html", **fields):
    body = body.encode() if isinstance(body, str) else body
    return Copy(SITE + path, "site", content_type, pack(body), NOW, **fields)


def read(body, recipe=None, **fields):
    return extract(copy_of(body, **fields), recipe or Recipe())


def learned(pages):
    return Recipe(learn_template(sample(copy_of(html)) for html in pages))


def prose(seed, count=200):
    """Made-up words, which no other seed shares."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("bcdfghklmnprtaeiou", k=7)) for _ in range(count))
