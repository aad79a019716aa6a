"""Progress: one live line on a terminal, a plain line now and then elsewhere, and a record in the engine."""

import asyncio
import sys
import time
from contextlib import suppress

from config.errors import SilklineError
from config.logs import logs_are_json, say
from crawler.run.context import Crawl
from indexing.records.passes import PROGRESS_SECONDS, Progress

PLAIN_SECONDS = 5.0


async def show_progress(crawl: Crawl) -> None:
    """Runs until it is cancelled."""
    await asyncio.gather(_display(crawl), _publish(crawl))


async def _display(crawl: Crawl) -> None:
    if logs_are_json() or not sys.stderr.isatty():
        while True:
            await asyncio.sleep(PLAIN_SECONDS)
            say(_line(crawl))
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        while True:
            status.update(Text(_line(crawl), no_wrap=True, overflow="ellipsis"))
            await asyncio.sleep(0.2)


async def _publish(crawl: Crawl) -> None:
    """For the web pages, and so that workers on the same sites know how many they are."""

    def exchange(mine: Progress) -> int:
        crawl.store.progress.put(crawl.name, mine, refresh=False)
        others = (row for row in crawl.store.live_progress() if row.worker != crawl.name)
        return 1 + sum(not set(row.sites).isdisjoint(mine.sites) for row in others)

    exchanging = None
    try:
        while True:
            mine = Progress(crawl.name, _line(crawl), time.time(), crawl.selection.due.sites)
            exchanging = asyncio.create_task(asyncio.to_thread(exchange, mine))
            with suppress(SilklineError):  # the crawl itself will say so
                crawl.frontier.workers = await asyncio.shield(exchanging)
            await asyncio.sleep(PROGRESS_SECONDS)
    finally:
        crawl.store.client.patience = 0  # the pass is over
        with suppress(SilklineError):
            if exchanging:
                await exchanging
            crawl.store.progress.delete(crawl.name)


def _line(crawl: Crawl) -> str:
    report, frontier = crawl.report, crawl.frontier
    if frontier.leased_elsewhere and frontier.is_starved and not frontier.in_pipelines:
        return f"Waiting for another process that is crawling {min(frontier.leased_elsewhere)}"
    rate = report.counts.total() / max(time.time() - report.started, 0.1)
    pace = f"; {frontier.waiting:,} to go, {rate:,.0f} a second" if report.stage == "Crawling" else ""
    return f"{report.stage}: {report.headline()}{pace}"
