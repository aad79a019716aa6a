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
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

TIME_LIMIT = 60.0
MEMORY_LIMIT = 2 * 1024**3
_LENGTH = struct.Struct("!Q")
T = TypeVar("T")


class WorkerFailed(Exception):
    """The message completes "The file ..."."""


class Workers:
    def __init__(self, count: int = 0, seconds: float = TIME_LIMIT, memory: int = MEMORY_LIMIT) -> None:
        self._seconds, self._memory = seconds, memory
        # Last in, first out: a second process starts only when there is work for two.
        self._idle: asyncio.LifoQueue[asyncio.subprocess.Process | None] = asyncio.LifoQueue()
        for _ in range(count or min(os.cpu_count() or 1, 8)):
            self._idle.put_nowait(None)

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        process = await self._idle.get()
        try:
            if process is None or process.returncode is not None:
                process = await self._start()
            succeeded, result = await self._ask(process, pickle.dumps((function, arguments)))
        except BaseException:
            await _kill(process)
            raise
        finally:
            self._idle.put_nowait(process)
        if not succeeded:
            raise WorkerFailed(result)
        return result  # type: ignore[no-any-return]

    async def close(self) -> None:
        while not self._idle.empty():
            await _kill(self._idle.get_nowait())

    async def _start(self) -> asyncio.subprocess.Process:
        pipe = asyncio.subprocess.PIPE
        source = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120
        paths = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), source)))
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": paths}
        command = (sys.executable, "-P", "-Wignore", "-m", __name__, str(self._memory), str(self._seconds))
        # In a session of its own, Ctrl-C reaches only the crawl, which then finishes the pages in hand.
        return await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, env=environment, limit=1 << 20, start_new_session=True
        )

    async def _ask(self, process: asyncio.subprocess.Process, task: bytes) -> tuple[bool, Any]:
        assert process.stdin and process.stdout
        try:
            process.stdin.write(_LENGTH.pack(len(task)) + task)
            (length,) = _LENGTH.unpack(await process.stdout.readexactly(_LENGTH.size))
            answer: tuple[bool, Any] = pickle.loads(await process.stdout.readexactly(length))
        except (asyncio.IncompleteReadError, ConnectionError):
            if await process.wait() == -signal.SIGALRM:
                raise WorkerFailed(f"took more than {self._seconds:g} seconds to read") from None
            raise WorkerFailed("stopped its parser") from None
        return answer


async def _kill(process: asyncio.subprocess.Process | None) -> None:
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
        function, arguments = pickle.loads(tasks.read(_LENGTH.unpack(header)[0]))
        signal.setitimer(signal.ITIMER_REAL, seconds)  # unhandled, so it ends even a loop in C
        try:
            answer = pickle.dumps((True, function(*arguments)))
        except MemoryError:
            answer = pickle.dumps((False, f"needs more than {memory >> 20} MB of memory to read"))
        except Exception as error:
            answer = pickle.dumps((False, f"could not be parsed ({type(error).__name__}: {str(error)[:200]})"))
        signal.setitimer(signal.ITIMER_REAL, 0)
        answers.write(_LENGTH.pack(len(answer)) + answer)
        answers.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):  # the parent is gone
        _serve(int(sys.argv[1]), float(sys.argv[2]))
    os._exit(0)
