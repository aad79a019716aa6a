"""Hosts: whose turn it is, and which are being left alone."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress

from crawler.http.errors import Interrupted
from crawler.http.pace import MAX_WAIT, Pace
from indexing.lifecycle.outcomes import Deferred
from indexing.records.host import Backoff
from indexing.records.reasons import Failure, Reason

OUTAGE_BACKOFF = 600.0
STORED_PAUSE = 10.0  # a host that asks for this long is shown in `status`, and obeyed after a restart
CLOSING_SECONDS = 3.0  # for the requests that are under way when a crawl is stopped
_RECONSIDER_SECONDS = 1.0  # how often a request that waits asks whether it is still wanted


class Hosts:
    def __init__(self, new_pace: Callable[[str], Pace]) -> None:
        self._new_pace = new_pace
        self._paces: dict[str, Pace] = {}
        self._changes: dict[str, asyncio.Event] = {}
        self._closing = False
        self._unstored: dict[str, Backoff] = {}
        self._pauses: dict[str, Backoff] = {}
        self._deadlines: set[asyncio.Timeout] = set()
        self.backing_off: dict[str, Backoff] = {}

    def pace(self, host: str) -> Pace:
        if host not in self._paces:
            self._paces[host], self._changes[host] = self._new_pace(host), asyncio.Event()
        return self._paces[host]

    def reset_pace(self, host: str) -> None:
        """Its sites' options may have changed."""
        if pace := self._paces.get(host):
            new = self._new_pace(host)
            pace.delay, pace.most_in_flight = new.delay, new.most_in_flight

    async def take_turn(self, host: str, is_wanted: Callable[[], bool]) -> None:
        pace = self.pace(host)
        while not self._closing and host not in self.backing_off and is_wanted():
            wait = pace.next_start - time.time()
            if wait > MAX_WAIT:
                self.back_off(Backoff(host, pace.next_start, Failure(Reason.LONG_PAUSE), asked=True))
            elif wait <= 0 and pace.in_flight < pace.limit:
                return pace.start(time.time())
            else:
                self._changes[host].clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(wait, _RECONSIDER_SECONDS) if wait > 0 else _RECONSIDER_SECONDS):
                        await self._changes[host].wait()
        raise Interrupted(Deferred())

    def end_turn(self, host: str, took: float) -> None:
        self.pace(host).finish(time.time(), took)
        self._changes[host].set()

    @asynccontextmanager
    async def until_closed(self) -> AsyncIterator[None]:
        """Around a download, so that a host that hangs does not hold up a stop."""
        deadline = asyncio.timeout(CLOSING_SECONDS if self._closing else None)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                yield
        except TimeoutError:
            if deadline.expired():
                raise Interrupted(Deferred()) from None
            raise
        finally:
            self._deadlines.discard(deadline)

    def pause(self, host: str, seconds: float, cause: Failure) -> None:
        """The host has asked for it."""
        backoff = Backoff(host, time.time() + seconds, cause, asked=True)
        self.pace(host).pause_until(backoff.until)
        if seconds > MAX_WAIT:
            self.back_off(backoff)
        elif seconds >= STORED_PAUSE:
            self._pauses[host] = backoff

    def give_up(self, host: str, cause: Failure) -> None:
        if not self._closing:
            self.back_off(Backoff(host, max(time.time() + OUTAGE_BACKOFF, self.pace(host).next_start), cause))

    def back_off(self, backoff: Backoff) -> None:
        self.pace(backoff.host)
        if backoff.host not in self.backing_off:
            self.backing_off[backoff.host] = self._unstored[backoff.host] = backoff
        self._changes[backoff.host].set()

    def to_store(self, released: Iterable[str]) -> dict[str, Backoff]:
        """The new back-offs, and the pauses that the next holder of a released host must keep."""
        soon = time.time() + 1
        ends = {host: self.pace(host).next_start for host in released if host not in self.backing_off}
        pauses = {
            host: Backoff(host, end, Failure(Reason.PAUSE), asked=True) for host, end in ends.items() if end > soon
        }
        pauses = {host: pause for host, pause in self._pauses.items() if host not in self.backing_off} | pauses
        new, self._unstored, self._pauses = self._unstored, {}, {}
        return pauses | new

    def recall(self, stored: Iterable[Backoff]) -> None:
        """Go by the stored back-offs, which another process may have added to and the operator may have lifted."""
        now, current = time.time(), dict(self._unstored)
        for backoff in stored:
            is_short = backoff.asked and backoff.until <= now + MAX_WAIT
            if is_short and backoff.host not in self.backing_off:
                self.pace(backoff.host).pause_until(backoff.until)
            elif backoff.until > now:
                current.setdefault(backoff.host, backoff)
        for host in self.backing_off.keys() - current.keys():
            self.pace(host).served()
        self.backing_off = current

    def close(self) -> None:
        for deadline in () if self._closing else self._deadlines:
            deadline.reschedule(asyncio.get_running_loop().time() + CLOSING_SECONDS)
        self._closing = True
        for change in self._changes.values():
            change.set()
