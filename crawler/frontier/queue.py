"""A short buffer in front of the stored frontier: a lane for each host that this process has leased."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field

from crawler.frontier.budget import Budget, Room
from crawler.frontier.priority import LISTING
from crawler.http.hosts import Hosts
from crawler.http.pace import MAX_WAIT
from crawler.selection import Selection
from indexing.records.host import Backoff
from indexing.records.url_state import Status, UrlState
from indexing.store.store import Store
from indexing.urls import host_of

MAX_LANES = 250
BUFFERED = 4000
MAX_PER_LANE = 1000
MAX_IN_PIPELINES = 600
MAX_BYTES_IN_PIPELINES = 32 * 1024 * 1024
LOOK_AROUND_SECONDS = 1.0


@dataclass(slots=True)
class Lane:
    queue: deque[UrlState] = field(default_factory=deque)
    downloading: int = 0
    unfinished: int = 0
    # What is in hand decides what is best taken next: a start page, or anything under a page budget.
    in_waves: bool = False
    has_more: bool = False


class Frontier:
    def __init__(self, store: Store, selection: Selection, hosts: Hosts, budget: Budget) -> None:
        self._store, self._selection, self._hosts, self._budget = store, selection, hosts, budget
        self._leases = store.leases()
        self._error: BaseException | None = None
        self.blocked: dict[str, Backoff] = {}  # the hosts that had URLs due, and were left alone
        self._lanes: dict[str, Lane] = {}
        self._in_hand: set[str] = set()
        self._in_pipelines = self._bytes = 0
        self._news = True  # the stored frontier may have grown since it was last read
        self._looked_at = 0.0
        self._changed = asyncio.Event()
        self.leased_elsewhere: set[str] = set()  # or beyond this worker's share
        self.waiting = 0
        self.workers = 1  # on the same sites, this one included

    @property
    def is_starved(self) -> bool:
        """Nothing more will reach the pipelines until what is in them is stored."""
        lanes, has_room = self._lanes.values(), self._has_room()
        return not any(lane.downloading or (has_room and lane.queue and not lane.in_waves) for lane in lanes)

    @property
    def in_pipelines(self) -> int:
        return self._in_pipelines

    async def states(self) -> AsyncIterator[UrlState]:
        """Yield each due URL when its host has room for it, until none is due and none is in hand."""
        self._news = True
        refill: asyncio.Task[None] | None = None
        while True:
            self._changed.clear()
            self.raise_any_error()
            if refill and refill.done():
                refill = refill.result()
            if refill is None and self._wants_refill():
                refill = asyncio.create_task(self._refill())
                refill.add_done_callback(lambda _: self._changed.set())
            for state in self._ready():
                yield state
            if refill is None and not self._in_hand:
                if self._budget.spent or not (self._news or self.leased_elsewhere):
                    return
                if self._wants_refill():
                    continue
            timer = asyncio.get_running_loop().call_later(LOOK_AROUND_SECONDS / 2, self._changed.set)
            await self._changed.wait()
            timer.cancel()

    def downloaded(self, state: UrlState, size: int) -> None:
        self._lanes[host_of(state.url)].downloading -= 1
        self._in_pipelines += 1
        self._bytes += size
        self._changed.set()

    def finished(self, state: UrlState, size: int) -> None:
        self._lanes[host_of(state.url)].unfinished -= 1
        self._in_pipelines -= 1
        self._bytes -= size
        self._in_hand.discard(state.id)
        self._budget.end(state)
        self.notice()

    def notice(self) -> None:
        self._news = True
        self._changed.set()

    def fail(self, error: BaseException) -> None:
        """End the crawl from a callback or a pipeline, where Scrapy would only log the error."""
        self._error = self._error or error
        self.notice()

    def raise_any_error(self) -> None:
        if self._error:
            raise self._error

    def release(self) -> None:
        self._leases.release()

    def _ready(self) -> Iterable[UrlState]:
        for host, lane in list(self._lanes.items()):
            if not lane.queue:
                continue
            if host in self._hosts.backing_off or self._budget.spent or not self._leases.holds(_lease(host)):
                self._abandon(lane)
            # One more than may be in flight, so that the next is ready the moment that one ends.
            while lane.queue and lane.downloading <= self._hosts.pace(host).limit and self._has_room():
                site = self._selection.sites.get(lane.queue[0].site)
                if site and self._budget.room(lane.queue[0], site) is Room.UNSURE:
                    break
                lane.downloading += 1
                lane.unfinished += 1
                yield lane.queue.popleft()

    def _abandon(self, lane: Lane) -> None:
        if lane.queue:
            self._in_hand.difference_update(state.id for state in lane.queue)
            lane.queue.clear()
            self.notice()

    def _has_room(self) -> bool:
        return self._in_pipelines < MAX_IN_PIPELINES and self._bytes < MAX_BYTES_IN_PIPELINES

    def _is_low(self, lane: Lane) -> bool:
        if lane.in_waves:
            return not lane.queue and not lane.unfinished
        return len(lane.queue) < self._lane_size() // 3 + 1

    def _lane_size(self) -> int:
        return max(10, min(MAX_PER_LANE, BUFFERED // max(len(self._lanes), 1)))

    def _wants_refill(self) -> bool:
        if self._budget.spent:
            return False
        if time.monotonic() - self._looked_at > LOOK_AROUND_SECONDS and (self._news or self.leased_elsewhere):
            return True
        if self._news and not self._in_hand:
            return True
        return any((self._news or lane.has_more) and self._is_low(lane) for lane in self._lanes.values())

    async def _refill(self) -> None:
        # Taken before the engine refreshes, so that a URL is either in here or seen with its new state.
        busy = set(self._in_hand)
        idle = {host for host, lane in self._lanes.items() if not lane.queue and not lane.unfinished}
        low = {host for host, lane in self._lanes.items() if self._is_low(lane)}
        self._news, self._looked_at = False, time.monotonic()
        await asyncio.to_thread(self._selection.reload_if_old)
        counts = await asyncio.to_thread(self._store.urls.due_hosts, self._selection.due)
        self.blocked |= {host: self._hosts.backing_off[host] for host in counts if host in self._hosts.backing_off}
        due = [host for host in counts if host not in self._hosts.backing_off]
        self.waiting = sum(counts[host] for host in due)
        share = min(MAX_LANES, -(-len(due) // self.workers))
        surplus = [host for host in self._lanes if host in counts][share:] if self.workers > 1 else []
        for host in surplus:  # given up to another worker once what is in flight is stored
            self._abandon(self._lanes[host])
        low.difference_update(surplus)
        if done := idle.difference(due) | idle.intersection(surplus):
            # Stored now, a back-off binds the next holder of the lease, and outlasts a kill.
            if backoffs := {host: backoff for host in done if (backoff := self._hosts.backing_off.get(host))}:
                await asyncio.to_thread(self._store.backoffs.change_many, backoffs, lambda host, _: backoffs[host])
            await asyncio.to_thread(self._leases.release, map(_lease, done))
            self._lanes = {host: lane for host, lane in self._lanes.items() if host not in done}
        low |= await self._lease_more(due, share)
        low = {host for host in low.intersection(due) if self._leases.holds(_lease(host))}
        for host, lane in self._lanes.items():
            lane.has_more &= host in counts and host not in self._hosts.backing_off and host not in low
        if low:
            size = self._lane_size()
            states = await asyncio.to_thread(self._store.urls.next_due, self._selection.due, low, size, busy)
            self._fill(states, size)

    async def _lease_more(self, due: list[str], share: int) -> set[str]:
        unleased = [host for host in due if not self._leases.holds(_lease(host))]
        room = max(0, share - (len(due) - len(unleased)))
        won = await asyncio.to_thread(self._leases.take, map(_lease, unleased), room) if unleased and room else set()
        hosts = {host for host in unleased if _lease(host) in won}
        if inherited := hosts if self.workers > 1 else hosts & self.leased_elsewhere:
            backoffs = await asyncio.to_thread(self._store.backoffs.all)
            self._hosts.recall(backoff for backoff in backoffs if backoff.host in inherited)
            for pace in map(self._hosts.pace, inherited):  # its last holder may only just have asked
                pace.pause_until(time.time() + max(pace.delay, min(pace.crawl_delay, MAX_WAIT)))
        self.leased_elsewhere = set(unleased) - hosts
        if hosts:  # the last holder may have stored more since this process looked
            await asyncio.to_thread(self._store.urls.refresh)
        for host in hosts:
            self._lanes.setdefault(host, Lane())
        return hosts

    def _fill(self, states: list[UrlState], size: int) -> None:
        by_host: dict[str, list[UrlState]] = {}
        for state in states:
            by_host.setdefault(host_of(state.url), []).append(state)
        for host, best in by_host.items():
            lane, first = self._lanes[host], best[0]
            wave = self._budget.wave(self._selection.sites.get(first.site))
            starting = first.depth == 0 and first.status is Status.QUEUED and not first.is_listing
            lane.in_waves = starting or wave is not None
            lane.has_more = len(best) == size or lane.in_waves
            if starting or (wave and first.priority >= LISTING):
                best = [state for state in best if state.priority == first.priority]
            elif wave:
                best = best[:wave]
            lane.queue.extend(best)
            self._in_hand.update(state.id for state in best)


def _lease(host: str) -> str:
    return f"host {host}"
