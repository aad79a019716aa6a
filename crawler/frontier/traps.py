"""Endless spaces of URLs: calendars, growing paths and faceted filters."""

import re
from collections import Counter

from cachetools import LRUCache

from indexing.content.fingerprints import DEEP_PATH
from indexing.records.url_state import UrlState
from indexing.urls import path_of

MAX_SEGMENTS = 24
MAX_SEGMENT_REPEATS = 3
MAX_PARAMETERS = 12
PATIENCE = 50  # pages in a row with nothing new, where the URLs look like a calendar or filters
MAX_REPEAT_STREAK = 500  # the same along one chain of links, whatever the URLs look like
_REMEMBERED_BLOCKS = 200_000

_SUSPECT = re.compile(
    r"(?<!\d)(?:19|2\d)\d\d[-/_.]?[01]?\d(?:\b|[0-3]\d\b)|\b(?:cal|calendar|agenda|year|month|week|day|date)\b"
    r"|\?(?!\w+=\d+$)",
    re.IGNORECASE,
)


def malformation(url: str) -> str:
    """What is wrong with a URL that no person would have made, or nothing."""
    path, _, query = path_of(url).partition("?")
    segments = path.strip("/").split("/")
    if len(segments) > MAX_SEGMENTS:
        return f"its path has more than {MAX_SEGMENTS} parts"
    if len(segments) > 2 and len(set(segments)) < len(segments):
        words = Counter(segment for segment in segments if not segment.isdigit())
        if max(words.values(), default=0) > MAX_SEGMENT_REPEATS or _loops(segments):
            return "its path repeats itself"
    parameters = query.split("&")
    if len(parameters) > MAX_PARAMETERS:
        return f"it has more than {MAX_PARAMETERS} parameters"
    return "its parameters repeat themselves" if len(parameters) - len(set(parameters)) > 1 else ""


def _loops(segments: list[str]) -> bool:
    """Whether a run of words comes three times in a row."""
    return any(
        segments[start : start + 3 * size] == run * 3
        for size in range(1, len(segments) // 3 + 1)
        for start in range(len(segments) - 3 * size + 1)
        if not any(map(str.isdigit, run := segments[start : start + size]))
    )


class Novelty:
    """Notices when the pages in one part of a site have stopped saying anything new."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._repeats: LRUCache[str, int] = LRUCache(10_000)
        self._passes: Counter[str] = Counter()  # by site

    def forget(self, site: str) -> None:
        """What a site said in one pass is no repetition in the next."""
        self._passes[site] += 1

    def is_repetitive(self, state: UrlState, gist: frozenset[int]) -> bool:
        if not gist:
            return False
        if len(self._seen) > _REMEMBERED_BLOCKS:
            self._seen.clear()
        area = self._area(state)
        blocks = {hash((area, block)) for block in gist}
        repeats = blocks <= self._seen
        self._seen |= blocks
        self._repeats[area] = self._repeats.get(area, 0) + 1 if repeats else 0
        return repeats

    def exhaustion(self, state: UrlState) -> str:
        """Why a URL is not worth fetching. One that a sitemap or an informative page names always is."""
        if state.listed or state.repeat_streak == 0:
            return ""
        if state.repeat_streak > MAX_REPEAT_STREAK:
            return f"the {MAX_REPEAT_STREAK} pages that led to it said nothing new"
        path = path_of(state.url)
        suspect = _SUSPECT.search(path) or path.count("/") >= DEEP_PATH
        if suspect and self._repeats.get(self._area(state), 0) >= PATIENCE:
            return f"{PATIENCE} pages like it in a row said nothing new"
        return ""

    def _area(self, state: UrlState) -> str:
        path, mark, _ = path_of(state.url).partition("?")
        pattern = re.sub(r"\d+", "#", path + mark if mark else "/".join(path.split("/")[:2]))
        return f"{state.site} {self._passes[state.site]} {pattern}"
