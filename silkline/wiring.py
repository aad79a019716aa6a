"""From the settings to an open store, starting the local node where no cluster is named."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from config.logs import say, use_json_logs
from config.settings import Settings, load_settings
from indexing.store.schema import FORMAT
from indexing.store.store import Store
from silkline import node

PARENT_VARIABLE = "SILKLINE_PARENT_PID"


def with_engine(settings: Settings) -> Settings:
    if settings.log_format == "json":
        use_json_logs()
    if settings.elasticsearch.url:
        return settings
    running, started = node.ensure(settings.home, say)
    if started:
        say(f"The search engine is running at {running.url}. Stop it with: silkline engine stop")
    return settings.on_local_node(running.url)


def open_store(patient: bool = False) -> Store:
    return opened(with_engine(load_settings()), patient)


def opened(settings: Settings, patient: bool = False) -> Store:
    """In the present format, and with the file's access rules stored, whichever command it is for."""
    store = Store(settings).open(patient)
    if store.format < FORMAT:
        from indexing.jobs.migration.job import migrate

        migrate(store, say)
    if settings.file.exists():
        from indexing.jobs.sites.adding import sync_sites

        sync_sites(store)
    return store


@contextmanager
def borrowed_store() -> Iterator[Store]:
    """A store whose local node is stopped afterwards, unless it was already running."""
    settings = load_settings()
    is_ours = not settings.elasticsearch.url and node.find(settings.home) is None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if is_ours:
            _, is_ours = node.ensure(settings.home, say)
        yield opened(with_engine(settings))
    finally:
        if is_ours and node.stop(settings.home):
            say("The search engine has stopped.")


@cache
def opening_for_crawl() -> Future[Store]:
    """`silkline crawl` asks early, so that the engine makes its indices while Scrapy is imported."""
    return ThreadPoolExecutor(1).submit(open_store, patient=True)


def open_store_for_crawl() -> Store:
    stop_with_parent()
    return opening_for_crawl().result()


def open_store_for_job(niceness: int) -> Store:
    """For a job that a supervisor starts."""
    os.nice(niceness)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it gives up its leases
    stop_with_parent()
    return open_store(patient=True)


def stop_with_parent() -> None:
    """A child of `silkline up` must not keep its port or its leases after the parent is killed."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := os.environ.pop(PARENT_VARIABLE, None):
        threading.Thread(target=watch, args=(int(parent),), daemon=True).start()
