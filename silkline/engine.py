"""The engine as a supervisor keeps it: where it is now, and a local node brought back whenever it dies."""

import time
from collections.abc import Callable

from config.errors import SilklineError
from config.logs import say
from config.settings import Settings
from indexing.store.store import Store
from silkline import node
from silkline.node import disk, health, processes
from silkline.restarts import Restarts


class Engine:
    def __init__(self, store: Store, settings: Settings, is_stopping: Callable[[], bool]) -> None:
        """`settings` are as they were read, so they name no engine where it is the local node."""
        self.store = store  # replaced when the engine moves
        self.is_full = False
        self._settings, self._is_stopping = settings, is_stopping
        self._server = processes.serving(settings.home.resolve()) if self._is_local else None
        self._restarts, self._started = Restarts(), time.monotonic()
        self._ran_out_of_room = False

    @property
    def _is_local(self) -> bool:
        return not self._settings.elasticsearch.url

    @property
    def is_down(self) -> bool:
        """Of a local node alone: only a request can tell of a cluster."""
        server = self._server
        return self._is_local and not (server and server.is_alive())

    def check_named_by(self, settings: Settings) -> None:
        """A new child reads the settings for itself, and must come to the same engine and index as the others."""
        if (settings.elasticsearch.url, settings.index) != (self._settings.elasticsearch.url, self._settings.index):
            raise SilklineError(f"{settings.file} now names another engine or index. Undo that, or restart Silkline.")

    def keep_running(self) -> None:
        if not self._is_local:
            return
        try:
            self._watch_disk()
            if self._server and not self._server.is_alive():
                self._server = None
                self._restarts.died(self._started, time.monotonic())
                self._restarts.say_once("The search engine has died. Starting it again.")
            if self._server is None and not self._ran_out_of_room and time.monotonic() >= self._restarts.next_at:
                self._start()
        except SilklineError as error:
            self._restarts.failed(time.monotonic())
            if not self._is_stopping():
                self._restarts.say_once(str(error))

    def _start(self) -> None:
        home = self._settings.home
        running, _ = node.ensure(home, lambda _: None, self._is_stopping)
        if running.url != self.store.settings.elasticsearch.url:
            self.store = Store(self._settings.on_local_node(running.url))
        self._server, self._started = processes.serving(home.resolve()), time.monotonic()
        self._restarts.say_once(f"The search engine is running again at {running.url}.")

    def _watch_disk(self) -> None:
        home = self._settings.home
        free = disk.free_mb(home)
        is_full = free < (disk.WRITES_RESUME_MB if self.is_full else disk.WRITES_STOP_MB)
        if is_full != self.is_full:
            self.is_full = is_full
            say(disk.full_disk(home) if is_full else "The disk has room again.")
        ran_out, self._ran_out_of_room = self._ran_out_of_room, free < disk.LEAST_MB
        # A server whose writes failed gives up on its indices, and only a new start opens them again.
        if ran_out and not self._ran_out_of_room and self._server and not health.is_ready(self._server):
            server, self._server = self._server, None
            server.stop()
