"""Candidates by meaning: whether a query asks for them, and which pages they are."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from indexing.search.query import vocabulary
from indexing.search.query.parser import AllOf, Prefix, Word, sought
from indexing.search.retrieval.matching import is_plain
from indexing.search.visibility.matrix import Near
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import Json, all_of
from indexing.words import STOP_WORDS, WORD, has_cjk

RESCORED = 100  # pages whose closeness counts towards their score
ADMITTED = 20  # pages that may match by meaning alone
FAR = 0.15  # unrelated texts come about this close
CLOSE_TO_BEST = 0.1  # how far behind the nearest page another may be, to match by meaning alone
_CHECKED_AT_ONCE = 500
_MOST_CHECKED = 10_000


@dataclass(frozen=True)
class Nearness:
    pages: Mapping[str, Near] = field(default_factory=dict)  # by version, the nearest first
    admitted: tuple[str, ...] = ()
    floor: float = FAR  # the closeness that every other page is taken to have


def content_words(query: AllOf) -> list[str]:
    words = (node.text.strip(".,?!") for node in sought(query))
    return [part for word in words for part in word.split() if part.lower() not in STOP_WORDS]


def has_meaning(visible: VisiblePages, query: AllOf) -> bool:
    """Whether it has free words, and enough of them are words of a language that the model reads."""
    if not visible.snapshot.vectors.passages or any(isinstance(node, Prefix) for node in query.nodes):
        return False
    free = [node.text for node in query.nodes if isinstance(node, Word) and is_plain(node)]
    words = [word for text in free for word in WORD.findall(text)]
    content = [word for word in words if word.lower() not in STOP_WORDS and not word.isdigit()]
    if not content:
        return False
    read, present = visible.settings.meaning.languages, visible.snapshot.languages
    if read and len(present) > 1 and vocabulary.likeliest_language(words, (*read, *present)) not in read:
        return False
    known = sum(vocabulary.is_word(word, read or present) or (not read and has_cjk(word)) for word in content)
    return 2 * known >= len(content)


def nearness(visible: VisiblePages, query: AllOf, by_words: Json, fixed: list[Json]) -> Nearness | None:
    """`fixed` is what every result must meet. `by_words` finds the pages to re-score, past the scanned size."""
    text = " ".join(node.text for node in sought(query))
    found = visible.near(text, FAR, by_words, RESCORED)
    if found is None:
        return None
    is_narrowed = fixed or visible.hides_pages or visible.has_outdated_vectors
    nearest = list(islice(_passing(visible, found, fixed) if is_narrowed else found, RESCORED))
    if not nearest:
        return Nearness()
    least = max(_beyond_chance(visible.snapshot.vectors.passages), nearest[0].closeness - CLOSE_TO_BEST)
    return Nearness(
        pages={near.version: near for near in nearest},
        admitted=tuple(near.version for near in nearest[:ADMITTED] if near.closeness >= least),
        floor=nearest[-1].closeness if len(nearest) == RESCORED else FAR,
    )


def _beyond_chance(passages: int) -> float:
    """The more passages there are, the closer one of them comes to any query."""
    return 0.21 + 0.028 * math.log10(passages)


def _passing(visible: VisiblePages, found: Iterator[Near], fixed: list[Json]) -> Iterator[Near]:
    """Those that meet what is fixed. Pages that are hidden or have changed must not take the places."""
    found = islice(found, _MOST_CHECKED)
    while batch := list(islice(found, _CHECKED_AT_ONCE)):
        passing = visible.meeting([near.version for near in batch], {"fixed": all_of(*fixed)})["fixed"]
        yield from (near for near in batch if near.version in passing)
