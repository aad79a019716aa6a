"""A page's text, folded once for all the queries that show it, and quick to search."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

import stringzilla

from indexing.content.quotable import quotable
from indexing.records.page import Page
from indexing.words import fold


class Text:
    """The low byte of each character is searched, by SIMD, which on a long page is 30 times as fast as `str`."""

    def __init__(self, original: str) -> None:
        self.original, self.folded = original, fold(original)
        self._bytes = _low_bytes(self.folded)

    def rough_count(self, needle: str) -> int:
        """Never too few; too many where other characters have the same low bytes."""
        return int(stringzilla.count(self._bytes, _needle_bytes(needle)))

    def positions(self, needle: str) -> Iterator[int]:
        position, wanted = -1, _needle_bytes(needle)
        while needle and (position := stringzilla.find(self._bytes, wanted, position + 1)) >= 0:
            if self.folded.startswith(needle, position):
                yield position


def _low_bytes(text: str) -> bytes:
    return text.encode() if text.isascii() else text.encode("utf-32-le", "replace")[::4]


_needle_bytes = lru_cache(maxsize=1000)(_low_bytes)


class FoldedPage:
    """Everything that quotes a page reads it from here, so this is where its unquotable text is left out."""

    def __init__(self, page: Page) -> None:
        self.page = page = quotable(page)
        self.title, self.body = Text(page.title), Text(page.body)
        self.starts = [section.start for section in page.sections]

    def section_at(self, position: int) -> int:
        """The number of the section that holds it, or -1 before the first."""
        return bisect_right(self.starts, position) - 1

    def anchor_at(self, position: int) -> str:
        """Of the section that holds it, unless that is where the page opens anyway."""
        section = self.section_at(position)
        is_top = self.page.file_type == "html" and section == 0 and self.starts[0] == 0
        return "" if section < 0 or is_top else self.page.sections[section].anchor

    @cached_property
    def description(self) -> Text:
        return Text(self.page.description)

    @cached_property
    def rest(self) -> Text:
        return Text(self.page.rest)

    @cached_property
    def folded_headings(self) -> list[str]:
        return [self.body.folded[start : start + len(heading)] for start, _, heading in self.page.sections]
