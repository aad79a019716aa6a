from typing import Annotated

import typer

from config.errors import SilklineError
from config.logs import say

NICENESS = 19


def enrich(scheduled: Annotated[bool, typer.Option("--scheduled", hidden=True)] = False) -> None:
    """Make the pages searchable by meaning, where a crawl has left that undone."""
    from indexing.jobs.enrichment import job
    from indexing.jobs.enrichment.queue import standing
    from silkline.wiring import open_store, open_store_for_job

    if scheduled:
        job.enrich_if_due(open_store_for_job(NICENESS), say, threads=max(1, job.CORES // 2))
        return
    store = open_store(patient=True)
    if not store.settings.meaning.is_on:
        raise SilklineError('Search by meaning is off: the model is set to "none".')
    print(f"Embedded {job.enrich(store, say):,} passages. {standing(store).line}")
