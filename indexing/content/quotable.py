"""A page less the text that it marks `data-nosnippet`."""

from bisect import bisect_right
from dataclasses import replace

from indexing.records.page import Page, Section
from indexing.words import WORD, fold

GAP = " … "


def quotable(page: Page) -> Page:
    if not page.unquotable:
        return page
    body = _Cut(page.body, page.unquotable, 0)
    rest = _Cut(page.rest, page.unquotable, len(page.body) + 1)
    sections = tuple(filter(None, (_section(section, body) for section in page.sections)))
    return replace(page, body=body.text, rest=rest.text, sections=sections, terms="", symbols=(), unquotable=())


class _Cut:
    """A text without some spans. `offset` is where the text begins, as the spans count."""

    def __init__(self, original: str, spans: tuple[tuple[int, int], ...], offset: int) -> None:
        self.original = original
        self._starts: list[int] = []  # of the kept pieces, in the original
        self._ends: list[int] = []
        self._moved_to: list[int] = []
        pieces: list[str] = []
        position = length = 0
        for start, end in (*((start - offset, end - offset) for start, end in spans), (len(original), len(original))):
            piece = original[position : max(start, 0)]
            if kept := piece.strip():
                position += len(piece) - len(piece.lstrip())
                if pieces:
                    pieces.append("\n" if "\n" in original[self._ends[-1] : position] else GAP)
                    length += len(pieces[-1])
                self._starts.append(position)
                self._ends.append(position + len(kept))
                self._moved_to.append(length)
                pieces.append(kept)
                length += len(kept)
            position = max(end, 0)
        self.text = "".join(pieces)

    def kept(self, start: int, end: int) -> tuple[int, int] | None:
        """Where what is left of a stretch of the original now lies."""
        first, last = bisect_right(self._ends, start), bisect_right(self._starts, end - 1) - 1
        if first > last:
            return None
        return (
            self._moved_to[first] + max(start - self._starts[first], 0),
            self._moved_to[last] + min(end, self._ends[last]) - self._starts[last],
        )


def _section(section: Section, body: _Cut) -> Section | None:
    kept = body.kept(section.start, section.start + max(len(section.heading), 1))
    if kept is None:
        # What follows a hidden heading is still not part of the section before it.
        following = body.kept(section.start, len(body.original))
        return Section(following[0], "", "") if following else None
    heading = body.text[kept[0] : kept[1]] if section.heading else ""
    # An anchor is often made of its heading's words.
    hidden = set(WORD.findall(fold(section.heading))) - set(WORD.findall(fold(heading)))
    repeats_them = any(word in fold(section.anchor) for word in hidden)
    return Section(kept[0], "" if repeats_them else section.anchor, heading)
