"""Short stand-ins for a page's text, each for one kind of sameness."""

import base64
import re
import struct
from urllib.parse import unquote, unquote_plus

import rensa
import xxhash

from indexing.urls import digest, file_name, path_of

PERMUTATIONS = 128
DEEP_PATH = 6
_SHINGLE_WORDS = 3
_MIN_WORDS = 40  # shorter pages are alike by chance
_MAX_WORDS = 20_000
_UNSPACED = ("ja", "zh", "th")


def minhash(text: str, language: str) -> str:
    words = list(text[:_MAX_WORDS]) if language in _UNSPACED else text.split(None, _MAX_WORDS)[:_MAX_WORDS]
    if len(words) < _MIN_WORDS:
        return ""
    sketch = rensa.RMinHash(num_perm=PERMUTATIONS, seed=1)
    sketch.update(list(map(" ".join, zip(*(words[i:] for i in range(_SHINGLE_WORDS)), strict=False))))
    low_halves = [value & 0xFFFF for value in sketch.digest()]
    return base64.b64encode(struct.pack(f"<{PERMUTATIONS}H", *low_halves)).decode()


def likeness(url: str, text: str) -> str:
    """Equal for error pages that differ only in repeating the address that was asked for."""
    path = path_of(url)
    for echo in (url, path, unquote(path), path.lstrip("/"), unquote(path).lstrip("/")):
        if len(echo) > 1:
            text = text.replace(echo, "")
    return digest(text.replace(file_name(url), "") if "." in file_name(url) else text)


def gist(url: str, text: str) -> frozenset[int]:
    """The page's blocks, less numbers and the URL's own words: what stays on a calendar's next page."""
    path = path_of(url)
    if not re.search(r"\b\d+\b|\?", path) and path.count("/") < DEEP_PATH:
        return frozenset()
    echoes = set(re.findall(r"[^\W\d_]+", unquote_plus(path).lower()))
    blocks = (re.findall(r"\w+", line) for line in text[:8000].lower().splitlines())
    kept = (" ".join(w for w in words if not w.isdigit() and w not in echoes) for words in blocks)
    return frozenset(xxhash.xxh3_64_intdigest(line.encode()) for line in kept)
