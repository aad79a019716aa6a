def rebuild() -> None:
    """Extract and index every page again from its stored copy, while search goes on."""
    from config.logs import say
    from indexing.jobs import rebuild as job
    from silkline.wiring import open_store

    print(f"Rebuilt {job.rebuild(open_store(patient=True), say):,} pages.")
