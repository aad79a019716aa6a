"""What must be known of an origin before its pages are fetched: its robots.txt, and its error page."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from scrapy.crawler import Crawler

from config.errors import SilklineError
from crawler.http.errors import Interrupted
from crawler.http.hosts import Hosts
from crawler.http.requests import PREPARING, TooManyRedirects, fetch_following, header, request_for
from crawler.selection import Selection
from indexing.content.copies import pack
from indexing.content.html.actions import action_in_url
from indexing.jobs.extraction import extract_safely, recipe_for
from indexing.lifecycle.outcomes import Deferred, Verdict
from indexing.lifecycle.queue import fetch_again
from indexing.records.host import RobotsFile
from indexing.records.page import Copy
from indexing.records.reasons import Failure, Reason
from indexing.records.site import Site
from indexing.records.url_state import Status
from indexing.robots import MAX_ROBOTS_BYTES, Robots, robots_text
from indexing.store.connection import DocumentRefused
from indexing.store.store import Store
from indexing.urls import digest, host_of, origin
from indexing.workers import Workers

CACHE_SECONDS = 23 * 3600
UNPREPARED_SECONDS = 300
DISALLOWED = Verdict(Status.REFUSED, Reason.ROBOTS)


@dataclass(frozen=True)
class Prepared:
    file: RobotsFile
    robots: Robots


Unprepared = Verdict | Failure | Deferred


class Origins:
    def __init__(
        self,
        crawler: Crawler,
        store: Store,
        selection: Selection,
        hosts: Hosts,
        workers: Workers,
        on_due: Callable[[], None],
    ) -> None:
        self._crawler, self._store, self._selection = crawler, store, selection
        self._hosts, self._workers, self._on_due = hosts, workers, on_due
        self._tasks: dict[str, asyncio.Task[Prepared | Unprepared]] = {}
        self._good_until: dict[str, float] = {}
        self._delays: dict[str, float] = {}  # by origin

    async def robots(self, name: str) -> Robots:
        return (await self._prepared(name)).robots

    async def error_page(self, name: str) -> str:
        return (await self._prepared(name)).file.error_page

    def forget(self, site: Site) -> None:
        """Its pass is over, and the next begins with what is stored."""
        for name in map(origin, site.prefixes):
            if name in self._tasks and self._tasks[name].done():
                del self._tasks[name]

    async def _prepared(self, name: str) -> Prepared:
        task = self._tasks.get(name)
        if task is None or (task.done() and time.time() > self._good_until[name]):
            task = self._tasks[name] = asyncio.create_task(self._prepare_for_a_while(name))
        prepared = task.result() if task.done() else await asyncio.shield(task)
        if not isinstance(prepared, Prepared):
            raise Interrupted(prepared)
        return prepared

    async def _prepare_for_a_while(self, name: str) -> Prepared | Unprepared:
        self._good_until[name] = 0
        prepared = await self._prepare(name)
        if isinstance(prepared, Prepared):
            self._good_until[name] = prepared.file.fetched_at + CACHE_SECONDS + 1800
        elif not isinstance(prepared, Deferred):  # for that, the host's back-off says how long
            self._good_until[name] = time.time() + UNPREPARED_SECONDS
        return prepared

    async def _prepare(self, name: str) -> Prepared | Unprepared:
        host = host_of(f"{name}/")
        cached = await asyncio.to_thread(self._store.robots.get, name)
        forced = any(self._selection.is_forced(site.id) for site in self._selection.sites.on_host(host))
        oldest = max(time.time() - CACHE_SECONDS, self._selection.started if forced else 0)
        if cached and cached.fetched_at > oldest:
            return Prepared(cached, self._obeyed(name, cached.text))
        try:
            text = await self._fetch(name)
        except Interrupted as interruption:
            return self._without_robots(name, interruption)
        robots = self._obeyed(name, text)
        error_page = await self._probe(name, robots)
        if error_page is None:
            error_page = cached.error_page if cached else ""
        if cached and cached.text != text:
            await asyncio.to_thread(self._requeue_affected, name, robots)
            self._on_due()
        file = RobotsFile(name, text, time.time(), error_page)
        with suppress(DocumentRefused):  # it is obeyed all the same, and the next crawl fetches it again
            await asyncio.to_thread(self._store.robots.put, name, file, False)
        return Prepared(file, robots)

    def _without_robots(self, name: str, interruption: Interrupted) -> Unprepared:
        host = host_of(f"{name}/")
        if isinstance(interruption.outcome, Verdict) and not self._selection.is_named(host):
            return interruption.outcome
        failure = Failure(Reason.ROBOTS_UNREADABLE, cause=interruption.as_failure())
        # A dead http port, named by an old sitemap line, must not stop the site's https pages.
        if not any(origin(site.prefixes[-1]) == name for site in self._selection.sites.on_host(host)):
            return failure
        self._hosts.give_up(host, failure)
        return Deferred()

    def _obeyed(self, name: str, text: str) -> Robots:
        robots, host = Robots(text), host_of(f"{name}/")
        self._delays[name] = robots.delay
        delay = max(self._delays.get(f"{scheme}://{host}", 0) for scheme in ("http", "https"))
        self._hosts.pace(host).obey(delay, time.time())
        return robots

    async def _fetch(self, name: str) -> str:
        meta = {PREPARING: True, "download_maxsize": MAX_ROBOTS_BYTES}
        try:
            response = await fetch_following(self._crawler, f"{name}/robots.txt", meta, self._only_reads)
        except TooManyRedirects:
            return ""
        if response.status == 429 or response.status >= 500:
            raise Interrupted(Failure(Reason.HTTP_STATUS, str(response.status)))
        return robots_text(response.body) if response.status < 300 else ""

    def _only_reads(self, url: str) -> bool:
        sites = self._selection.sites
        return not (action_in_url(url) and any(map(sites.signs_in, sites.on_host(host_of(url)))))

    async def _probe(self, name: str, robots: Robots) -> str | None:
        """Ask for a page that cannot exist. If that gets a 200, so do the site's other missing pages."""
        active = (s for s in self._selection.sites.on_host(host_of(f"{name}/")) if self._selection.is_active(s.id))
        sites = [(prefix, site) for site in active for prefix in site.prefixes]
        prefix, site = next(((p, site) for p, site in sites if origin(p) == name), ("", None))
        url = f"{prefix}silkline-404-check-{digest(name)[:8]}"
        if site is None or self._selection.listed_only or not robots.allows(url) or robots.delay > 30:
            return None
        try:
            response = await self._crawler.engine.download_async(request_for(url, {PREPARING: True, "site": site.id}))
        except (Interrupted, SilklineError):  # one site's failed sign-in is no fault of the others on its host
            return None
        if response.status != 200:
            return ""
        copy = Copy(url, site.id, header(response, "Content-Type"), pack(response.body), time.time())
        page = await extract_safely(self._workers, copy, recipe_for(site, provisional=True))
        return page.extraction.likeness if page else ""

    def _requeue_affected(self, name: str, robots: Robots) -> None:
        affected = (
            state
            for state in self._store.urls.on_host(host_of(f"{name}/"))
            if state.url.startswith(f"{name}/") and state.status not in (Status.SKIPPED, Status.QUEUED)
            if robots.allows(state.url) == (state.reason == DISALLOWED.reason)
        )
        fetch_again(self._store, affected)
