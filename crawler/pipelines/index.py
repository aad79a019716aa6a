"""Drops duplicates and bulk-indexes, a batch at a time. An item moves on once its batch is acknowledged."""

import asyncio
import time
from typing import Self

from scrapy.crawler import Crawler

from crawler.run.context import Crawl, crawl_of
from indexing.lifecycle.outcomes import Body, Deferred, Visit

BATCH = 200
LINGER_SECONDS = 0.5


class IndexPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._batch: list[Visit] = []
        self._stored: asyncio.Event = asyncio.Event()
        self._writer: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, visit: Visit) -> Visit:
        crawl, taken = crawl_of(self._crawler), visit.state
        self._batch.append(visit)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write(crawl))
        await self._stored.wait()
        crawl.frontier.finished(taken, visit.size)
        return visit

    async def _write(self, crawl: Crawl) -> None:
        while self._batch:
            await self._linger(crawl)
            batch, stored = self._batch, self._stored
            self._batch, self._stored = [], asyncio.Event()
            try:
                crawl.frontier.raise_any_error()
                ended = [visit for visit in batch if not isinstance(visit.outcome, Deferred | Body)]
                await asyncio.to_thread(crawl.committer.commit, ended)
            except Exception as error:
                crawl.frontier.fail(error)
                for visit in batch:
                    visit.outcome = Deferred()
            stored.set()

    async def _linger(self, crawl: Crawl) -> None:
        """Wait for a fuller batch, unless the downloads are waiting for the links that are in this one."""
        deadline = time.monotonic() + LINGER_SECONDS
        while len(self._batch) < BATCH and time.monotonic() < deadline and not crawl.frontier.is_starved:
            await asyncio.sleep(0.005)
