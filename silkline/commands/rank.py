def rank() -> None:
    """Compute PageRank, link text and near-duplicates again, without crawling."""
    from indexing.jobs.ranking import job
    from silkline.wiring import open_store

    if ranked := job.rank(open_store(patient=True)):
        print(f"Ranked {ranked.pages:,} pages; {ranked.rewritten:,} changed.")
