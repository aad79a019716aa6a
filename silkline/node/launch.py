"""Starting a server: its folder, its port and its process."""

import json
import os
import socket
import subprocess
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import psutil

from config.errors import SilklineError
from silkline.node import accounts, detach, health, options, relocation
from silkline.node.install import Installation
from silkline.node.processes import Marker, Server

# Below the ports that systems give to outgoing connections.
PORTS = range(20000, 30000)
PORT_ATTEMPTS = 3


class NamespaceForbidden(Exception):
    """This machine does not let root make a private mount."""


def start(installation: Installation, home: Path, say: Callable[[str], None]) -> Server:
    say("Starting the local engine")
    _prepare_folder(home, say)
    for _ in range(PORT_ATTEMPTS):
        try:
            server = _spawn(installation, home)
        except NamespaceForbidden:
            relocation.relocate(home, say)
            _prepare_folder(home, say)
            server = _spawn(installation, home)
        if server and _becomes_ready(server, home, say):
            return server
        cause = health.explain_exit(home)
        # Another program can take the port in the seconds before the server binds it.
        if "BindException" not in cause:
            break
    raise SilklineError(f"The local engine did not start: {cause}")


def free_port(home: Path) -> int:
    """The same port for a folder each time, or the next one that is free."""
    first = zlib.crc32(os.fsencode(home))
    for step in range(len(PORTS)):
        port = PORTS[(first + step) % len(PORTS)]
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise SilklineError("The local engine found no free port on 127.0.0.1")


def _prepare_folder(home: Path, say: Callable[[str], None]) -> None:
    engine = home / "engine"
    if not accounts.is_root():
        engine.mkdir(mode=0o700, exist_ok=True)
        return
    # A link that another user made must not decide what root gives away.
    follow_link = home.stat().st_uid == 0 or relocation.is_relocated(home)
    relocation.separate_from_original(home, say)
    engine.mkdir(mode=0o700, exist_ok=True)
    if follow_link or not engine.is_symlink():
        accounts.for_server(home).take_over(engine.resolve() if follow_link else engine)


def _spawn(installation: Installation, home: Path) -> Server | None:
    engine = (home / "engine").resolve()
    account = accounts.for_server(home)
    needs_mount = accounts.is_root() and not account.can_enter(engine)
    marker = Marker.new(home, free_port(home))
    plan = detach.Plan(
        folder=str(engine),
        mount_point=str(installation.mount_point) if needs_mount else None,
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


def _becomes_ready(server: Server, home: Path, say: Callable[[str], None]) -> bool:
    try:
        return health.wait_until_ready(server, home, say)
    except BaseException:
        # After Ctrl-C or a timeout, nobody would be told that a server was left running.
        server.stop()
        raise
