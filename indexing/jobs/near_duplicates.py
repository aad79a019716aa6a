"""Grouping pages that are nearly the same, by MinHash bands, so that no two need be compared by chance."""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable

import numpy

from indexing.store.pages import Listed
from indexing.urls import preference

SIMILARITY = 0.7  # the share of three-word runs that two copies have in common
_BAND_BYTES = 10  # five of the sketch's values
_BUCKET_SIZE = 24  # look-alikes beyond this share only boilerplate in that band
_VERSION = re.compile(r"\bv?\d+(?:\.\d+)+\w*")
_COPY_WORDS = re.compile(
    r"\b(?:print\w*(?:.friendly)?(?: view| version)?|mirror|copy|archived?|old|mobile)\b"
)


def clusters(pages: Iterable[Listed]) -> dict[str, str]:
    """Each URL's cluster. A page joins a cluster's first page, never a chain of ever less similar ones."""
    buckets: dict[int, list[tuple[Listed, bytes]]] = defaultdict(list)
    by_hash: dict[str, str] = {}
    found = {}
    for page in sorted(pages, key=lambda page: preference(page.url)):
        if page.content_hash not in by_hash:
            sketch = b64decode(page.minhash)
            starts = range(0, len(sketch) - _BAND_BYTES + 1, _BAND_BYTES)
            # Copies are named alike, so the name is part of the key, and look-alikes seldom meet.
            keys = [hash((name, i, sketch[i : i + _BAND_BYTES])) for name in _names(page) for i in starts]
            rivals = {id(entry): entry for key in keys for entry in buckets.get(key, ())}.values()
            leader = next(
                (other for other, theirs in rivals if _similarity(sketch, theirs) >= SIMILARITY), page
            )
            by_hash[page.content_hash] = leader.content_hash
            if leader is page:
                entry = (page, sketch)
                for key in keys:
                    if len(buckets[key]) < _BUCKET_SIZE:
                        buckets[key].append(entry)
        found[page.url] = by_hash[page.content_hash]
    return found


def _names(page: Listed) -> set[str]:
    """Its title and first heading, less version numbers and the words that mark a copy."""
    cleaned = (_COPY_WORDS.sub("", _VERSION.sub("", name)) for name in page.names.casefold().split("\n"))
    return {" ".join(re.findall(r"\w+", name)) for name in cleaned}


def _similarity(one: bytes, other: bytes) -> float:
    return float((numpy.frombuffer(one, "<u2") == numpy.frombuffer(other, "<u2")).mean())
