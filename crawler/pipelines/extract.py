"""Reads each body in a worker process, so that the reactor only moves bytes."""

import time
from typing import Self

from scrapy.crawler import Crawler

from crawler.http.answers import judge_page
from crawler.http.errors import Interrupted
from crawler.run.context import Crawl, crawl_of
from indexing.content.extract import read_listed
from indexing.jobs.extraction import extract_safely
from indexing.lifecycle.outcomes import Body, Deferred, Listed, Verdict, Visit
from indexing.records.page import Copy
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import Status
from indexing.urls import origin
from indexing.workers import WorkerFailed


class ExtractPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._most_hops = crawler.settings.getint("REDIRECT_MAX_TIMES")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, visit: Visit) -> Visit:
        crawl, body = crawl_of(self._crawler), visit.outcome
        if isinstance(body, Body):
            try:
                if body.is_listing:
                    visit.outcome = await _read_listing(crawl, body.copy)
                else:
                    await self._read_page(crawl, visit, body.copy)
            except Interrupted as interruption:
                visit.outcome = interruption.outcome
            except WorkerFailed as failure:
                visit.outcome = Failure(Reason.PARSER, str(failure))
            except Exception as error:
                visit.outcome = crawl.outcome_of(visit.state, error)
        return visit

    async def _read_page(self, crawl: Crawl, visit: Visit, copy: Copy) -> None:
        sites = crawl.selection.sites
        if (site := sites.get(copy.site)) is None:
            raise Interrupted(Deferred())
        recipe = await crawl.templates.recipe(site, copy, sites.signs_in(site))
        extracted = await extract_safely(crawl.workers, copy, recipe)
        if not extracted:
            visit.outcome = Verdict(Status.UNSUPPORTED, Reason.NO_TEXT, copy.content_type)
            return
        page = extracted.extraction
        crawl.report.of(copy.site).shells += page.is_shell
        error_page = await crawl.origins.error_page(origin(copy.url))
        verdict = judge_page(visit.state, page, error_page, self._most_hops, time.time())
        visit.outcome = verdict or extracted
        if verdict is None or verdict.reason in (Reason.NOINDEX, Reason.EXPIRED):
            visit.follow, visit.actions = page.follow, page.actions


async def _read_listing(crawl: Crawl, copy: Copy) -> Listed | Verdict:
    entries = await crawl.workers.run(read_listed, copy)
    return (
        Verdict(Status.UNSUPPORTED, Reason.NOT_A_LISTING, entries)
        if isinstance(entries, str)
        else Listed(tuple(entries))
    )
