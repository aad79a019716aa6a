"""A script that drops root, furnishes the engine's folder and leaves the server running on its own.

It is a process apart because namespaces and user ids cannot be changed safely in a threaded caller.
It needs only the standard library, reads a `Plan` on standard input and prints the server's pid.
"""

import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

NAMESPACE_FORBIDDEN = 77
OPEN_FILES = 65536

CLONE_NEWNS = 0x20000
MS_BIND = 0x1000
MS_REC = 0x4000
MS_SLAVE = 0x80000


class Plan(TypedDict):
    folder: str
    mount_point: str | None
    uid: int
    gid: int
    files: dict[str, str]
    command: list[str]
    environment: dict[str, str]


def main() -> None:
    plan: Plan = json.load(sys.stdin)
    if plan["mount_point"] and not _mount_privately(plan["folder"], plan["mount_point"]):
        sys.exit(NAMESPACE_FORBIDDEN)
    _allow_many_open_files()
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(plan["gid"])
        os.setuid(plan["uid"])
    os.umask(0o077)
    os.chdir(plan["mount_point"] or plan["folder"])
    _furnish(plan["files"])
    with Path("logs/console.log").open("wb") as console:
        server = subprocess.Popen(
            plan["command"],
            env=plan["environment"],
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
            start_new_session=True,
        )
    print(server.pid)


def _mount_privately(folder: str, mount_point: str) -> bool:
    """Show the folder at a path that the server can reach, to this process and its children alone."""
    libc = ctypes.CDLL(None)
    return bool(
        sys.platform == "linux"
        and libc.unshare(CLONE_NEWNS) == 0
        and libc.mount(None, b"/", None, ctypes.c_ulong(MS_REC | MS_SLAVE), None) == 0
        and libc.mount(os.fsencode(folder), os.fsencode(mount_point), None, ctypes.c_ulong(MS_REC | MS_BIND), None) == 0
    )


def _allow_many_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _furnish(files: dict[str, str]) -> None:
    # Neither holds anything worth keeping, and a killed server can leave half a keystore behind.
    for name in ("config", "tmp"):
        shutil.rmtree(name, ignore_errors=True)
    for name in ("config", "data", "logs", "tmp"):
        Path(name).mkdir(exist_ok=True)
    for name, text in files.items():
        Path("config", name).write_text(text)


if __name__ == "__main__":
    main()
