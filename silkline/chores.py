"""What a supervisor asks of the engine. It has a thread of its own, so that a slow answer holds up no restart."""

import threading
import time
from contextlib import suppress

from config.errors import SilklineError
from config.logs import say
from config.settings import load_settings
from config.watching import SettingsWatcher
from indexing.jobs.enrichment.queue import enrichment_is_due
from indexing.jobs.ranking.job import ranking_is_due
from indexing.jobs.upkeep import tidy
from indexing.store.connection import EngineError
from indexing.store.store import Store
from silkline.engine import Engine

LOOK_SECONDS = 1.0
TIDY_SECONDS = 3600.0


class Chores(threading.Thread):
    def __init__(self, engine: Engine) -> None:
        super().__init__(daemon=True)
        self.ranking_is_due = self.enrichment_is_due = False
        self.engine_answers = True
        self._watcher = SettingsWatcher()
        self.done = threading.Event()
        self._engine, self._next_tidy, self._complaint = engine, 0.0, ""

    def run(self) -> None:
        while not self.done.wait(LOOK_SECONDS):
            if self._engine.is_down or self._engine.is_full:
                self.ranking_is_due = self.enrichment_is_due = False
                self.engine_answers = True
                continue
            try:
                self._look(self._engine.store)
            except Exception as error:
                self._complain(error)

    def _look(self, store: Store) -> None:
        with suppress(SilklineError):  # after a typo, the earlier settings stay in force
            if self._watcher.has_changed(store.settings):
                saved = load_settings()
                store.settings = store.settings.model_copy(update={"web": saved.web, "meaning": saved.meaning})
        self.ranking_is_due = ranking_is_due(store, time.time())
        self.enrichment_is_due = enrichment_is_due(store, time.time())
        if not self.engine_answers:
            say("The search engine answers again.")
        self.engine_answers, self._complaint = True, ""
        if time.monotonic() >= self._next_tidy:
            self._next_tidy = time.monotonic() + TIDY_SECONDS
            tidy(store, time.time())

    def _complain(self, error: Exception) -> None:
        self.ranking_is_due = self.enrichment_is_due = False
        # A dying node drops its connections a moment before it is seen to be dead.
        if self.done.wait(LOOK_SECONDS) or self._engine.is_down or self._engine.is_full:
            return
        self.engine_answers = not (isinstance(error, EngineError) and error.status == 0)
        line = str(error) if isinstance(error, SilklineError) else f"Upkeep met a fault in Silkline itself: {error!r}"
        if line != self._complaint:
            self._complaint = line
            say(line)
