"""A short buffer in front of the stored frontier, with a lane for each site on each host that is leased."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field

from crawler.frontier.budget import Budget, Room
from crawler.frontier.intake import Intake
from crawler.frontier.leasing import Leasing
from crawler.frontier.priority import LISTING
from crawler.http.hosts import Hosts
from crawler.selection import Selection
from indexing.records.host import Backoff
from indexing.records.url_state import Lane, Status, UrlState
from indexing.store.store import Store

BUFFERED = 4000
MAX_PER_LANE = 1000
MAX_DOWNLOADING = 500  # past this a host gets one request at a time, so that each still has one
LOOK_SECONDS = 1.0


@dataclass(frozen=True)
class Survey:
    """What one look at the stored frontier found."""

    sites: frozenset[str]  # that it covered
    busy: frozenset[str]  # that have URLs in hand, or due
    blocked: dict[Lane, Backoff]  # URLs are due there, but their host is being left alone


@dataclass(slots=True)
class _Buffer:
    queue: deque[UrlState] = field(default_factory=deque)
    downloading: int = 0
    unfinished: int = 0
    # What is in hand decides what is best taken next: a start page, or anything under a page budget.
    in_waves: bool = False
    has_more: bool = False


class Frontier:
    def __init__(self, store: Store, selection: Selection, hosts: Hosts, budget: Budget) -> None:
        self._store, self._selection, self._hosts, self._budget = store, selection, hosts, budget
        self.leasing, self.intake = Leasing(store, hosts), Intake()
        self._buffers: dict[Lane, _Buffer] = {}
        self._stirred: dict[Lane, None] = {}  # the lanes that may have a URL to send, in their turn
        self._downloading: Counter[str] = Counter()  # by host
        self._in_flight = 0
        self._in_hand: set[str] = set()
        self._news = True  # the stored frontier may have grown since it was last read
        self._looked_at = self._reloaded_at = 0.0
        self._changed = asyncio.Event()
        self._error: BaseException | None = None
        self._is_stopped = False
        self.waiting = 0

    @property
    def is_starved(self) -> bool:
        """Nothing more will reach the pipelines until what is in them is stored."""
        if self._in_flight:
            return False
        return not (self.intake.has_room and any(b.queue and not b.in_waves for b in self._buffers.values()))

    async def states(self, on_survey: Callable[[Survey], None]) -> AsyncIterator[UrlState]:
        """Yield each due URL when its host has room for it, until `stop` is called."""
        look: asyncio.Task[None] | None = None
        try:
            while True:
                self._changed.clear()
                self.raise_any_error()
                if look and look.done():
                    look = look.result()
                if look is None and self._is_stopped:
                    return
                if look is None and self._wants_look():
                    look = asyncio.create_task(self._look(on_survey))
                    look.add_done_callback(lambda _: self._changed.set())
                for state in self._ready():
                    yield state
                timer = asyncio.get_running_loop().call_later(LOOK_SECONDS / 4, self._changed.set)
                await self._changed.wait()
                timer.cancel()
        finally:
            if look:  # or it might take a lease after they have been given up
                await asyncio.gather(look, return_exceptions=True)

    def downloaded(self, state: UrlState, size: int) -> None:
        lane = state.lane
        self._buffers[lane].downloading -= 1
        self._downloading[lane.host] -= 1
        self._in_flight -= 1
        self.intake.enter(state.id, size)
        self._stirred[lane] = None
        self._changed.set()

    def finished(self, state: UrlState, size: int) -> None:
        self._buffers[state.lane].unfinished -= 1
        self.intake.leave(state.id, size)
        self._in_hand.discard(state.id)
        self._budget.end(state)
        self._stirred[state.lane] = None
        self.notice()

    def notice(self) -> None:
        self._news = True
        self._changed.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._changed.set()

    def fail(self, error: BaseException) -> None:
        """End the crawl from a callback or a pipeline, where Scrapy would only log the error."""
        self._error = self._error or error
        self.notice()

    def raise_any_error(self) -> None:
        if self._error:
            raise self._error

    def _ready(self) -> Iterator[UrlState]:
        """One URL from each lane in turn, so that a large site cannot keep the pipelines to itself."""
        while self._stirred and self.intake.has_room:
            lane = next(iter(self._stirred))
            del self._stirred[lane]
            buffer = self._buffers.get(lane)
            if buffer and buffer.queue and self._may_send(lane, buffer):
                buffer.downloading += 1
                buffer.unfinished += 1
                self._downloading[lane.host] += 1
                self._in_flight += 1
                self._stirred[lane] = None
                yield buffer.queue.popleft()

    def _may_send(self, lane: Lane, buffer: _Buffer) -> bool:
        site = self._selection.sites.get(lane.site)
        if site is None or not self._is_open(lane):
            self._abandon(buffer)
            return False
        if self._budget.room(buffer.queue[0], site) is Room.UNSURE:
            return False
        # One more than may be in flight, so that the next is ready the moment that one ends.
        limit = self._hosts.pace(lane.host).limit + 1 if self._in_flight < MAX_DOWNLOADING else 1
        return not buffer.downloading or self._downloading[lane.host] < limit

    def _is_open(self, lane: Lane) -> bool:
        is_ours = self.leasing.holds(lane.host) and lane.host not in self._hosts.backing_off
        return is_ours and self._selection.is_active(lane.site) and not self._budget.spent

    def _abandon(self, buffer: _Buffer) -> None:
        if buffer.queue:
            self._in_hand.difference_update(state.id for state in buffer.queue)
            buffer.queue.clear()
            self.notice()

    def _is_low(self, buffer: _Buffer, size: int) -> bool:
        if buffer.in_waves:
            return not buffer.queue and not buffer.unfinished
        return len(buffer.queue) <= size // 3

    def _buffer_size(self, lanes: int) -> int:
        return max(10, min(MAX_PER_LANE, BUFFERED // max(lanes, 1)))

    def _wants_look(self) -> bool:
        if time.monotonic() - self._looked_at > LOOK_SECONDS or (self._news and not self._in_hand):
            return True
        size = self._buffer_size(len(self._buffers))
        return any((self._news or buffer.has_more) and self._is_low(buffer, size) for buffer in self._buffers.values())

    async def _look(self, on_survey: Callable[[Survey], None]) -> None:
        self._news, self._looked_at = False, time.monotonic()
        if self._looked_at - self._reloaded_at > LOOK_SECONDS:
            await asyncio.to_thread(self._selection.reload)
            self._reloaded_at = self._looked_at
        self._buffers = {lane: buffer for lane, buffer in self._buffers.items() if buffer.queue or buffer.unfinished}
        # Taken before the engine refreshes, so that a URL is either in here or seen with its new state.
        in_hand, in_use, due = set(self._in_hand), set(self._buffers), self._selection.due()
        size = self._buffer_size(len(self._buffers))
        full = {lane for lane, buffer in self._buffers.items() if not self._is_low(buffer, size)}
        counts = {} if self._budget.spent else await asyncio.to_thread(self._store.urls.due_lanes, due)
        await self.leasing.exchange([lane.host for lane in counts], {lane.host for lane in in_use})
        blocked = {lane: backoff for lane in counts if (backoff := self._hosts.backing_off.get(lane.host))}
        self.waiting = sum(count for lane, count in counts.items() if lane not in blocked)
        busy = frozenset(lane.site for lane in (*in_use, *(counts.keys() - blocked.keys())))
        on_survey(Survey(due.sites, busy, blocked))
        for lane, buffer in self._buffers.items():
            buffer.has_more &= lane in full
        open_lanes = {lane for lane in counts if self._is_open(lane)}
        if low := open_lanes - full:
            size = self._buffer_size(len(open_lanes))
            for lane, states in (await asyncio.to_thread(self._store.urls.next_due, due, low, size, in_hand)).items():
                self._fill(lane, states, size)
        self._stirred.update(dict.fromkeys(self._buffers))

    def _fill(self, lane: Lane, best: list[UrlState], size: int) -> None:
        buffer, first = self._buffers.setdefault(lane, _Buffer()), best[0]
        wave = self._budget.wave(self._selection.sites.get(lane.site))
        starting = first.depth == 0 and first.status is Status.QUEUED and not first.is_listing
        buffer.in_waves = starting or wave is not None
        buffer.has_more = len(best) == size or buffer.in_waves
        if starting or (wave and first.priority >= LISTING):
            best = [state for state in best if state.priority == first.priority]
        elif wave:
            best = best[:wave]
        buffer.queue.extend(best)
        self._in_hand.update(state.id for state in best)
