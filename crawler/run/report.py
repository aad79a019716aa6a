"""Counts of what visits came to: for each site's pass, and for the whole crawl."""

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
class Tally:
    started: float = field(default_factory=time.time)
    counts: Counter[tuple[Result, str]] = field(default_factory=Counter)
    examples: dict[tuple[Result, str], str] = field(default_factory=dict)
    removed: Counter[str] = field(default_factory=Counter)  # by reason
    visits: int = 0  # listings too
    unanswered: int = 0
    shells: int = 0
    _pages: dict[int, Result] = field(default_factory=dict)

    def total(self, result: Result) -> int:
        return sum(count for (kind, _), count in list(self.counts.items()) if kind is result)

    @property
    def has_answers(self) -> bool:
        return self.counts.total() > self.total(Result.FAILED)

    def totals(self) -> dict[str, int]:
        return {result.value: self.total(result) for result in Result}

    def count(self, url: str, result: Result, reason: str) -> None:
        """A page that was counted and then turns out to be a duplicate is counted only as that."""
        if earlier := self._pages.pop(hash(url), None):
            self.counts[earlier, ""] -= 1
        if result in (Result.INDEXED, Result.UNCHANGED) and len(self._pages) < _RECENT:
            self._pages[hash(url)] = result = Result.INDEXED if earlier is Result.INDEXED else result
        self.counts[result, reason] += 1
        self.examples.setdefault((result, reason), url)

    def headline(self) -> str:
        return ", ".join(f"{count:,} {result}" for result, count in self.totals().items())

    def lines(self, ending: str) -> Iterator[str]:
        yield f"Crawl {ending} in {time.time() - self.started:.1f} s: {self.headline()}."
        reasons = [(key, count) for key, count in self.counts.most_common() if key[1] and count]
        for (result, reason), count in sorted(reasons, key=lambda entry: list(Result).index(entry[0][0])):
            example = self.examples[result, reason]
            yield f"  {result:<9} {count:>6,}  {reason}: {example}{', ...' if count > 1 else ''}"
        for reason, count in self.removed.most_common():
            yield f"  {'removed':<9} {count:>6,}  {reason}"


class Report:
    def __init__(self) -> None:
        self.whole = Tally()
        self.stage = "Crawling"
        self._sites: dict[str, Tally] = {}

    def of(self, site: str) -> Tally:
        return self._sites.get(site) or self._sites.setdefault(site, Tally())

    def forget(self, site: str) -> None:
        self._sites.pop(site, None)

    def record(self, state: UrlState, written: bool = False) -> None:
        result, reason, own = _result(state, written), last_outcome(state), self.of(state.site)
        own.visits += 1
        if state.is_listing or state.status is Status.LISTING:
            # A sitemap is not a page, and one that was only guessed at is not missed.
            if result is not Result.FAILED and state.status is not Status.UNSUPPORTED:
                return
            if state.found_by is FoundBy.GUESS:
                return
            result, reason = Result.FAILED, f"sitemap or feed: {reason}"
        else:
            own.unanswered += bool(state.failures) or state.http_status == 403
        for tally in (own, self.whole):
            tally.count(state.url, result, reason)

    def skipped_unseen(self, state: UrlState) -> None:
        for tally in (self.of(state.site), self.whole):
            tally.count(state.url, Result.SKIPPED, last_outcome(state))

    def settled(self, settled: Settled) -> None:
        for state in settled.lost:
            for tally in (self.of(state.site), self.whole):
                tally.removed[last_outcome(state)] += 1
        for state in settled.folded:
            self.record(state)


def _result(state: UrlState, written: bool) -> Result:
    if state.failures or state.status is Status.GONE:
        return Result.FAILED
    if state.status in FOLDED:
        return Result.DUPLICATE
    if state.status in (Status.INDEXED, Status.LISTING):
        return Result.INDEXED if written else Result.UNCHANGED
    return Result.SKIPPED
