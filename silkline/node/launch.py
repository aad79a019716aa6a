"""Starting a server: its folder, its port and its process."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import psutil

from config.errors import SilklineError
from silkline.node import accounts, detach, disk, health, options, relocation
from silkline.node.install import Installation
from silkline.node.processes import Marker, Server

# Below the ports that systems give to outgoing connections.
PORTS = range(20000, 30000)
PORT_ATTEMPTS = 3
PORT_RELEASE_SECONDS = 5
# OpenSearch expands ${...} with no way to escape it, and Java cannot name bytes that are not UTF-8.
UNREADABLE_IN_PATHS = re.compile(r"\$\{|[\udc80-\udcff]")


class NamespaceForbidden(Exception):
    """This machine does not let root make a private mount."""


def start(
    installation: Installation, home: Path, say: Callable[[str], None], is_cancelled: Callable[[], bool]
) -> Server:
    _prepare_folder(home, say)
    disk.check_room(home)
    say("Starting the local engine")
    for _ in range(PORT_ATTEMPTS):
        try:
            server = _spawn(installation, home)
        except NamespaceForbidden:
            relocation.relocate(home, say)
            _prepare_folder(home, say)
            server = _spawn(installation, home)
        if server and _becomes_ready(server, home, say, is_cancelled):
            return server
        disk.check_room(home)
        cause = health.explain_exit(home)
        # Another program can take the port in the seconds before the server binds it.
        if "BindException" not in cause:
            break
    raise SilklineError(f"The local engine did not start: {cause}")


def free_port(home: Path) -> int:
    """The same port for a folder each time, or the next one that is free."""
    first = zlib.crc32(os.fsencode(home))
    # A killed node holds its port for a moment after it looks dead, and running crawls need the same one.
    deadline = time.monotonic() + PORT_RELEASE_SECONDS
    while not _is_free(PORTS[first % len(PORTS)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for step in range(len(PORTS)):
        if _is_free(port := PORTS[(first + step) % len(PORTS)]):
            return port
    raise SilklineError("The local engine found no free port on 127.0.0.1")


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


def _prepare_folder(home: Path, say: Callable[[str], None]) -> None:
    engine = home / "engine"
    if _may_use_root(engine):
        relocation.separate_from_original(home, say)
    engine.mkdir(mode=0o700, exist_ok=True)
    if _may_use_root(engine):
        accounts.for_server(home).take_over(engine.resolve())


def _may_use_root(engine: Path) -> bool:
    # A link that another user made must not decide what root mounts or gives away.
    return accounts.is_root() and not (engine.is_symlink() and engine.lstat().st_uid != 0)


def _needs_mount(home: Path, account: accounts.Account) -> bool:
    engine = (home / "engine").resolve()
    is_readable_name = not UNREADABLE_IN_PATHS.search(str(engine))
    if _may_use_root(home / "engine"):
        return not (is_readable_name and account.can_enter(engine))
    if not is_readable_name:
        raise SilklineError(f"The local engine needs a path in UTF-8 and without '${{', unlike {str(engine)!r}")
    return False


def _spawn(installation: Installation, home: Path) -> Server | None:
    engine = (home / "engine").resolve()
    account = accounts.for_server(home)
    marker = Marker.new(home, free_port(home))
    plan = detach.Plan(
        folder=str(engine),
        mount_point=str(installation.mount_point) if _needs_mount(home, account) else None,
        uid=account.uid,
        gid=account.gid,
        files=options.CONFIG_FILES,
        command=options.java_command(installation, marker),
        environment=options.environment(),
    )
    result = subprocess.run(
        [sys.executable, "-I", "-S", detach.__file__],
        input=json.dumps(plan),
        capture_output=True,
        text=True,
        start_new_session=True,
        cwd="/",
    )
    if result.returncode == detach.NAMESPACE_FORBIDDEN:
        raise NamespaceForbidden
    if result.returncode != 0:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise SilklineError(f"Cannot start the local engine in {engine}: {cause}")
    try:
        return Server(psutil.Process(int(result.stdout)), marker)
    except psutil.NoSuchProcess:
        return None


def _becomes_ready(server: Server, home: Path, say: Callable[[str], None], is_cancelled: Callable[[], bool]) -> bool:
    try:
        return health.wait_until_ready(server, home, say, is_cancelled)
    except BaseException:
        # After Ctrl-C or a timeout, nobody would be told that a server was left running.
        server.stop()
        raise
