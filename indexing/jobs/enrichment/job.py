"""Working through the queue: first the opening of every page, and then the rest. Workers share it by leases."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice

from indexing.jobs.enrichment.embedding import embed_pages
from indexing.jobs.enrichment.queue import TROUBLE, enrichment_is_due, standing, waiting
from indexing.meaning.model import Model, ModelUnavailable, load_model, model_key
from indexing.records.vectors import ModelTrouble
from indexing.store.connection import EngineError
from indexing.store.store import ENRICHING, Store

OPENING_PASSAGES = 2
PAGES_AT_ONCE = 24
REPORT_SECONDS = 5.0
WAIT_SECONDS = 0.5  # for pages that another worker holds
CORES = min(os.cpu_count() or 1, 16)

Say = Callable[[str], None]


def enrich(store: Store, say: Say, threads: int = CORES, is_stopping: Callable[[], bool] = lambda: False) -> int:
    """Until no page waits. Return how many passages this call embedded."""
    embedded = 0
    while not is_stopping():
        queue = waiting(store)
        store.vectors.remove(queue.orphans)
        if not queue.unfinished:
            break
        model = _model(store)
        most = OPENING_PASSAGES if queue.unbegun else None
        this_round = _Round(store, model, queue.unbegun or queue.unfinished, most, is_stopping)
        this_round.run(say, threads)
        embedded += this_round.embedded
        if not this_round.taken:
            time.sleep(WAIT_SECONDS)
    store.vectors.refresh()
    return embedded


def enrich_if_due(
    store: Store, say: Say, threads: int = CORES, is_stopping: Callable[[], bool] = lambda: False
) -> None:
    """As the end of other work, which has not failed if the model cannot be had."""
    store.pages.refresh()
    if not enrichment_is_due(store, time.time()):
        return
    said = standing(store).trouble
    try:
        if enrich(store, say, threads, is_stopping):
            say(standing(store).line)
    except ModelUnavailable as error:
        if not said:
            say(str(error))


def _model(store: Store) -> Model:
    settings = store.settings.meaning
    try:
        model = load_model(settings)
    except ModelUnavailable as error:
        store.model_troubles.put(TROUBLE, ModelTrouble(model_key(settings), str(error), time.time()))
        raise
    store.model_troubles.change(TROUBLE, lambda _: None)
    return model


class _Round:
    def __init__(
        self, store: Store, model: Model, urls: list[str], most: int | None, is_stopping: Callable[[], bool]
    ) -> None:
        self._store, self._model, self._most = store, model, most
        self._total, self._remaining = len(urls), iter(urls)
        self._has_ended, self._lock = threading.Event(), threading.Lock()
        self._is_stopping: Callable[[], bool] = lambda: self._has_ended.is_set() or is_stopping()
        self._passed = self.taken = self.embedded = 0

    def run(self, say: Say, threads: int) -> None:
        stage = "the openings" if self._most else "the rest"
        with ThreadPoolExecutor(threads) as pool:
            workers = [pool.submit(self._work) for _ in range(threads)]
            try:
                while True:
                    ended, working = wait(workers, REPORT_SECONDS, FIRST_EXCEPTION)
                    for worker in ended:
                        worker.result()
                    if not working:
                        break
                    say(f"Reading for meaning, {stage}: {self._passed:,} of {self._total:,} pages")
            finally:
                self._has_ended.set()

    def _work(self) -> None:
        leases = self._store.leases()
        for batch in self._batches():
            won = leases.take(ENRICHING + url for url in batch)
            urls = [url for url in batch if ENRICHING + url in won]
            try:
                embedded = embed_pages(self._store, self._model, urls, self._most, self._is_stopping)
            finally:
                with suppress(EngineError):  # they run out by themselves
                    leases.release()
            with self._lock:
                self._passed += len(batch)
                self.taken += len(urls)
                self.embedded += embedded

    def _batches(self) -> Iterator[list[str]]:
        while not self._is_stopping():
            with self._lock:
                batch = list(islice(self._remaining, PAGES_AT_ONCE))
            if not batch:
                return
            yield batch
