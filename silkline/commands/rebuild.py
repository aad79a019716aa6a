def rebuild() -> None:
    """Extract and index every page again from its stored copy, while search goes on."""
    from config.logs import say
    from indexing.jobs import rebuild as job
    from indexing.jobs.enrichment.job import enrich_if_due
    from silkline.wiring import open_store

    store = open_store(patient=True)
    print(f"Rebuilt {job.rebuild(store, say):,} pages.", flush=True)
    enrich_if_due(store, say)
