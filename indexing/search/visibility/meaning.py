"""A process's model and matrix. They are loaded and renewed in the background, while searches go on."""

import threading
import time
from dataclasses import dataclass

from config.errors import SilklineError
from config.logs import say
from config.meaning import MeaningSettings
from indexing.meaning.model import Model, load_model, model_key
from indexing.records.vectors import Totals
from indexing.search.visibility.matrix import Matrix
from indexing.search.visibility.matrix_files import current_matrix
from indexing.store.connection import EngineError
from indexing.store.store import Store

FIRST_WAIT_SECONDS = 10.0  # that a search waits while there is nothing to go by
PAUSE_FACTOR = 10  # renewing takes at most about a tenth of the time
RETRY_SECONDS = 300.0


@dataclass(frozen=True)
class Meaning:
    settings: MeaningSettings
    totals: Totals
    model: Model
    matrix: Matrix | None  # None past the size that is scanned


class MeaningLoader:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._loaded: Meaning | None = None
        self._loading: threading.Thread | None = None
        self._started = self._next_start = 0.0
        self._complaint = ""

    def current(self, totals: Totals) -> Meaning | None:
        settings = self._store.settings.meaning
        if not totals.passages:
            return None
        with self._lock:
            is_stale = not self._loaded or (self._loaded.settings, self._loaded.totals) != (settings, totals)
            is_idle = self._loading is None or not self._loading.is_alive()
            if is_stale and is_idle and time.monotonic() >= self._next_start:
                self._started = time.monotonic()
                self._loading = threading.Thread(target=self._load, args=(settings, totals), daemon=True)
                self._loading.start()
        if self._loaded is None and self._loading and not self._complaint:
            self._loading.join(max(0, self._started + FIRST_WAIT_SECONDS - time.monotonic()))
        loaded = self._loaded
        return loaded if loaded and loaded.settings == settings else None

    def is_behind(self, checksum: int) -> bool:
        """Whether pages have changed or gone since the loaded vectors were made."""
        return self._loaded is not None and self._loaded.totals.checksum != checksum

    def _load(self, settings: MeaningSettings, totals: Totals) -> None:
        try:
            model = load_model(settings)
            started, is_scanned = time.monotonic(), totals.passages <= settings.max_scanned
            matrix = current_matrix(self._store, model_key(settings), totals) if is_scanned else None
            self._loaded, self._complaint = Meaning(settings, totals, model, matrix), ""
            self._next_start = time.monotonic() + PAUSE_FACTOR * (time.monotonic() - started)
        except EngineError:
            pass  # the search that asked meets it too, and says so
        except (SilklineError, OSError) as error:
            self._next_start = time.monotonic() + RETRY_SECONDS
            if not self._complaint:
                say(str(error) if isinstance(error, SilklineError) else f"The vectors cannot be kept on disk: {error}")
            self._complaint = str(error)
