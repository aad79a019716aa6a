"""What the three spiders share: they differ only in which sites and URLs a crawl takes."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import scrapy
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure as TwistedFailure

from config.errors import SilklineError
from config.logs import say
from crawler.frontier.queue import Survey
from crawler.http import visits
from crawler.http.browser import Renderer
from crawler.http.errors import Interrupted
from crawler.http.handler import RESERVE
from crawler.run.context import Crawl
from crawler.run.opening import allow_many_connections, due_for
from crawler.run.progress import ProgressShow
from crawler.run.report import Tally
from crawler.selection import Selection
from crawler.spiders.stock_settings import unused_settings
from indexing.jobs.enrichment.job import enrich_if_due
from indexing.jobs.ranking.job import rank
from indexing.jobs.sites.adding import sync_sites
from indexing.jobs.sites.editing import sweep
from indexing.lifecycle.outcomes import Deferred, Outcome, Visit
from indexing.records.site import Site
from indexing.records.url_state import UrlState
from indexing.store.store import Store

THREADS = 24  # for requests to the engine, so that one site's long job holds up no other's
logger = logging.getLogger(__name__)


class FrontierSpider(scrapy.Spider):
    is_endless = False
    listed_only = False
    crawl: Crawl

    def __init__(self, url: str | list[str] = "", force: object = False, max_pages: Any = None, **rest: Any) -> None:
        super().__init__(**rest)
        self.urls = url.split() if isinstance(url, str) else url
        self._force = str(force).lower() in ("1", "true", "yes")
        self._max_pages = max_pages
        self._error = ""
        self._renderer = Renderer(self)
        self._progress: asyncio.Task[None] | None = None
        self._releasing: asyncio.Task[None] | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        for line in unused_settings(settings):
            say(line)
        settings.set("JOBDIR", None, "cmdline")  # its queues on disk could not hold these requests

    def choose_sites(self, store: Store) -> list[Site]:
        """Those that are crawled as if by hand. An endless crawl takes all others too, when they are due."""
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        try:
            asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
            self.crawl = crawl = self._open()
            gc.freeze()  # or each full collection would walk every module that has been imported
            gc.set_threshold(20_000)
            crawl.passes.prepare_changed()
            async for state in crawl.frontier.states(self._review):
                yield self._begin(state)
        except Exception as error:
            self._note_error(error)
            raise CloseSpider("failed", error=True) from None
        finally:
            if hasattr(self, "crawl"):
                self.crawl.hosts.close()

    def _open(self) -> Crawl:
        if self._max_pages is not None and not (str(self._max_pages).isdigit() and int(self._max_pages) > 0):
            raise SilklineError(f"max_pages must be a whole number above 0, not {self._max_pages!r}")
        allow_many_connections()
        store: Store = load_object(self.settings["SILKLINE_OPEN_STORE"])()
        sync_sites(store)
        named = self.choose_sites(store)
        due = due_for(store, named, self._force, self.listed_only, self.settings.getint("DEPTH_LIMIT") or None)
        selection = Selection(store, due, self.is_endless)
        crawl = Crawl(self.crawler, store, selection, int(self._max_pages) if self._max_pages else None)
        crawl.summary.notes += [f"{site.url} is paused; resume it in /admin." for site in named if site.paused]
        return crawl

    def _review(self, survey: Survey) -> None:
        """Progress is shown while any pass is under way. Between passes, an endless crawl gives memory back."""
        crawl = self.crawl
        crawl.passes.review(survey)
        self._update_stats()
        if crawl.passes.open and self._progress is None:
            show = ProgressShow(crawl.store, crawl.report, crawl.frontier, crawl.passes)
            self._progress = asyncio.create_task(show.run())
        elif self.is_endless and self._progress and not crawl.passes.open:
            crawl.report.whole = Tally()
            self._releasing = asyncio.create_task(self._release())

    def _begin(self, state: UrlState) -> scrapy.Request | Visit:
        crawl = self.crawl
        verdict = crawl.admission.reason_to_skip(state)
        crawl.budget.begin(state)
        if verdict:
            return self._arrived(Visit(state, verdict))
        request = visits.request_to(crawl.selection.sites.get(state.site), state)
        request.callback, request.errback = self.parse, self._failed
        request.meta[RESERVE] = partial(crawl.frontier.intake.reserve, state.id)
        return request

    async def parse(self, response: Response, **_: Any) -> Any:
        request, hops = response.request, self.settings.getint("REDIRECT_MAX_TIMES")
        assert request is not None
        try:
            if again := visits.same_page_again(response, request, hops):
                return again.replace(callback=self.parse, errback=self._failed)
            if request.meta.get("render"):
                response = await self._renderer.render(response)
            sites = self.crawl.selection.sites
            site = sites.get(request.meta["site"])
            return self._arrived(visits.visit_of(response, request, site is not None and sites.signs_in(site), hops))
        except Exception as error:
            return self._ended_early(request, error)

    def _failed(self, failure: TwistedFailure) -> Visit:
        return self._ended_early(failure.request, failure.value)  # type: ignore[attr-defined]

    def _ended_early(self, request: scrapy.Request, error: BaseException | None) -> Visit:
        state: UrlState = request.meta["state"]
        outcome: Outcome = Deferred()
        if isinstance(error, Interrupted):
            outcome = error.outcome
        elif isinstance(error, Exception):
            outcome = self.crawl.outcome_of(state, error)
        return self._arrived(Visit(state, outcome))

    def _arrived(self, visit: Visit) -> Visit:
        self.crawl.frontier.downloaded(visit.state, visit.size)
        return visit

    async def closed(self, reason: str) -> None:
        problems, searchable = [], None
        if crawl := getattr(self, "crawl", None):
            try:
                if not self._error:
                    searchable = await self._finish(is_stopped=reason == "shutdown")
            except Exception as error:
                self._note_error(error)
            crawl.passes.cancel()
            crawl.store.client.patience = 0  # the crawl is over
            await asyncio.gather(crawl.passes.wait(), self._release(), *filter(None, [self._releasing]))
            self._update_stats()
            if crawl.budget.spent:
                crawl.summary.notes.append("The page limit was reached; the next crawl goes on from here.")
            if not self.is_endless:
                crawl.summary.tell_whole(crawl.report.whole, searchable)
                problems = crawl.summary.problems
                if searchable is None:
                    problems.append("Nothing is lost: the same command goes on from here.")
        for problem in filter(None, (self._error, *problems)):
            say(problem)
        is_cut_short = searchable and self.settings.getbool("SILKLINE_ENRICH") and await self._enrich()
        if self._error or problems or is_cut_short:
            self.crawler.stats.set_value("finish_reason_error", True)

    async def _enrich(self) -> bool:
        """Return whether it was cut short."""
        store = self.crawl.store
        store.client.patience = store.settings.elasticsearch.patience
        try:
            await asyncio.to_thread(enrich_if_due, store, say, is_stopping=lambda: not self.crawler.crawling)
            problem = "" if self.crawler.crawling else "Stopped. `silkline enrich` goes on from here."
        except SilklineError as error:
            problem = str(error)
        if problem:
            say(problem)
        return bool(problem)

    async def _finish(self, is_stopped: bool) -> int | None:
        """Return how many pages are searchable, if the crawl has come to its end."""
        crawl = self.crawl
        crawl.frontier.raise_any_error()
        await crawl.frontier.leasing.release()
        if is_stopped or self.is_endless:
            return None
        await crawl.passes.end_all()
        crawl.frontier.raise_any_error()
        crawl.report.stage = "Ranking"
        await crawl.workers.close()
        await asyncio.to_thread(sweep, crawl.store)
        await asyncio.to_thread(rank, crawl.store, only_if_requested=True)
        await asyncio.to_thread(crawl.store.pages.refresh)
        searchable = await asyncio.to_thread(crawl.store.pages.count)
        self.crawler.stats.set_value("silkline/searchable", searchable)
        return searchable

    async def _release(self) -> None:
        """End the progress line, the parser processes and the browser. Each starts again when it is needed."""
        progress, self._progress = self._progress, None
        renderer, self._renderer = self._renderer, Renderer(self)
        await self.crawl.workers.close()
        await renderer.close()
        if progress:
            progress.cancel()
            with suppress(asyncio.CancelledError):
                await progress

    def _update_stats(self) -> None:
        tally, stats = self.crawl.report.whole, self.crawler.stats
        counts = tally.totals() | {"removed": tally.removed.total(), "sites_failed": self.crawl.summary.failed_sites}
        for name, count in counts.items():
            stats.set_value(f"silkline/{name}", count)

    def _note_error(self, error: Exception) -> None:
        if not isinstance(error, SilklineError):
            logger.error("The crawl met a fault in Silkline itself", exc_info=error)
        self._error = self._error or str(error) or type(error).__name__
