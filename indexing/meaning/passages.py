"""A page as passages: short enough for the model, cut at sections, and each under its title and heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import xxhash

from indexing.content.quotable import quotable
from indexing.records.page import Page
from indexing.words import CJK

PASSAGE_WORDS = 90
MAX_PASSAGES = 1200  # of one page, which keeps its record under a megabyte
_NAME_CHARACTERS = 120
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\s{CJK}]{{1,60}}")


@dataclass(frozen=True, slots=True)
class Passage:
    start: int  # in the quotable body
    end: int
    text: str  # what the model reads

    @property
    def key(self) -> int:
        return xxhash.xxh3_64_intdigest(self.text.encode(errors="replace"))


def passages(page: Page) -> list[Passage]:
    """The most useful first: each section's opening, and then the rest."""
    page = quotable(page)
    title = page.title[:_NAME_CHARACTERS]
    edges = [(0, ""), *((section.start, section.heading) for section in page.sections), (len(page.body), "")]
    sections = []
    for (start, heading), (end, _) in pairwise(edges):
        names = " - ".join(dict.fromkeys(filter(None, (title, heading[:_NAME_CHARACTERS]))))
        if heading and page.body.startswith(heading, start):
            start += len(heading)
        sections.append(_cut(page.body, start, end, names))
    openings = (opening for section in sections for opening in islice(section, 1))
    found = list(islice(chain(openings, *sections), MAX_PASSAGES))
    return found or [Passage(0, 0, f"{title}. {page.description[:500]}")]


def _cut(body: str, start: int, end: int, names: str) -> Iterator[Passage]:
    words = _WORD.finditer(body, start, end)
    while run := list(islice(words, PASSAGE_WORDS)):
        first, last = run[0].start(), run[-1].end()
        yield Passage(first, last, f"{names}: {body[first:last]}".encode(errors="replace").decode())
