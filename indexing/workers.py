"""Worker processes for parsing, which a hostile or broken file can cost but cannot hang.

The standard library's pools cannot kill one task, and their workers outlive a parent that is killed.
"""

import asyncio
import gc
import os
import pickle
import resource
import signal
import struct
import sys
from asyncio.subprocess import Process
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

TIME_LIMIT = 60.0
MEMORY_LIMIT = 2 * 1024**3
BATCH = 8
_LENGTH = struct.Struct("!Q")
T = TypeVar("T")


class WorkerFailed(Exception):
    """The message completes "The file ..."."""


class _Task(NamedTuple):
    call: tuple[Callable[..., Any], tuple[Any, ...]]
    answer: asyncio.Future[Any]


class Workers:
    def __init__(self, count: int = 0, seconds: float = TIME_LIMIT, memory: int = MEMORY_LIMIT) -> None:
        self._count, self._seconds, self._memory = count or min(os.cpu_count() or 1, 8), seconds, memory
        self._waiting: deque[_Task] = deque()
        self._idle: list[Process] = []
        self._feeders: set[asyncio.Task[None]] = set()

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Task((function, arguments), answer))
        self._feeders = {feeder for feeder in self._feeders if not feeder.done()}
        if len(self._feeders) < self._count:  # a second process starts only when there is work for two
            self._feeders.add(asyncio.create_task(self._feed()))
        return await answer

    async def close(self) -> None:
        """A later task starts new processes."""
        feeders, idle = self._feeders, self._idle
        self._feeders, self._idle = set(), []
        for task in (*feeders, *(task.answer for task in self._waiting)):
            task.cancel()
        await asyncio.gather(*feeders, *map(_kill, idle), return_exceptions=True)

    async def _feed(self) -> None:
        """Hand one process several tasks at a time, so that it does not wait on a busy crawler after each."""
        while self._waiting:
            size = min(BATCH, 1 + len(self._waiting) // (2 * self._count))
            batch, process = deque(self._waiting.popleft() for _ in range(size)), None
            try:
                self._idle = [each for each in self._idle if each.returncode is None]
                process = self._idle.pop() if self._idle else await self._start()
                await self._ask(process, batch)
                self._idle.append(process)
            except BaseException as error:
                # Tasks are done in order, so the first without an answer is the one to blame.
                _settle(batch.popleft(), error)
                self._waiting.extendleft(reversed(batch))
                await _kill(process)
                if not isinstance(error, Exception):
                    raise

    async def _start(self) -> Process:
        pipe = asyncio.subprocess.PIPE
        source = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120
        paths = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), source)))
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": paths}
        command = (sys.executable, "-P", "-Wignore", "-m", __name__, str(self._memory), str(self._seconds))
        # In a session of its own, Ctrl-C reaches only the crawl, which then finishes the pages in hand.
        return await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, env=environment, limit=1 << 20, start_new_session=True
        )

    async def _ask(self, process: Process, batch: deque[_Task]) -> None:
        """Tasks leave the batch as they are answered."""
        assert process.stdin and process.stdout
        try:
            process.stdin.write(_framed([task.call for task in batch]))
            while batch:
                (length,) = _LENGTH.unpack(await process.stdout.readexactly(_LENGTH.size))
                succeeded, result = pickle.loads(await process.stdout.readexactly(length))
                _settle(batch.popleft(), result if succeeded else WorkerFailed(result))
        except (asyncio.IncompleteReadError, ConnectionError):
            if await process.wait() == -signal.SIGALRM:
                raise WorkerFailed(f"took more than {self._seconds:g} seconds to read") from None
            raise WorkerFailed("stopped its parser") from None


def _settle(task: _Task, outcome: object) -> None:
    if task.answer.done():  # its caller was cancelled
        return
    if isinstance(outcome, BaseException):
        task.answer.set_exception(outcome)
    else:
        task.answer.set_result(outcome)


def _framed(message: object) -> bytes:
    pickled = pickle.dumps(message)
    return _LENGTH.pack(len(pickled)) + pickled


async def _kill(process: Process | None) -> None:
    if process is not None:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _serve(memory: int, seconds: float) -> None:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    gc.set_threshold(100_000)  # a page makes many objects and hardly any cycles
    tasks, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not corrupt the answers
    while header := tasks.read(_LENGTH.size):
        for function, arguments in pickle.loads(tasks.read(_LENGTH.unpack(header)[0])):
            signal.setitimer(signal.ITIMER_REAL, seconds)  # unhandled, so it ends even a loop in C
            try:
                answer = _framed((True, function(*arguments)))
            except MemoryError:
                answer = _framed((False, f"needs more than {memory >> 20} MB of memory to read"))
            except Exception as error:
                answer = _framed((False, f"could not be parsed ({type(error).__name__}: {str(error)[:200]})"))
            signal.setitimer(signal.ITIMER_REAL, 0)
            answers.write(answer)
            answers.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # the parent is gone
        _serve(int(sys.argv[1]), float(sys.argv[2]))
    os._exit(0)
