"""Each site's pass, begun and ended by itself. All of this runs in the event loop, after each look at the frontier."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection

from crawler.frontier.budget import Budget
from crawler.frontier.queue import Frontier, Survey
from crawler.run.closing import Closing, SitePass
from crawler.run.faults import Faults, failure_of, stops_everything
from crawler.run.judging import PassOutcome
from crawler.run.preparing import Preparing
from crawler.selection import Selection
from indexing.records.site import Site

MAX_ROUNDS = 8  # a duplicate that takes over, or a page that is checked, can itself turn out to be gone
BATCH_SECONDS = 3.0  # for which sites that are done wait for the last batch to be closed
RETRY_LOOK_SECONDS = 2.0
Work = Callable[[list[str]], Awaitable[None]]


class Passes:
    def __init__(
        self,
        selection: Selection,
        frontier: Frontier,
        budget: Budget,
        faults: Faults,
        preparing: Preparing,
        closing: Closing,
        on_end: Callable[[str, PassOutcome | None], None],
    ) -> None:
        self._selection, self._frontier, self._budget, self._faults = selection, frontier, budget, faults
        self._preparing, self._closing, self._on_end = preparing, closing, on_end
        self.open: dict[str, SitePass] = {}
        self._unprepared: dict[str, None] = {}
        self._working: set[str] = set()  # being prepared, settled or closed
        self._unsurveyed: set[str] = set()  # worked on since the last look began, which may have missed that
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing_since: dict[asyncio.Task[None], float] = {}
        self._retried_at = 0.0

    def review(self, survey: Survey) -> None:
        unsure, self._unsurveyed = self._working | self._unsurveyed, set()
        for site in survey.busy:
            self._begin(site)
        for each in self.open.values():
            each.blocked = {}
        for lane, backoff in survey.blocked.items():
            if lane.site in self.open:
                self.open[lane.site].blocked[lane.host] = backoff
        self.prepare_changed()
        unsure |= self._working
        self._close([site for site in self.open if site not in survey.busy and site not in unsure])
        now = time.monotonic()
        if long := [site for site in survey.busy - self._working if self.open[site].settle_at < now]:
            self._start(self._settle_meanwhile, long)
        if self._selection.is_endless:
            self._retry_failed(now)
        elif not (self.open or self._tasks or unsure):
            self._frontier.stop()
        if unsure - self._working:
            self._frontier.notice()

    def prepare_changed(self) -> None:
        self._unprepared |= dict.fromkeys(site.id for site in self._preparing.changed())
        free = [key for key in self._unprepared if key not in self._working]
        self._unprepared = {key: None for key in self._unprepared if key in self._working}
        if sites := self._sites(free):
            for site in sites:
                self._begin(site.id)
            is_sound = {site.id: self._preparing.check(site) for site in sites}
            self._start(self._prepare, [site for site in is_sound if is_sound[site]])
            if failing := [site for site in is_sound if not is_sound[site]]:
                self._start(self._apply_rules, failing)

    async def end_all(self) -> None:
        """For a crawl that Scrapy has closed early. What is still due stays so."""
        await self.wait()
        if self.open:
            await self._guarded(self._end_early, list(self.open))

    async def wait(self) -> None:
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _begin(self, site: str) -> None:
        if site not in self.open:
            selection = self._selection
            selection.began[site] = time.time() if selection.is_endless else selection.started
            self.open[site] = SitePass(selection.began[site])

    def _close(self, done: list[str]) -> None:
        now = time.monotonic()
        if done and all(now - since > BATCH_SECONDS for since in self._closing_since.values()):
            task = self._start(self._settle_and_end, done)
            self._closing_since[task] = now
            task.add_done_callback(self._closing_since.pop)

    def _retry_failed(self, now: float) -> None:
        async def retry(_: list[str]) -> None:
            self._unprepared |= dict.fromkeys(await asyncio.to_thread(self._faults.over, time.time()))

        if self._faults.causes and now - self._retried_at > RETRY_LOOK_SECONDS:
            self._retried_at = now
            self._start(retry, [])

    async def _prepare(self, sites: list[str]) -> None:
        await self._preparing.prepare(self._sites(sites))

    async def _apply_rules(self, sites: list[str]) -> None:
        await asyncio.to_thread(self._preparing.apply_rules, self._sites(sites))

    async def _settle_meanwhile(self, sites: list[str]) -> None:
        await self._closing.settle(self._passes(sites), goes_on=True)

    async def _settle_and_end(self, sites: list[str]) -> None:
        # A site that is paused or has failed loses no page.
        active = [site for site in sites if self._selection.is_active(site)]
        requeued = await self._closing.settle(self._passes(active), goes_on=False) if active else set()
        for site in requeued:
            self.open[site].rounds += 1
        again = {site for site in requeued if self.open[site].rounds < MAX_ROUNDS and not self._budget.spent}
        await self._end([site for site in sites if site not in again], self._budget.spent)

    async def _end_early(self, sites: list[str]) -> None:
        await self._end(sites, is_cut_short=True)

    async def _end(self, sites: list[str], is_cut_short: bool) -> None:
        if not sites:
            return
        active = [site for site in sites if self._selection.is_active(site)]
        await self._closing.complete(active)
        if self._selection.is_endless:
            await asyncio.to_thread(self._preparing.fill_budgets, self._sites(active))
        outcomes = await asyncio.to_thread(self._closing.record, self._passes(sites), is_cut_short)
        by_site = {outcome.ended.site.id: outcome for outcome in outcomes}
        for site in sites:
            del self.open[site], self._selection.began[site]
            self._on_end(site, by_site.get(site))

    def _start(self, work: Work, sites: list[str]) -> asyncio.Task[None]:
        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self._working.difference_update(sites)
            self._unsurveyed.update(site for site in sites if site in self.open)
            self._frontier.notice()

        self._working.update(sites)
        task = asyncio.create_task(self._guarded(work, sites))
        self._tasks.add(task)
        task.add_done_callback(done)
        return task

    async def _guarded(self, work: Work, sites: list[str]) -> None:
        """Work that fails for several sites is done again for each alone, so that the fault stays with its own."""
        try:
            await work(sites)
        except Exception as error:
            if stops_everything(error) or (len(sites) == 1 and sites[0] in self._faults.causes):
                self._frontier.fail(error)
            elif len(sites) == 1:
                self._faults.fail(sites[0], failure_of(error))
            else:
                for site in filter(self.open.__contains__, sites):
                    await self._guarded(work, [site])

    def _sites(self, identifiers: Collection[str]) -> list[Site]:
        return list(filter(None, map(self._selection.sites.get, identifiers)))

    def _passes(self, sites: Collection[str]) -> dict[str, SitePass]:
        return {site: self.open[site] for site in sites}
