"""Progress on stderr: one live line on a terminal, and a plain line now and then elsewhere."""

import asyncio
import sys
import time

from crawler.crawl import Crawl

PLAIN_SECONDS = 5.0


async def show_progress(crawl: Crawl) -> None:
    """Runs until it is cancelled."""
    if not sys.stderr.isatty():
        while True:
            await asyncio.sleep(PLAIN_SECONDS)
            print(_line(crawl), file=sys.stderr, flush=True)
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        while True:
            status.update(Text(_line(crawl), no_wrap=True, overflow="ellipsis"))
            await asyncio.sleep(0.2)


def _line(crawl: Crawl) -> str:
    report, frontier = crawl.report, crawl.frontier
    if frontier.leased_elsewhere and frontier.is_starved and not frontier.in_pipelines:
        return f"Waiting for another process that is crawling {min(frontier.leased_elsewhere)}"
    rate = report.counts.total() / max(time.time() - report.started, 0.1)
    pace = f"; {frontier.waiting:,} to go, {rate:,.0f} a second" if report.stage == "Crawling" else ""
    return f"{report.stage}: {report.headline()}{pace}"
