"""Leases, which give a host or a job to one process at a time."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from indexing.store.connection import EngineError
from indexing.store.tables import Table

LEASE_SECONDS = 30.0
RENEW_SECONDS = 8.0


@dataclass(frozen=True)
class Lease:
    name: str
    holder: str
    machine: str
    pid: int
    expires: float

    def is_live(self, now: float) -> bool:
        """A holder on this machine is seen to be dead at once; any other, when its lease runs out."""
        if self.expires <= now:
            return False
        try:
            return self.machine != _machine() or psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


def _machine() -> str:
    """Containers can share a host name, but a process id means something only in one kernel's namespace."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return socket.gethostname()


class Leases:
    """The leases of one holder, renewed in the background for as long as it has any."""

    def __init__(self, table: Table[Lease]) -> None:
        self._table = table
        self._mine = Lease("", uuid.uuid4().hex, _machine(), os.getpid(), 0)
        self._expiries: dict[str, float] = {}
        self._lock = threading.RLock()
        self._renewing = False

    def holds(self, name: str) -> bool:
        return self._expiries.get(name, 0) > time.time()

    def take(self, names: Iterable[str], most: int | None = None) -> set[str]:
        """Return those that were free, up to `most` of them."""
        now, tried = time.time(), set[str]()

        def claim(name: str, lease: Lease | None) -> Lease | None:
            if most is not None and len(tried) >= most and name not in tried:
                return lease
            if lease and lease.holder != self._mine.holder and lease.is_live(now):
                return lease
            tried.add(name)
            return replace(self._mine, name=name, expires=now + LEASE_SECONDS)

        with self._lock:
            leases = self._table.change_many(names, claim, refresh=False)
            won = {name for name, lease in leases.items() if self._is_mine(lease)}
            for name in leases.keys() - won:
                self._expiries.pop(name, None)
            self._expiries.update(dict.fromkeys(won, now + LEASE_SECONDS))
            if won and not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew, daemon=True).start()
        return won

    def release(self, names: Iterable[str] | None = None) -> None:
        with self._lock:
            held = [name for name in list(self._expiries if names is None else names) if name in self._expiries]
            for name in held:
                del self._expiries[name]
            self._table.change_many(held, lambda _, lease: None if self._is_mine(lease) else lease, False)

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Wait for a lease, and keep it for the block."""
        while not self.take([name]):
            time.sleep(0.25)
        try:
            yield
        finally:
            with suppress(EngineError):  # it runs out by itself
                self.release([name])

    def _is_mine(self, lease: Lease | None) -> bool:
        return lease is not None and lease.holder == self._mine.holder

    def _renew(self) -> None:
        while self._renewing:
            time.sleep(RENEW_SECONDS)
            with self._lock, suppress(EngineError):
                self._renewing = bool(self._expiries)
                self.take(list(self._expiries))
