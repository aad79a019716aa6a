"""Keeps the web server, the crawl and the local engine running, and starts ranking and enrichment when they are due."""

import signal
import time
from collections.abc import Sequence

from config.errors import SilklineError
from config.logs import say
from config.settings import Settings, load_settings
from indexing.store.store import Store
from silkline.children import STOP_SECONDS, Child, Job, stop_all
from silkline.chores import Chores
from silkline.engine import Engine

TICK_SECONDS = 0.2
RECHECK_SECONDS = 1.0
_CRAWL = ("scrapy", "crawl", "recrawl", "-s", "SILKLINE_SCHEDULED=1", "-s", "SILKLINE_SUMMARY_TO_STDOUT=1")


def crawl_child(options: Sequence[str], named: Sequence[str] = ()) -> Child:
    # Named at every restart, a site that has since been removed would come back.
    return Child("The crawl", (*_CRAWL, *options), at_first=("-a", f"url={' '.join(named)}") if named else ())


class Supervisor:
    def __init__(self, store: Store, settings: Settings, crawl: Child, server: Child | None = None) -> None:
        self._is_stopping = False
        self._engine = Engine(store, settings, lambda: self._is_stopping)
        self._chores = Chores(self._engine)
        self._server, self._crawl = server, crawl
        self._ranking = Job("Ranking", ("silkline", "rank", "--scheduled"))
        self._enrichment = Job("Enrichment", ("silkline", "enrich", "--scheduled"))
        self._children = [child for child in (server, crawl, self._ranking, self._enrichment) if child]

    def run(self) -> None:
        """Until SIGINT, SIGTERM or SIGHUP."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._stop)
        self._chores.start()
        try:
            while not self._is_stopping:
                self._tend()
                time.sleep(TICK_SECONDS)
        finally:
            self._chores.done.set()
            say("Stopping.")
            # With no engine, they could only wait for one.
            stop_all(self._children, 0 if self._engine.is_down else STOP_SECONDS)

    def _stop(self, *_: object) -> None:
        self._is_stopping = True

    def _tend(self) -> None:
        for child in self._children:
            child.notice_exit()
        store = self._engine.store
        self._engine.keep_running()
        if self._engine.store is not store:  # the engine is at another URL, which a child finds only as it starts
            stop_all(self._children, 0)
        for child in self._children:
            if child.may_start() and self._is_wanted(child):
                self._start(child)

    def _is_wanted(self, child: Child) -> bool:
        if self._is_stopping or self._engine.is_down or not self._chores.engine_answers:
            return False
        if child is self._server:
            return True
        is_due = self._chores.ranking_is_due if child is self._ranking else self._chores.enrichment_is_due
        return not self._engine.is_full and (child is self._crawl or is_due)

    def _start(self, child: Child) -> None:
        try:
            self._engine.check_named_by(load_settings())
            child.check()
            child.start()
        except (SilklineError, OSError) as error:
            child.restarts.say_once(f"{child.name} cannot start. {error}")
            child.restarts.postpone(time.monotonic() + RECHECK_SECONDS)
