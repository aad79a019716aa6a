"""Titles, headings and queries reduced to their words, for the case where a query is a page's very name."""

import re

_NUMBERING = re.compile(r"^\d+(?:\.\d+)*\.\s|^\d+(?:\.\d+)+\s")
_SEGMENTS = re.compile(r" [-|–—·•»] |: |, ")
_GREETING = re.compile(r"^(?:welcome to |the )+")
_NAME_WORDS = 6


def without_numbering(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def name_key(text: str) -> str:
    return " ".join(re.findall(r"\w+", without_numbering(text).casefold()))[:200]


def home_keys(title: str, hostname: str) -> list[str]:
    """What people call a site: its host, and the opening words of each part of its home page's title."""
    host = hostname.removeprefix("www.")
    keys = {name_key(title), name_key(host), name_key(hostname), *map(name_key, host.split(".")[:-1])}
    for segment in map(name_key, _SEGMENTS.split(title)):
        for words in (segment.split(), _GREETING.sub("", segment).split()):
            keys.update(" ".join(words[:count]) for count in range(1, _NAME_WORDS + 1))
    return sorted(keys - {"", "the"})


def short_names(title: str, file_name: str) -> list[str]:
    """What a query may call a page in passing: "json" for "json — Encoder and decoder", or for json.html."""
    names = {name_key(_SEGMENTS.split(title)[0]), name_key(re.sub(r"\.\w{2,5}$", "", file_name))}
    return sorted(names - {"", "index"})
