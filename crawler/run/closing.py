"""The end of a site's pass: settling it, bringing its pages up to its template, and recording its outcome.

Sites that end together are closed together, so that thousands of small ones cost about what their pages do.
"""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from crawler.run.faults import Faults
from crawler.run.judging import Ended, PassOutcome, judge, keep_history
from crawler.run.report import Report, Result
from crawler.run.templates import Templates
from crawler.selection import Selection
from indexing.lifecycle.settle import Span, settle
from indexing.records.host import Backoff
from indexing.store.store import Store

SETTLE_SECONDS = 30.0  # within a long pass
SETTLING_SHARE = 0.05  # of that pass's time, at most


@dataclass
class SitePass:
    since: float
    settle_at: float = field(default_factory=lambda: time.monotonic() + SETTLE_SECONDS)
    rounds: int = 0  # how often settling it has sent it back for more
    blocked: dict[str, Backoff] = field(default_factory=dict)


class Closing:
    def __init__(
        self, store: Store, selection: Selection, report: Report, templates: Templates, faults: Faults
    ) -> None:
        self._store, self._selection, self._report = store, selection, report
        self._templates, self._faults, self._leases = templates, faults, store.leases()

    async def settle(self, passes: Mapping[str, SitePass], goes_on: bool) -> set[str]:
        """Return the sites that have more to fetch because of it."""
        began = time.monotonic()
        spans = {key: Span(each.since, self._report.of(key).removed.total(), goes_on) for key, each in passes.items()}
        settled = await asyncio.to_thread(settle, self._store, self._selection.catalog, spans)
        self._report.settled(settled)
        now = time.monotonic()
        for each in passes.values():
            each.settle_at = now + max(SETTLE_SECONDS, (now - began) / SETTLING_SHARE)
        return settled.requeued

    async def complete(self, sites: list[str]) -> None:
        """Of the workers that reach a site's end together, one is enough for this."""
        won = await asyncio.to_thread(self._leases.take, map(_lease, sites))
        try:
            changed = [site for site in sites if self._report.of(site).total(Result.INDEXED)]
            await self._templates.complete([site for site in sites if _lease(site) in won], changed)
        finally:
            await asyncio.to_thread(self._leases.release, won)

    def record(self, passes: Mapping[str, SitePass], is_cut_short: bool) -> list[PassOutcome]:
        store, selection = self._store, self._selection
        store.pages.refresh()
        sizes, outcomes = store.pages.per_site(passes), []
        for key, site in store.site_records.get_many(passes).items():
            tally, fault = self._report.of(key), self._faults.causes.get(key)
            ended = Ended(site, tally, sizes.get(key, 0), fault, passes[key].blocked)
            if tally.visits or fault or ended.blocked or selection.is_by_hand(key):
                outcomes.append(judge(store, selection, ended, is_cut_short or site.paused))
        keep_history(store, {outcome.ended.site.id: outcome.ended.tally for outcome in outcomes})
        telling = (outcome for outcome in outcomes if outcome.cause or outcome.ended.tally.has_answers)
        self._faults.record({outcome.ended.site.id: outcome.cause for outcome in telling}, time.time())
        return outcomes


def _lease(site: str) -> str:
    return f"templates {site}"
