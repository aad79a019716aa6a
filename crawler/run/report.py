"""The account of one pass."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from indexing.lifecycle.settle import Settled
from indexing.records.url_state import FOLDED, FoundBy, Status, UrlState
from indexing.wording import last_outcome

_RECENT = 100_000


class Result(StrEnum):
    INDEXED = "indexed"
    UNCHANGED = "unchanged"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass
class Report:
    started: float = field(default_factory=time.time)
    stage: str = "Crawling"
    counts: Counter[tuple[Result, str]] = field(default_factory=Counter)
    examples: dict[tuple[Result, str], str] = field(default_factory=dict)
    per_site: Counter[tuple[str, Result]] = field(default_factory=Counter)
    unanswered: Counter[str] = field(default_factory=Counter)  # by site
    shells: Counter[str] = field(default_factory=Counter)  # by site
    removed: Counter[str] = field(default_factory=Counter)  # by reason
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    searchable: int | None = None
    _pages: dict[int, Result] = field(default_factory=dict)

    def total(self, result: Result) -> int:
        return sum(count for (kind, _), count in list(self.counts.items()) if kind is result)

    def record(self, state: UrlState, written: bool = False) -> None:
        """A page that was counted and then turns out to be a duplicate is counted only as that."""
        result, reason = _result(state, written), last_outcome(state)
        if state.is_listing or state.status is Status.LISTING:
            # A sitemap is not a page, and one that was only guessed at is not missed.
            if result is not Result.FAILED and state.status is not Status.UNSUPPORTED:
                return
            if state.found_by is FoundBy.GUESS:
                return
            result, reason = Result.FAILED, f"sitemap or feed: {reason}"
        self._uncount(state)
        if result in (Result.INDEXED, Result.UNCHANGED) and len(self._pages) < _RECENT:
            self._pages[hash(state.url)] = result
        self.unanswered[state.site] += bool(state.failures) or state.http_status == 403
        self._count(state.site, result, reason, state.url)

    def skipped_unseen(self, state: UrlState) -> None:
        self._count("", Result.SKIPPED, last_outcome(state), state.url)

    def settled(self, settled: Settled) -> None:
        self.removed.update(map(last_outcome, settled.lost))
        for state in settled.folded:
            self.record(state)

    def _uncount(self, state: UrlState) -> None:
        if earlier := self._pages.pop(hash(state.url), None):
            self.counts[earlier, ""] -= 1
            self.per_site[state.site, earlier] -= 1

    def _count(self, site: str, result: Result, reason: str, url: str) -> None:
        self.counts[result, reason] += 1
        self.per_site[site, result] += 1
        self.examples.setdefault((result, reason), url)

    def headline(self) -> str:
        return ", ".join(f"{self.total(result):,} {result}" for result in Result)

    def lines(self) -> Iterator[str]:
        ending = "stopped" if self.searchable is None else "finished"
        yield f"Crawl {ending} in {time.time() - self.started:.1f} s: {self.headline()}."
        reasons = [(key, count) for key, count in self.counts.most_common() if key[1] and count]
        for (result, reason), count in sorted(reasons, key=lambda entry: list(Result).index(entry[0][0])):
            example = self.examples[result, reason]
            yield f"  {result:<9} {count:>6,}  {reason}: {example}{', ...' if count > 1 else ''}"
        for reason, count in self.removed.most_common():
            yield f"  {'removed':<9} {count:>6,}  {reason}"
        yield from self.notes
        if self.searchable is not None:
            yield f"{self.searchable:,} {'page is' if self.searchable == 1 else 'pages are'} searchable."


def _result(state: UrlState, written: bool) -> Result:
    if state.failures or state.status is Status.GONE:
        return Result.FAILED
    if state.status in FOLDED:
        return Result.DUPLICATE
    if state.status in (Status.INDEXED, Status.LISTING):
        return Result.INDEXED if written else Result.UNCHANGED
    return Result.SKIPPED
