"""Keeps the index fresh: starts a pass whenever something is due."""

import subprocess
import time
from collections.abc import Sequence

from config.errors import SilklineError
from config.logs import say
from indexing.jobs.upkeep import tidy, work_is_due
from silkline.children import Children
from silkline.wiring import open_store

LOOK_SECONDS = 5.0
TIDY_SECONDS = 3600.0
AFTER_FAILURE_SECONDS = 60.0
_CRAWL = ("scrapy", "crawl", "-s", "SILKLINE_SUMMARY_TO_STDOUT=1")


def keep_fresh(
    children: Children,
    options: Sequence[str],
    first_pass: Sequence[str] = (),
    server: "subprocess.Popen[bytes] | None" = None,
) -> None:
    crawl = children.start(*_CRAWL, *first_pass, *options) if first_pass else None
    next_look = next_tidy = 0.0
    complaint = ""
    while not children.stopping.wait(0.2):
        if server and server.poll() is not None:
            raise SilklineError("The web server stopped")
        if crawl and crawl.poll() is not None:
            next_look = time.monotonic() + (AFTER_FAILURE_SECONDS if crawl.returncode else LOOK_SECONDS)
            crawl = None
        if crawl or time.monotonic() < next_look:
            continue
        next_look = time.monotonic() + LOOK_SECONDS
        try:
            store = open_store()  # this reads the settings again, and restarts a local node that has died
            with store.client:
                if time.monotonic() > next_tidy:
                    tidy(store, time.time())
                    next_tidy = time.monotonic() + TIDY_SECONDS
                if work_is_due(store, time.time()):
                    crawl = children.start(*_CRAWL, "recrawl", "-s", "SILKLINE_SCHEDULED=1", *options)
            complaint = ""
        except SilklineError as error:
            if str(error) != complaint:
                say(complaint := str(error))
