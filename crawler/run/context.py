"""One crawl, put together. Only Scrapy's adapters hold it whole; each part is given the few things that it uses."""

import asyncio
import uuid

from scrapy.crawler import Crawler

from crawler.frontier.admission import Admission
from crawler.frontier.budget import Budget
from crawler.frontier.discovery import Discovery
from crawler.frontier.queue import Frontier
from crawler.frontier.traps import Novelty
from crawler.http.hosts import Hosts
from crawler.http.origins import Origins
from crawler.http.pacing import Pacing
from crawler.run.commit import Committer
from crawler.run.report import Report
from crawler.selection import Selection
from indexing.records.site import Site
from indexing.records.url_state import Due
from indexing.store.store import Store
from indexing.workers import Workers


class Crawl:
    def __init__(self, crawler: Crawler, store: Store, due: Due, max_pages: int | None) -> None:
        self.store, self.name = store, uuid.uuid4().hex
        self.selection = selection = Selection(store, due)
        self.report, self.workers = Report(), Workers()
        self.learned: dict[str, asyncio.Task[Site]] = {}  # the templates that this crawl has learned, by site
        self.budget = Budget(max_pages, store.pages.per_site())
        pacing = Pacing(crawler.settings, store.settings.crawl.delay, selection)
        self.hosts = Hosts(pacing.new_pace, store.backoffs.all(), due.by_hand)
        self.frontier = Frontier(store, selection, self.hosts, self.budget)
        self.origins = Origins(crawler, store, selection, self.hosts, self.workers, self.frontier.notice)
        novelty = Novelty()
        self.admission = Admission(selection, self.budget, novelty, self.report.skipped_unseen)
        self.discovery = Discovery(store, selection, self.admission, self.hosts, novelty)
        self.committer = Committer(store, selection, self.discovery, self.budget, self.report)


def crawl_of(crawler: Crawler) -> Crawl:
    crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
    return crawl
