"""One web process, of those that gunicorn starts and watches."""

import asyncio
import os
import resource
from concurrent.futures import ThreadPoolExecutor

from gunicorn.workers.gasgi import ASGIWorker

from silkline.serving.clients import SILENCE_SECONDS, Clients
from silkline.serving.connection import Connection

THREADS = 8
MAX_CONNECTIONS = 4096
SPARE_FILES = 512  # for the app, and for connections that are accepted and not yet counted
TICK_SECONDS = 0.25
STOP_SECONDS = 2.0


class Worker(ASGIWorker):  # type: ignore[misc]
    def run(self) -> None:
        threads = ThreadPoolExecutor(THREADS)
        self.loop.run_until_complete(self._listen(Clients(_connection_limit()), threads))
        threads.shutdown(wait=False, cancel_futures=True)

    async def _listen(self, clients: Clients, threads: ThreadPoolExecutor) -> None:
        (listener,) = self.sockets
        server = await self.loop.create_server(
            lambda: Connection(self, clients, threads), sock=listener.sock, backlog=self.cfg.backlog
        )
        while self.alive and self.ppid == os.getppid():
            self.notify()
            clients.drop_silent(since=self.loop.time() - SILENCE_SECONDS)
            await asyncio.sleep(TICK_SECONDS)
        server.close()
        await self._finish(clients)

    async def _finish(self, clients: Clients) -> None:
        """Answer the requests in hand, and wait for no client that is silent."""
        deadline = self.loop.time() + STOP_SECONDS
        while len(clients) and self.loop.time() < deadline:
            clients.drop_silent(since=self.loop.time() - TICK_SECONDS)
            await asyncio.sleep(TICK_SECONDS / 5)
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _connection_limit() -> int:
    """Raise the limit on open files as far as is needed and allowed, and return the connections that fit."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_CONNECTIONS + SPARE_FILES
    files = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
    if allowed != resource.RLIM_INFINITY and allowed < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))
    return max(files - SPARE_FILES, files // 4)
