"""Recognising our servers by a marker in their command lines, which cannot go stale as a pid file does."""

import hashlib
import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from config.errors import SilklineError
from silkline.node import accounts

MARKER_OPTION = "-Dsilkline.node="
STOP_SECONDS = 60
KILL_SECONDS = 10


@dataclass(frozen=True)
class Marker:
    """A folder is known by both path and inodes: a copy shares neither, a moved or replaced folder one."""

    path: str
    inodes: str
    port: int
    nonce: str

    @classmethod
    def new(cls, home: Path, port: int) -> Self:
        return cls(_path_digest(home), _inode_digest(home), port, secrets.token_hex(4))

    @classmethod
    def parse(cls, command: list[str]) -> Self | None:
        for argument in command:
            if argument.startswith(MARKER_OPTION):
                with suppress(ValueError):
                    path, inodes, port, nonce = argument.removeprefix(MARKER_OPTION).split(":")
                    return cls(path, inodes, int(port), nonce)
        return None

    @property
    def option(self) -> str:
        return f"{MARKER_OPTION}{self.path}:{self.inodes}:{self.port}:{self.nonce}"

    @property
    def cluster_name(self) -> str:
        return f"silkline-{self.nonce}"


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    marker: Marker

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.marker.port}"

    def is_alive(self) -> bool:
        return is_alive(self.process)

    def stop(self) -> None:
        for send, seconds in ((self.process.terminate, STOP_SECONDS), (self.process.kill, KILL_SECONDS)):
            try:
                send()
            except psutil.NoSuchProcess:
                return
            except psutil.AccessDenied:
                break
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                if not self.is_alive():
                    return
                time.sleep(0.02)
        raise SilklineError(f"Cannot stop the local engine (process {self.pid})")


def is_alive(process: psutil.Process) -> bool:
    try:
        # A container may never reap it. A zombie holds its files until its last thread is gone.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def serving(home: Path) -> Server | None:
    """The server that runs on this folder as it is now."""
    folder = (_path_digest(home), _inode_digest(home))
    return next((s for s in _servers(home) if (s.marker.path, s.marker.inodes) == folder), None)


def started_for(home: Path) -> list[Server]:
    """Also the servers whose folder was since moved here, moved away or deleted."""
    path, inodes = _path_digest(home), _inode_digest(home)
    return [s for s in _servers(home) if s.marker.path == path or s.marker.inodes == inodes]


def _servers(home: Path) -> list[Server]:
    # Anyone can put a marker in a command line, so only the account that we would use counts.
    owner = accounts.for_server(home).uid
    servers = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            marker = Marker.parse(process.cmdline())
            if marker and process.uids().real == owner:
                servers.append(Server(process, marker))
    return servers


def _path_digest(home: Path) -> str:
    return _digest(os.fsencode(home))


def _inode_digest(home: Path) -> str:
    try:
        folders = [home.stat(), (home / "engine").stat()]
    except OSError:
        return "absent"
    return _digest(repr([(folder.st_dev, folder.st_ino) for folder in folders]).encode())


def _digest(identity: bytes) -> str:
    # A host sees its containers' processes, and the same path means another folder there.
    with suppress(OSError):
        identity += os.fsencode(Path("/proc/self/ns/pid").readlink())
    return hashlib.sha256(identity).hexdigest()[:16]
