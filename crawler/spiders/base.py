"""What the three spiders share: they differ only in which sites and URLs a pass takes."""

import asyncio
import gc
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import scrapy
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure as TwistedFailure

from config.errors import SilklineError
from config.logs import logs_are_json, say
from crawler.http import visits
from crawler.http.browser import Renderer
from crawler.http.errors import Interrupted
from crawler.run import ending
from crawler.run.context import Crawl
from crawler.run.progress import show_progress
from crawler.run.report import Result
from indexing.access.catalog import read_catalog
from indexing.access.privacy import check_privacy
from indexing.jobs.sites.adding import sync_sites
from indexing.jobs.vetting import vet_links
from indexing.lifecycle.exclusions import apply_rules
from indexing.lifecycle.outcomes import Deferred, Outcome, Visit
from indexing.lifecycle.queue import requeue
from indexing.records.reasons import Reason
from indexing.records.site import Site
from indexing.records.url_state import Due, UrlState
from indexing.store.store import Store
from indexing.urls import host_of

SETTLING_ROUNDS = 8  # a duplicate that takes over, or a page that is checked, can itself turn out to be gone
logger = logging.getLogger(__name__)


class FrontierSpider(scrapy.Spider):
    by_hand = True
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

    def choose_sites(self, store: Store) -> list[Site]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        try:
            self.crawl = crawl = self._open()
            for site in crawl.selection.chosen():
                if crawl.selection.sites.signs_in(site) and not site.links_vetted:
                    await vet_links(crawl.store, crawl.workers, site)
            gc.freeze()  # or each full collection would walk every module that has been imported
            gc.set_threshold(20_000)
            self._progress = asyncio.create_task(show_progress(crawl))
            for _ in range(SETTLING_ROUNDS):
                async for state in crawl.frontier.states():
                    yield self._begin(state)
                settled = await asyncio.to_thread(ending.settle_alone, crawl)
                crawl.report.settled(settled)
                if not settled.requeued:
                    break
        except Exception as error:
            self._note_error(error)
            raise CloseSpider("failed", error=True) from None
        finally:
            if hasattr(self, "crawl"):
                self.crawl.hosts.close()

    def _open(self) -> Crawl:
        if self._max_pages is not None and not (str(self._max_pages).isdigit() and int(self._max_pages) > 0):
            raise SilklineError(f"max_pages must be a whole number above 0, not {self._max_pages!r}")
        store: Store = load_object(self.settings["SILKLINE_OPEN_STORE"])()
        sync_sites(store)
        chosen = self.choose_sites(store)
        catalog = read_catalog(store)
        sites = catalog.sites
        for site in sites.crawled():
            if catalog.access(site).is_private:
                check_privacy(store, site.url)
            apply_rules(store, sites, site)
        # Sites with the same folder, or one inside another's, own URLs that the named site links to.
        ids = {site.id for site in chosen}
        ids |= {o.id for s in chosen for o in sites.on_host(host_of(s.url)) if o.url.startswith(s.prefixes)}
        ids |= {site.id for site in sites if site.discovered_by in ids}
        store.pages.refresh()
        # Whoever runs the command again after mending an empty site should not wait for its next turn.
        forced = ids if self._force else set()
        if self.by_hand:
            forced |= ids - store.pages.per_site().keys()
        max_depth = self.settings.getint("DEPTH_LIMIT") or None
        due = Due(time.time(), tuple(ids), tuple(forced), self.by_hand, self.listed_only, max_depth)
        crawl = Crawl(self.crawler, store, due, int(self._max_pages) if self._max_pages else None)
        crawl.report.notes += [f"{site.url} is paused; resume it in /admin." for site in chosen if site.paused]
        crawl.discovery.seed(crawl.selection.chosen())
        # Pages that have gone leave room for those that a site's budget kept out.
        if roomy := [s.id for s in crawl.selection.chosen() if s.options.max_pages and crawl.budget.has_room(s)]:
            requeue(store, Reason.OVER_BUDGET, roomy)
        return crawl

    def _begin(self, state: UrlState) -> scrapy.Request | Visit:
        verdict = self.crawl.admission.reason_to_skip(state)
        self.crawl.budget.begin(state)
        if verdict:
            return self._arrived(Visit(state, verdict))
        request = visits.request_to(self.crawl.selection.sites.get(state.site), state)
        request.callback, request.errback = self.parse, self._failed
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
        outcome: Outcome = Deferred()
        if isinstance(error, Interrupted):
            outcome = error.outcome
        elif error:
            self.crawl.frontier.fail(error)
        return self._arrived(Visit(request.meta["state"], outcome))

    def _arrived(self, visit: Visit) -> Visit:
        self.crawl.frontier.downloaded(visit.state, visit.size)
        return visit

    async def closed(self, reason: str) -> None:
        problems = []
        if crawl := getattr(self, "crawl", None):
            try:
                if not self._error:
                    crawl.frontier.raise_any_error()
                    await asyncio.to_thread(ending.keep_backoffs, crawl)
                    await asyncio.to_thread(crawl.frontier.release)
                    if reason != "shutdown":
                        await ending.finish(crawl)
            except Exception as error:
                self._note_error(error)
            await crawl.workers.close()
            await self._renderer.close()
            if self._progress:
                self._progress.cancel()
                with suppress(asyncio.CancelledError):
                    await self._progress
            summary = "\n".join(crawl.report.lines())
            if self.settings.getbool("SILKLINE_SUMMARY_TO_STDOUT") and not logs_are_json():
                print(summary, flush=True)
            else:
                say(summary, **{result.value: crawl.report.total(result) for result in Result})
            problems = crawl.report.problems
            if reason == "shutdown" or self._error:
                problems.append("Nothing is lost: the same command goes on from here.")
        for problem in filter(None, (self._error, *problems)):
            say(problem)
        if self._error or problems:
            self.crawler.stats.set_value("finish_reason_error", True)

    def _note_error(self, error: Exception) -> None:
        if not isinstance(error, SilklineError):
            logger.error("The crawl met a fault in Silkline itself", exc_info=error)
        self._error = self._error or str(error) or type(error).__name__
