from silkline.output import AsJson, print_json, print_table


def status(as_json: AsJson = False) -> None:
    """Show what is indexed and what is waiting."""
    from indexing.diagnostics.status import overview
    from silkline.wiring import open_store

    summary = overview(open_store())
    if as_json:
        return print_json(summary.json())
    print(f"{summary.pages:,} pages are searchable{'; a crawl is under way' if summary.crawling else ''}.")
    if summary.meaning:
        print(summary.meaning.line)
    print(f"Engine: {summary.engine} at {summary.engine_url}, prefix {summary.index}")
    if summary.sites:
        print()
        rows = [(site.url, f"{site.pages:,}", f"{site.queued:,}", site.failing, site.held) for site in summary.sites]
        print_table([("SITE", "PAGES", "QUEUED", "FAILING", "HELD"), *rows])
    for line in summary.warnings:
        print(line)
    return None
