"""Which hosts this process crawls. Each is leased to one process at a time, so that its pace is kept."""

import asyncio
import time
from collections.abc import Collection

from crawler.http.hosts import Hosts
from crawler.http.pace import MAX_WAIT
from indexing.store.store import Store

MAX_HOSTS = 300
TURNOVER = 25  # how many hosts may come in over that limit at one look, and how many make way
TURN_SECONDS = 30.0  # for which a host keeps its place while others wait
GRACE_SECONDS = 3.0  # for another worker to take its share
RECALL_SECONDS = 1.0


class Leasing:
    def __init__(self, store: Store, hosts: Hosts) -> None:
        self._store, self._hosts, self._leases = store, hosts, store.leases()
        self._held: dict[str, float] = {}  # since when
        self._waiting: dict[str, float] = {}  # due and not held, since when; next in line first
        self._unclaimed: set[str] = set()  # held beyond this worker's share, since no other took them
        self._recalled_at = 0.0
        self._workers = 1
        self.leaving: set[str] = set()  # to be given up once what is in flight is stored
        self.elsewhere: set[str] = set()

    def holds(self, host: str) -> bool:
        return host not in self.leaving and self._leases.holds(_lease(host))

    def share_with(self, others: int) -> None:
        if others + 1 != self._workers:
            self._workers = others + 1
            self._unclaimed.clear()

    async def exchange(self, wanted: Collection[str], in_use: Collection[str]) -> None:
        """Give up the hosts that are done or must make way, and take others. `in_use` have requests in hand."""
        now = time.monotonic()
        if now - self._recalled_at > RECALL_SECONDS:
            await self._recall()
        due = {host for host in wanted if host not in self._hosts.backing_off}
        share = -(-len(due) // self._workers)
        self._choose_leavers(due, share, now)
        await self.release([h for h in self._held if h not in in_use and (h not in due or not self.holds(h))], due)
        arrivals = [host for host in wanted if host in due and host not in self._held and host not in self._waiting]
        self._waiting = dict.fromkeys(arrivals, now) | {h: t for h, t in self._waiting.items() if h in due}
        self.elsewhere &= due
        kept = len(due.intersection(self._held) - self.leaving)
        limit = max(MAX_HOSTS - kept, min(len(arrivals), TURNOVER))
        won = await self._take(list(self._waiting), min(limit, share - kept))
        if self._workers > 1:
            neglected = [host for host, since in self._waiting.items() if now - since > GRACE_SECONDS]
            self._unclaimed |= await self._take(neglected, limit - len(won))

    async def release(self, hosts: Collection[str] | None = None, due: Collection[str] = ()) -> None:
        """Stored first, a back-off binds the next holder of the lease."""
        hosts = list(self._held) if hosts is None else hosts
        if backoffs := self._hosts.to_store(hosts):
            await asyncio.to_thread(self._store.backoffs.put_many, backoffs)
        if hosts:
            await asyncio.to_thread(self._leases.release, map(_lease, hosts))
        for host in hosts:
            del self._held[host]
            self.leaving.discard(host)
            self._unclaimed.discard(host)
            if host in due:  # to the back of the line
                self._waiting[host] = time.monotonic()

    def _choose_leavers(self, due: set[str], share: int, now: float) -> None:
        kept = [host for host in self._held if host in due and host not in self.leaving]
        self.leaving.update([host for host in kept if host not in self._unclaimed][share:])
        if len(kept) >= MAX_HOSTS and self._waiting.keys() - self.elsewhere:
            self.leaving.update(host for host in kept[:TURNOVER] if now - self._held[host] > TURN_SECONDS)

    async def _take(self, hosts: list[str], most: int) -> set[str]:
        if not hosts or most <= 0:
            return set()
        tried = hosts[: most + len(self.elsewhere)]
        leases = await asyncio.to_thread(self._leases.take, map(_lease, tried), most)
        won, now = {host for host in tried if _lease(host) in leases}, time.monotonic()
        inherited = won if self._workers > 1 else won & self.elsewhere
        self.elsewhere -= won
        if len(won) < most:
            lost = set(tried) - won
            self.elsewhere |= lost
            self._waiting.update(dict.fromkeys(lost, now))
        for host in won:
            del self._waiting[host]
            self._held[host] = now
        if inherited:
            await self._recall()
            for pace in map(self._hosts.pace, inherited):  # its last holder may only just have asked
                pace.pause_until(time.time() + max(pace.delay, min(pace.crawl_delay, MAX_WAIT)))
        if won:  # the last holder may have stored more since this process looked
            await asyncio.to_thread(self._store.urls.refresh)
        return won

    async def _recall(self) -> None:
        await self.release([])
        stored = await asyncio.to_thread(self._store.backoffs.all)
        self._hosts.recall(stored)
        self._recalled_at, now = time.monotonic(), time.time()
        if over := [backoff.host for backoff in stored if backoff.until < now]:
            change = self._store.backoffs.change_many
            await asyncio.to_thread(change, over, lambda _, latest: latest if latest and latest.until >= now else None)


def _lease(host: str) -> str:
    return f"host {host}"
