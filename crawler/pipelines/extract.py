"""Reads each body in a worker process, so that the reactor only moves bytes."""

import asyncio
import time
from collections import defaultdict
from dataclasses import replace
from typing import Self

from scrapy.crawler import Crawler

from crawler.http.answers import judge_page
from crawler.http.errors import Interrupted
from crawler.run.context import Crawl, crawl_of
from indexing.content.extract import read_listed
from indexing.content.html.template import SAMPLE_PAGES
from indexing.jobs.extraction import extract_safely, learn, recipe_for
from indexing.lifecycle.outcomes import Body, Listed, Verdict, Visit
from indexing.records.page import Copy
from indexing.records.reasons import Failure, Reason
from indexing.records.recipe import Recipe
from indexing.records.site import Site
from indexing.records.url_state import Status
from indexing.urls import origin
from indexing.workers import WorkerFailed


class ExtractPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._most_hops = crawler.settings.getint("REDIRECT_MAX_TIMES")
        self._samples: dict[str, list[Copy]] = defaultdict(list)
        self._recipes: dict[str, tuple[Site, Recipe]] = {}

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
                crawl.frontier.fail(error)
        return visit

    async def _read_page(self, crawl: Crawl, visit: Visit, copy: Copy) -> None:
        site = crawl.selection.sites.get(copy.site)
        extracted = site and await extract_safely(crawl.workers, copy, await self._recipe(crawl, site, copy))
        if not extracted:
            visit.outcome = Verdict(Status.UNSUPPORTED, Reason.NO_TEXT, copy.content_type)
            return
        page = extracted.extraction
        crawl.report.shells[copy.site] += page.is_shell
        error_page = await crawl.origins.error_page(origin(copy.url))
        verdict = judge_page(visit.state, page, error_page, self._most_hops, time.time())
        visit.outcome = verdict or extracted
        if verdict is None or verdict.reason in (Reason.NOINDEX, Reason.EXPIRED):
            visit.follow, visit.actions = page.follow, page.actions

    async def _recipe(self, crawl: Crawl, site: Site, copy: Copy) -> Recipe:
        """Once enough pages of a new site have come, the others wait a moment for its template."""
        if site.template.sampled < SAMPLE_PAGES // 2 and "html" in copy.content_type:
            if site.id not in crawl.learned:
                self._samples[site.id].append(copy)
                if len(self._samples[site.id]) == SAMPLE_PAGES:
                    learning = learn(crawl.store, crawl.workers, site, self._samples.pop(site.id))
                    crawl.learned[site.id] = asyncio.create_task(learning)
            if site.id in crawl.learned:
                template = (await crawl.learned[site.id]).template
                site = crawl.selection.sites.get(site.id) or site
                if template != site.template:
                    crawl.selection.adopt(site := replace(site, template=template))
        if site.id not in self._recipes or self._recipes[site.id][0] is not site:
            self._recipes[site.id] = (site, recipe_for(site, True, crawl.selection.sites.signs_in(site)))
        return self._recipes[site.id][1]


async def _read_listing(crawl: Crawl, copy: Copy) -> Listed | Verdict:
    entries = await crawl.workers.run(read_listed, copy)
    return (
        Verdict(Status.UNSUPPORTED, Reason.NOT_A_LISTING, entries)
        if isinstance(entries, str)
        else Listed(tuple(entries))
    )
