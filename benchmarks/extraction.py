"""Main-content F1 on the article extraction benchmark, and the share of visible words that stay searchable.

python -m benchmarks.extraction articles DATA_FOLDER
python -m benchmarks.extraction words SITE_FOLDER...
"""

import gzip
import json
import random
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import lxml.html

from indexing.content.copies import pack
from indexing.content.extract import extract, sample
from indexing.content.html.template import SAMPLE_PAGES, learn_template
from indexing.records.page import Copy
from indexing.records.recipe import Recipe

INLINE = {
    "a",
    "b",
    "i",
    "em",
    "strong",
    "span",
    "code",
    "tt",
    "sub",
    "sup",
    "wbr",
    "var",
    "kbd",
    "samp",
    "acronym",
}


def copy_of(url, body):
    return Copy(url, "site", "text/html; charset=utf-8", pack(body), time.time())


def site_pages(folder, count):
    """A seeded draw of a site's pages, extracted with the template learned from the first of them."""
    paths = sorted(Path(folder).rglob("*.html"))
    paths = random.Random(0).sample(paths, min(count, len(paths)))
    copies = [copy_of(f"http://site.test/{path.relative_to(folder)}", path.read_bytes()) for path in paths]
    recipe = Recipe(learn_template(filter(None, map(sample, copies[:SAMPLE_PAGES]))))
    return paths, copies, recipe


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)) if words)


def articles(folder):
    precisions, recalls = [], []
    for name, truth in json.loads((Path(folder) / "ground-truth.json").read_text()).items():
        body = gzip.decompress((Path(folder) / "html" / f"{name}.html.gz").read_bytes())
        found = shingles(extract(copy_of(truth["url"], body), Recipe()).page.body)
        wanted = shingles(truth["articleBody"])
        shared = (found & wanted).total()
        precisions += [shared / found.total()] if found else []
        recalls += [shared / wanted.total()] if wanted else []
    precision, recall = mean(precisions), mean(recalls)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")


def visible_words(path):
    """By another parser than the product's."""
    body = lxml.html.fromstring(path.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8")).find("body")
    if body is None:
        return set()
    for element in body.xpath(".//script|.//style|.//template"):
        element.drop_tree()
    for element in body.iter("*"):
        if element.tag not in INLINE:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    return set(re.findall(r"\w+", body.text_content().lower()))


def words(*folders):
    for folder in folders:
        paths, copies, recipe = site_pages(folder, 500)
        started = time.process_time()
        pages = [extract(copy, recipe).page for copy in copies]
        each = (time.process_time() - started) / len(pages) * 1000
        kept = total = 0
        for path, page in zip(paths, pages, strict=True):
            visible = visible_words(path)
            kept += len(visible & set(re.findall(r"\w+", f"{page.title}\n{page.body}\n{page.rest}".lower())))
            total += len(visible)
        print(f"{folder}: {kept / total:.4f} of visible words kept, {each:.1f} ms a page")


if __name__ == "__main__":
    {"articles": articles, "words": words}[sys.argv[1]](*sys.argv[2:])
