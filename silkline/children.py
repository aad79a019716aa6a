"""The child processes of `silkline up` and `silkline worker`."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from indexing.jobs.ranking.schedule import PAUSE_FACTOR
from silkline.node.processes import is_alive
from silkline.restarts import Restarts
from silkline.wiring import PARENT_VARIABLE

STOP_SECONDS = 20
KILL_SECONDS = 5
LONGEST_JOB_PAUSE = 3600.0


class Child:
    """A Python module, run in a process group of its own and started again whenever it ends.

    `check` raises a `SilklineError` if a start would fail. `at_first` are arguments for its first start alone.
    """

    def __init__(
        self, name: str, command: Sequence[str], at_first: Sequence[str] = (), check: Callable[[], None] = lambda: None
    ) -> None:
        self.name, self.check, self.restarts = name, check, Restarts()
        self._command, self._at_first = command, at_first
        self._process: subprocess.Popen[bytes] | None = None
        self._started = 0.0

    def may_start(self) -> bool:
        return self._process is None and time.monotonic() >= self.restarts.next_at

    def start(self) -> None:
        environment = os.environ | {
            "SCRAPY_SETTINGS_MODULE": "crawler.settings",
            PARENT_VARIABLE: str(os.getpid()),
        }
        # -P keeps a config.py in the current folder from shadowing ours.
        command = [sys.executable, "-P", "-m", *self._command, *self._at_first]
        self._process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True)
        self._started, self._at_first = time.monotonic(), ()

    def notice_exit(self) -> None:
        if self._process and (status := self._process.poll()) is not None:
            self.kill()
            self._exited(status, time.monotonic())

    def _exited(self, status: int, now: float) -> None:
        self.restarts.died(self._started, now)
        self.restarts.say_once(f"{self.name} {_ending(status)}. Starting it again.")

    def terminate(self) -> None:
        if self._process:
            self._process.terminate()

    def wait(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))

    def kill(self) -> None:
        """End its whole group: gunicorn's workers outlive their master, and hold the port."""
        if self._process is None:
            return
        process, self._process = self._process, None
        with suppress(ProcessLookupError, PermissionError):  # macOS says the second of a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        _outwait_group(process.pid)


class Job(Child):
    """A child that ends when its work is done."""

    def __init__(self, name: str, command: Sequence[str]) -> None:
        super().__init__(name, command)
        self.restarts = Restarts(LONGEST_JOB_PAUSE)

    def _exited(self, status: int, now: float) -> None:
        if status == 0:
            self.restarts.reset()
        else:
            self.restarts.failed(now)
            # A run that fails late takes no greater share of the time than one that succeeds.
            self.restarts.postpone(now + PAUSE_FACTOR * (now - self._started))
            self.restarts.say_once(f"{self.name} {_ending(status)}. It will be tried again.")


def stop_all(children: Sequence[Child], seconds: float = STOP_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.terminate()
    for child in children:
        child.wait(deadline)
        child.kill()


def _ending(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"


def _outwait_group(group: int) -> None:
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group:
                members.append(psutil.Process(pid))
    deadline = time.monotonic() + KILL_SECONDS
    while any(map(is_alive, members)) and time.monotonic() < deadline:
        time.sleep(0.02)
    for member in members:
        with suppress(ChildProcessError):  # as a container's first process, we inherit the orphans
            os.waitpid(member.pid, os.WNOHANG)
