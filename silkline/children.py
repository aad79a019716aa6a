"""The child processes of `silkline up` and `silkline worker`."""

import os
import signal
import subprocess
import sys
import threading
from typing import Self

from silkline.wiring import PARENT_VARIABLE

STOP_SECONDS = 20


class Children:
    """Within the block, SIGINT and SIGTERM only set `stopping`. Leaving it stops every child."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())
        return self

    def start(self, module: str, *arguments: str) -> "subprocess.Popen[bytes]":
        environment = os.environ | {
            "SCRAPY_SETTINGS_MODULE": "crawler.settings",
            PARENT_VARIABLE: str(os.getpid()),
        }
        # -P keeps a config.py in the current folder from shadowing ours.
        command = [sys.executable, "-P", "-m", module, *arguments]
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True)
        self._processes = [*(other for other in self._processes if other.poll() is None), process]
        return process

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
