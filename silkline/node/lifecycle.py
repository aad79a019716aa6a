"""Finding, starting and stopping the node of a data folder."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from config.errors import SilklineError
from silkline.node import health, install, launch, processes


@dataclass(frozen=True)
class Node:
    url: str
    pid: int


def find(home: Path) -> Node | None:
    """The live node of this data folder. It may still be starting."""
    server = processes.serving(home.resolve())
    return Node(server.url, server.pid) if server else None


def ensure(
    home: Path, say: Callable[[str], None], is_cancelled: Callable[[], bool] = health.never
) -> tuple[Node, bool]:
    """A node that is ready for requests, and whether this call started it."""
    home = home.resolve()
    try:
        server = processes.serving(home)
        if server and health.wait_until_ready(server, home, say, is_cancelled):
            return Node(server.url, server.pid), False
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        installation = install.ensure(say)
        with _locked(home):
            server = processes.serving(home)
            if server and health.wait_until_ready(server, home, say, is_cancelled):
                return Node(server.url, server.pid), False
            # A server whose folder was moved or deleted under it would fight the new one for files.
            for stray in processes.started_for(home):
                stray.stop()
            server = launch.start(installation, home, say, is_cancelled)
            return Node(server.url, server.pid), True
    except OSError as error:
        raise SilklineError(f"Cannot start the local engine: {error}") from error


def stop(home: Path) -> bool:
    """Stop the node and wait for its exit. False if none ran."""
    servers = processes.started_for(home.resolve())
    for server in servers:
        server.stop()
    return bool(servers)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    # Locking the folder itself leaves no file to go stale, or to belong to the wrong user.
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
