"""Progress: one live line on a terminal, a plain line now and then elsewhere, and a record in the engine."""

import asyncio
import sys
import time
import uuid
from contextlib import suppress

from config.errors import SilklineError
from config.logs import logs_are_json, say
from crawler.frontier.queue import Frontier
from crawler.run.passes import Passes
from crawler.run.report import Report
from indexing.records.passes import PROGRESS_SECONDS, Progress
from indexing.store.store import Store

PLAIN_SECONDS = 5.0
LONGEST_PLAIN_SECONDS = 60.0


class ProgressShow:
    def __init__(self, store: Store, report: Report, frontier: Frontier, passes: Passes) -> None:
        self._store, self._report, self._frontier, self._passes = store, report, frontier, passes
        self._name = uuid.uuid4().hex

    async def run(self) -> None:
        """Until it is cancelled."""
        await asyncio.gather(self._display(), self._publish())

    async def _display(self) -> None:
        if logs_are_json() or not sys.stderr.isatty():
            while True:
                # A site that takes a week must not fill the log.
                elapsed = time.time() - self._report.whole.started
                await asyncio.sleep(min(max(PLAIN_SECONDS, elapsed / 10), LONGEST_PLAIN_SECONDS))
                say(self._line())
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            while True:
                status.update(Text(self._line(), no_wrap=True, overflow="ellipsis"))
                await asyncio.sleep(0.2)

    async def _publish(self) -> None:
        """For the web pages, and so that workers on the same sites know how many they are."""
        exchanging = None
        try:
            while True:
                mine = Progress(self._name, self._line(), time.time(), tuple(self._passes.open))
                exchanging = asyncio.create_task(asyncio.to_thread(self._exchange, mine))
                with suppress(SilklineError):  # the crawl itself will say so
                    self._frontier.leasing.share_with(await asyncio.shield(exchanging))
                await asyncio.sleep(PROGRESS_SECONDS)
        finally:
            self._frontier.leasing.share_with(0)
            with suppress(SilklineError):
                if exchanging:
                    await exchanging
                await asyncio.to_thread(self._store.progress.delete, self._name)

    def _exchange(self, mine: Progress) -> int:
        self._store.progress.put(self._name, mine, refresh=False)
        others = (row for row in self._store.live_progress() if row.worker != self._name)
        return sum(not set(row.sites).isdisjoint(mine.sites) for row in others)

    def _line(self) -> str:
        tally, frontier = self._report.whole, self._frontier
        if frontier.leasing.elsewhere and frontier.is_starved and not frontier.intake.visits:
            return f"Waiting for another process that is crawling {min(frontier.leasing.elsewhere)}"
        rate = tally.counts.total() / max(time.time() - tally.started, 0.1)
        pace = f"; {frontier.waiting:,} to go, {rate:,.0f} a second" if self._report.stage == "Crawling" else ""
        return f"{self._report.stage}: {tally.headline()}{pace}"
