"""The hosts of one pass: whose turn it is, and which are being left alone."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from crawler.http.errors import Interrupted
from crawler.http.pace import MAX_WAIT, Pace
from indexing.lifecycle.outcomes import Deferred
from indexing.records.host import Backoff
from indexing.records.reasons import Failure, Reason

OUTAGE_BACKOFF = 600.0


class Hosts:
    def __init__(self, new_pace: Callable[[str], Pace], backoffs: Iterable[Backoff], by_hand: bool) -> None:
        self._new_pace = new_pace
        self._paces: dict[str, Pace] = {}
        self._changes: dict[str, asyncio.Event] = {}
        self._closing = False
        self.backing_off: dict[str, Backoff] = {}
        self._by_hand = by_hand
        self.recall(backoffs)

    def recall(self, backoffs: Iterable[Backoff]) -> None:
        """Keep the back-offs that another pass has stored."""
        now = time.time()
        for backoff in backoffs:
            if backoff.asked and backoff.until <= now + MAX_WAIT:
                self.pace(backoff.host).pause_until(backoff.until)
            elif backoff.until > now and (backoff.asked or not self._by_hand):
                self.back_off(backoff)

    def pace(self, host: str) -> Pace:
        if host not in self._paces:
            self._paces[host], self._changes[host] = self._new_pace(host), asyncio.Event()
        return self._paces[host]

    async def take_turn(self, host: str) -> None:
        pace = self.pace(host)
        while not self._closing and host not in self.backing_off:
            wait = pace.next_start - time.time()
            if wait > MAX_WAIT:
                self.back_off(Backoff(host, pace.next_start, Failure(Reason.LONG_PAUSE), asked=True))
            elif wait <= 0 and pace.in_flight < pace.limit:
                return pace.start(time.time())
            else:
                self._changes[host].clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait if wait > 0 else None):
                        await self._changes[host].wait()
        raise Interrupted(Deferred())

    def end_turn(self, host: str, took: float) -> None:
        self.pace(host).finish(time.time(), took)
        self._changes[host].set()

    def give_up(self, host: str, cause: Failure) -> None:
        if not self._closing:
            self.back_off(Backoff(host, time.time() + OUTAGE_BACKOFF, cause))

    def back_off(self, backoff: Backoff) -> None:
        self.pace(backoff.host)
        self.backing_off.setdefault(backoff.host, backoff)
        self._changes[backoff.host].set()

    def backoffs_to_keep(self) -> list[Backoff]:
        """Also the pauses that outlast this pass, which the next one must keep."""
        soon = time.time() + 1
        paused = [(host, pace.next_start) for host, pace in self._paces.items() if pace.next_start > soon]
        pauses = {host: Backoff(host, until, Failure(Reason.PAUSE), asked=True) for host, until in paused}
        outages = {host: backoff for host, backoff in self.backing_off.items() if backoff.asked or host not in pauses}
        return list((pauses | outages).values())

    def close(self) -> None:
        self._closing = True
        for change in self._changes.values():
            change.set()
