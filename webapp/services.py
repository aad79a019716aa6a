"""What the requests of one process share. None of it is state that another process would miss."""

import threading
import time
from contextlib import suppress
from functools import cached_property

from flask import Flask, current_app

from config.errors import SilklineError
from config.settings import Settings
from config.watching import SettingsWatcher, reloaded
from indexing.access import accounts
from indexing.jobs.sites.adding import sync_sites
from indexing.records.usage import Search
from indexing.search.features.federation import Federation
from indexing.search.visibility.cache import SearchCache
from indexing.store.store import Store

LOG_FLUSH_SECONDS = 1.0
WATCH_SECONDS = 0.5
MAX_UNLOGGED = 10_000


class Services:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.cache = SearchCache(store)
        self.federation = Federation()
        self._watcher = SettingsWatcher()
        self._unlogged: list[Search] = []
        self._is_stored = True
        self._lock, self._settings_lock = threading.Lock(), threading.Lock()

    @property
    def settings(self) -> Settings:
        return self.store.settings

    @cached_property
    def secret(self) -> str:
        return accounts.secret(self.store)

    def reload_settings(self) -> None:
        """A saved configuration file counts from the next request. The engine and the prefix stay."""
        with self._settings_lock:
            if not self._watcher.has_changed(self.settings):
                return
            self.cache.forget_snapshot()  # another process may have stored a version that this one never saw
            if new := reloaded(self.settings):
                self.store.settings, self._is_stored = new, False
        with suppress(SilklineError):  # a request that needs them tries again, and says so
            self.store_settings()

    def store_settings(self) -> None:
        """Until the engine has the file's access rules this raises, so that nothing is served by older ones."""
        with self._settings_lock:
            if not self._is_stored:
                sync_sites(self.store)
                self._is_stored = True
                self.cache.forget_snapshot()

    def watch_settings(self) -> None:
        """Store a saved file's rules even if no request comes before it is saved again."""

        def watch() -> None:
            while True:
                self.reload_settings()
                time.sleep(WATCH_SECONDS)

        threading.Thread(target=watch, daemon=True).start()

    def log_search(self, search: Search) -> None:
        """Written a moment later, in bulk, so that no search waits for it."""
        with self._lock:
            if len(self._unlogged) < MAX_UNLOGGED and self.settings.web.log_days:
                self._unlogged.append(search)
                if len(self._unlogged) == 1:
                    threading.Thread(target=self._flush, daemon=True).start()

    def _flush(self) -> None:
        time.sleep(LOG_FLUSH_SECONDS)
        with self._lock:
            searches, self._unlogged = self._unlogged, []
        with suppress(SilklineError):
            self.store.usage.add_searches(searches)


def services_of(app: Flask) -> Services:
    found: Services = app.extensions["silkline"]
    return found


def services() -> Services:
    return services_of(current_app)
