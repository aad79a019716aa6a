"""One pass: the state that the spider, the middlewares and the pipelines share."""

import asyncio
import time
import uuid
from collections.abc import Callable
from dataclasses import replace

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES

from config.settings import POLITE_DELAY
from config.site_url import site_url
from crawler.frontier.budget import Budget
from crawler.frontier.discovery import Discovery
from crawler.frontier.queue import Frontier
from crawler.frontier.traps import Novelty
from crawler.http.hosts import Hosts
from crawler.http.origins import Origins
from crawler.http.pace import POLITE_IN_FLIGHT, Pace
from crawler.run.report import Report
from indexing.records.site import Site, Sites, Source, site_id
from indexing.records.url_state import Due
from indexing.store.store import Store
from indexing.urls import host_of
from indexing.workers import Workers

RELOAD_SECONDS = 5.0


class Crawl:
    def __init__(self, crawler: Crawler, store: Store, due: Due, max_pages: int | None) -> None:
        self.crawler, self.store, self.due = crawler, store, due
        self.name = uuid.uuid4().hex
        # Those whose requests need more than the engine may know of them.
        self.configured = {
            site_id(entry.url): entry
            for entry in store.settings.site
            if entry.auth or entry.ca_file or entry.proxy or entry.proxy_env
        }
        self._max_pages = max_pages
        self._also_named = {host_of(site_url(host)) for host in store.settings.crawl.allow_private}
        self._error: BaseException | None = None
        self._use(store.sites())
        self.report = Report()
        self.workers = Workers()
        self.learned: dict[str, asyncio.Task[Site]] = {}  # the templates that this pass has learned, by site
        self.novelty = Novelty()
        self.budget = Budget(max_pages, store.pages.per_site())
        self.hosts = Hosts(self._new_pace, store.backoffs.all(), due.by_hand)
        self.origins = Origins(self)
        self.frontier = Frontier(self)
        self.discovery = Discovery(self)

    def chosen_sites(self) -> list[Site]:
        return [site for site in self.sites if site.id in self.due.sites]

    def is_named(self, host: str) -> bool:
        """Whether the operator named this host and port, which may then be on a private network."""
        return host in self._also_named or any(
            s.source in (Source.FILE, Source.OPERATOR) for s in self.sites.on_host(host)
        )

    def order_matters(self, site: Site) -> bool:
        limited = self._max_pages or site.options.max_pages or site.options.depth is not None
        return bool(limited or self.hosts.pace(host_of(site.url)).delay)

    def save_site(self, identifier: str, change: Callable[[Site | None], Site | None]) -> Site | None:
        site = self.store.site_records.change(identifier, change)
        self.adopt(site)
        return site

    def adopt(self, site: Site | None) -> None:
        if site:
            self._use(Sites((*self.sites, site)))

    async def reload_sites(self) -> None:
        """Notice what the operator, or another worker, has changed meanwhile."""
        if time.monotonic() - self._loaded_at > RELOAD_SECONDS:
            known = self.sites
            latest = await asyncio.to_thread(self.store.sites)
            if self.sites is known:
                self._use(latest)

    def fail(self, error: BaseException) -> None:
        """End the pass from a callback or a pipeline, where Scrapy would only log the error."""
        self._error = self._error or error
        self.frontier.notice()

    def raise_any_error(self) -> None:
        if self._error:
            raise self._error

    def _use(self, sites: Sites) -> None:
        chosen = set(self.due.sites)
        chosen |= {site.id for site in sites if site.discovered_by in chosen}
        self.due = replace(self.due, sites=tuple(site.id for site in sites.crawled() if site.id in chosen))
        self.sites, self._loaded_at = sites, time.monotonic()
        self.has_depth_limit = any(site.options.depth is not None for site in sites)

    def _new_pace(self, host: str) -> Pace:
        scrapy, default = self.crawler.settings, self.store.settings.crawl.delay
        asked = [site.options.delay for site in self.sites.on_host(host) if site.options.delay is not None]
        delay = max(asked, default=default)
        if self._is_given("DOWNLOAD_DELAY"):
            delay = scrapy.getfloat("DOWNLOAD_DELAY")
        if not self.is_named(host):  # no delay is for one's own site, not for those that it links to
            delay = max(delay, default or POLITE_DELAY)
        lifted = delay == 0 or self._is_given("CONCURRENT_REQUESTS_PER_DOMAIN")
        return Pace(delay, scrapy.getint("CONCURRENT_REQUESTS_PER_DOMAIN") if lifted else POLITE_IN_FLIGHT)

    def _is_given(self, setting: str) -> bool:
        return (self.crawler.settings.getpriority(setting) or 0) > SETTINGS_PRIORITIES["project"]


def crawl_of(crawler: Crawler) -> Crawl:
    crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
    return crawl
