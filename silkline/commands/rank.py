import os
import signal
from typing import Annotated

import typer

NICENESS = 10


def rank(scheduled: Annotated[bool, typer.Option("--scheduled", hidden=True)] = False) -> None:
    """Compute PageRank, link text and near-duplicates again, without crawling."""
    if scheduled:
        _rank_for_worker()
        return
    from indexing.jobs.ranking import job
    from silkline.wiring import open_store

    if ranked := job.rank(open_store(patient=True)):
        print(f"Ranked {ranked.pages:,} pages; {ranked.rewritten:,} changed.")


def _rank_for_worker() -> None:
    os.nice(NICENESS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it gives up its lease
    from indexing.jobs.ranking.job import rank_if_due
    from silkline.wiring import open_store, stop_with_parent

    stop_with_parent()
    rank_if_due(open_store(patient=True))
