from typing import Annotated

import typer

NICENESS = 10


def rank(scheduled: Annotated[bool, typer.Option("--scheduled", hidden=True)] = False) -> None:
    """Compute PageRank, link text and near-duplicates again, without crawling."""
    from indexing.jobs.ranking import job
    from silkline.wiring import open_store, open_store_for_job

    if scheduled:
        job.rank_if_due(open_store_for_job(NICENESS))
    elif ranked := job.rank(open_store(patient=True)):
        print(f"Ranked {ranked.pages:,} pages; {ranked.rewritten:,} changed.")
