"""The passage of a page that best answers a query, with the matches marked.

The engine's highlighter would analyse each whole page again, which costs several times the search.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import islice

from rapidfuzz.distance import Prefix as Prefixes

from indexing.records.page import Section
from indexing.search.query.parser import AllOf, Prefix, Word, sought
from indexing.search.visibility.folded import FoldedPage, Text
from indexing.words import STOP_WORDS, WORD, fold, has_cjk, parts, stem

SNIPPET_CHARACTERS = 240
MAX_SECTIONS = 3
_LEAD = 70  # how far before a match its sentence may start
_CANDIDATES = 10
_MOST_TRIES = 300
_LONGEST_WORD = 60
_LETTERS = re.compile(r"[^\W\u3040-\U0010ffff]+")
_SENTENCE_END = re.compile(r"[.!?] |[。！？\n]")
_OPEN_BLOCK = re.compile(r"(?<![.!?:;,。！？])\n")
_SYMBOL_TAIL = re.compile(r"\+\+|#")


@dataclass(frozen=True, slots=True)
class Marked:
    text: str = ""
    marks: tuple[tuple[int, int], ...] = ()

    def pieces(self) -> Iterator[tuple[str, bool]]:
        position = 0
        for start, end in self.marks:
            yield self.text[position:start], False
            yield self.text[start:end], True
            position = end
        yield self.text[position:], False

    def html(self) -> str:
        return "".join(f"<mark>{escape(text)}</mark>" if hit else escape(text) for text, hit in self.pieces())


@dataclass(frozen=True, slots=True)
class Excerpt:
    snippet: Marked
    anchor: str = ""
    sections: tuple[Section, ...] = ()
    is_main: bool = True  # and not, perhaps, a menu


class Highlighter:
    """The words of one query, in one language."""

    def __init__(self, query: AllOf, language: str) -> None:
        self._language = language
        self._stems: set[str] = set()
        self._wholes: set[str] = set()
        self._runs: list[str] = []  # of scripts that do not space their words
        needles: dict[str, None] = {}
        wanted = list(sought(query))
        texts = [text for node in wanted for text in (node.text, *(node.synonyms if isinstance(node, Word) else ()))]
        self._phrase = fold(" ".join(node.text for node in wanted)).strip(".,?!()")
        self._symbols = any(_SYMBOL_TAIL.search(text) for text in texts)
        self._prefixes = tuple(fold(n.text).rpartition(".")[2] for n in wanted if isinstance(n, Prefix))
        words = [word for text in texts for word in WORD.findall(text)]
        for word in [word for word in words if word.lower() not in STOP_WORDS] or words:
            if has_cjk(word):
                pairs = [word[i : i + 2] for i in range(len(word) - 1)] or [word]
                self._runs += [word, *pairs]
                needles |= dict.fromkeys(pairs[:8])
                continue
            self._wholes.add(fold(word))
            for part in [match[0] for match in parts(word)]:
                self._stems.add(root := stem(part, language))
                shared = root[: Prefixes.similarity(root, fold(part))]
                needles[shared if len(shared) >= min(len(part), 3) else root] = None
        self._needles = list(needles)[:12]

    def mark(self, text: str) -> Marked:
        folded = fold(text)
        spans = [span for start in self._starts(folded) for span in self._spans(text, start)]
        spans += [(m.start(), m.end()) for run in self._runs for m in re.finditer(re.escape(run), text)]
        if " " in self._phrase and self._phrase in folded:  # its stop words too
            spans += [match.span() for match in re.finditer(rf"\b{re.escape(self._phrase)}\b", folded)]
        merged: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return Marked(text, tuple(merged))

    def excerpt(self, folded_page: FoldedPage) -> Excerpt:
        page = folded_page.page
        position = self._best(folded_page.body, folded_page)
        in_title = self._covers(folded_page.title.folded)
        if position is None:
            return Excerpt(Marked() if page.nosnippet else self._elsewhere(folded_page), is_main=False)
        section = folded_page.section_at(position)
        anchor = "" if in_title and page.file_type == "html" else folded_page.anchor_at(position)
        if page.nosnippet:
            return Excerpt(Marked(), anchor)
        if in_title and len(page.description) > 40 and self._covers(folded_page.description.folded):
            position, text = 0, page.description
        else:
            text = page.body
            if text.startswith(f"{page.title}\n") and position < len(page.title):  # it is shown just above
                text, position = text[len(page.title) + 1 :], 0
        return Excerpt(self._passage(text, position), anchor, self._sections(folded_page, section, anchor))

    def excerpt_at(self, folded_page: FoldedPage, position: int) -> Excerpt:
        page, anchor = folded_page.page, folded_page.anchor_at(position)
        if page.nosnippet:
            return Excerpt(Marked(), anchor)
        sections = (page.sections[folded_page.section_at(position)],) if anchor else ()
        return Excerpt(self._passage(page.body, position), anchor, sections)

    def _sections(self, folded_page: FoldedPage, best: int, anchor: str) -> tuple[Section, ...]:
        page = folded_page.page
        first = self._needles[0]
        named = (
            section
            for section, heading in zip(page.sections, folded_page.folded_headings, strict=True)
            if first in heading and section.anchor and section.start and self._covers(heading)
        )
        chosen = [page.sections[best]] if anchor else []
        return tuple({section.anchor: section for section in (*chosen, *islice(named, 6))}.values())[:MAX_SECTIONS]

    def _elsewhere(self, folded_page: FoldedPage) -> Marked:
        """The main content has no match: the title, the links to the page, or the rest of it has."""
        for text in () if self._covers(folded_page.title.folded) else (folded_page.description, folded_page.rest):
            if (position := self._best(text)) is not None:
                return self._passage(text.original, position)
        page = folded_page.page
        return self._passage(page.description or page.body.removeprefix(f"{page.title}\n") or page.note, 0)

    def _covers(self, folded: str) -> bool:
        return bool(self._needles) and all(map(folded.__contains__, self._needles))

    def _best(self, text: Text, folded_page: FoldedPage | None = None) -> int | None:
        folded = text.folded
        counts = {needle: count for needle in self._needles if (count := text.rough_count(needle))}
        worth = {needle: 1 + 1 / count**0.5 for needle, count in counts.items()}
        best, best_score = None, 0.0
        for needle in (self._phrase, *sorted(counts, key=counts.__getitem__)[:2]):
            for position in islice(_word_starts(text, needle), _CANDIDATES):
                window = folded[max(0, position - _LEAD) : position + SNIPPET_CHARACTERS - _LEAD]
                score = sum([value for word, value in worth.items() if word in window])
                score += (needle == self._phrase) + (". " in window) / 2 - window.count("\n") / 20
                if folded_page and (section := folded_page.section_at(position)) >= 0:
                    heading = folded_page.folded_headings[section]
                    score += position < folded_page.starts[section] + len(heading) and self._covers(heading)
                if score > best_score + 0.25:  # the earlier passage, unless a later one is clearly better
                    best, best_score = position, score
            if best is not None and needle == self._phrase:
                break
        return best

    def _passage(self, text: str, position: int) -> Marked:
        earliest = max(0, position - _LEAD)
        ends = [match.end() for match in _SENTENCE_END.finditer(text, earliest, position)]
        start = ends[-1] if ends else earliest and (text.find(" ", earliest, position) + 1 or earliest)
        end = start + SNIPPET_CHARACTERS
        passage = _OPEN_BLOCK.sub(" · ", text[start:end]).replace("\n", " ")
        if end < len(text):
            cut = passage.rfind(" ")
            passage = (passage[:cut] if cut > len(passage) - 40 else passage).rstrip(" ·,")
            passage += "" if passage.endswith((".", "。")) else "\xa0…"
        return self.mark(f"… {passage}" if start and not ends else passage)

    def _starts(self, folded: str) -> set[int]:
        """Where the words that may match begin, so that the others are never stemmed."""
        starts = set()
        for needle in (*self._needles, *self._prefixes):
            position = -1
            while needle and (position := folded.find(needle, position + 1)) >= 0:
                start = position
                while start and position - start < _LONGEST_WORD and _is_letter(folded[start - 1]):
                    start -= 1
                starts.add(start)
                if position - start == _LONGEST_WORD and (run := _LETTERS.match(folded, position)):
                    position = run.end() - 1  # no real word is this long, and it may hold the needle a million times
        return starts

    def _spans(self, text: str, start: int) -> Iterator[tuple[int, int]]:
        if (word := WORD.match(text, start, start + SNIPPET_CHARACTERS)) is None:
            return
        if fold(word[0]) in self._wholes or fold(word[0]).startswith(self._prefixes):
            tail = _SYMBOL_TAIL.match(text, word.end()) if self._symbols else None
            yield start, (tail or word).end()
            return
        for part in parts(word[0]):
            if stem(part[0], self._language) in self._stems:
                yield start + part.start(), start + part.end()


def _is_letter(character: str) -> bool:
    return (character.isalnum() or character == "_") and character < "\u3040"


def _word_starts(text: Text, needle: str) -> Iterator[int]:
    """Occurrences that begin a word or a part of one. Arabic and Hebrew join their articles on."""
    for position in islice(text.positions(needle), _MOST_TRIES):
        is_inside = position and text.folded[position - 1].isalnum()
        if not is_inside or text.original[position].isupper() or needle >= "\u0590":
            yield position
