"""Grouping pages that are nearly the same, by MinHash bands, so that no two need be compared by chance."""

import re
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy

from indexing.store.pages import Listed
from indexing.urls import preference

SIMILARITY = 0.6  # the share of three-word runs that two copies have in common
_BAND_BYTES = 8  # four of the sketch's values
_BUCKET_SIZE = 24  # look-alikes beyond this share only boilerplate in that band
_TITLES_PER_HEADING = 3  # above this a heading, such as "Overview", names no one page
_VERSION = re.compile(r"\bv?\d+(?:\.\d+)+\w*")
_TITLE_PARTS = re.compile(r" [-|–—·•] | \(")
_COPY_WORDS = re.compile(r"\b(?:print\w*(?:.friendly)?(?: view| version)?|mirror|copy|archived?|old|mobile)\b")


def clusters(pages: Iterable[Listed]) -> dict[str, str]:
    """Each URL's cluster. A page joins a cluster's first page, never a chain of ever less similar ones."""
    buckets: dict[int, list[tuple[Listed, bytes]]] = defaultdict(list)
    by_hash: dict[str, str] = {}
    found = {}
    named = list(_named(sorted(pages, key=lambda page: preference(page.url))))
    bearers = Counter(name for _, names in named for name in names)
    for page, names in named:
        if page.content_hash not in by_hash:
            sketch = b64decode(page.minhash)
            starts = range(0, len(sketch) - _BAND_BYTES + 1, _BAND_BYTES)
            # Copies are named alike, so the name is part of the key, and look-alikes seldom meet.
            keys = [hash((name, i, sketch[i : i + _BAND_BYTES])) for name in names if bearers[name] > 1 for i in starts]
            rivals = {id(entry): entry for key in keys for entry in buckets.get(key, ())}.values()
            leader = next((other for other, theirs in rivals if _similarity(sketch, theirs) >= SIMILARITY), page)
            by_hash[page.content_hash] = leader.content_hash
            if leader is page:
                entry = (page, sketch)
                for key in keys:
                    if len(buckets[key]) < _BUCKET_SIZE:
                        buckets[key].append(entry)
        found[page.url] = by_hash[page.content_hash]
    return found


def _named(pages: list[Listed]) -> Iterator[tuple[Listed, tuple[str, ...]]]:
    """Each page with its title, and with its first heading if that tells it from the rest of its site."""
    names = [[_plain(name) for name in page.names.split("\n")] for page in pages]
    titles: dict[tuple[str, str], set[str]] = defaultdict(set)
    for page, own in zip(pages, names, strict=True):
        titles[page.site, own[-1]].add(own[0])
    for page, own in zip(pages, names, strict=True):
        telling = own if len(titles[page.site, own[-1]]) <= _TITLES_PER_HEADING else own[:1]
        yield page, tuple({*telling, *_original_titles(page.names.partition("\n")[0])})


def _original_titles(title: str) -> list[str]:
    """A closing "(print view)" keeps the site's name from being stripped off the title."""
    parts = _TITLE_PARTS.split(title)
    if not _COPY_WORDS.search(parts[-1].casefold()):
        return []
    return [_plain(" ".join(parts[:count])) for count in range(1, len(parts))]


def _plain(name: str) -> str:
    """Less version numbers and the words that mark a copy."""
    return " ".join(re.findall(r"\w+", _COPY_WORDS.sub("", _VERSION.sub("", name.casefold()))))


def _similarity(one: bytes, other: bytes) -> float:
    return float((numpy.frombuffer(one, "<u2") == numpy.frombuffer(other, "<u2")).mean())
