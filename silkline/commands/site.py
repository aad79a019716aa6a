import sys
from pathlib import Path
from typing import Annotated

import typer

from silkline.output import AsJson, print_json, print_table

app = typer.Typer(help="Add, list and remove sites, and confirm held removals.", no_args_is_help=True)
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".opml", ".xml", ".list")


@app.command()
def add(
    sources: Annotated[list[str], typer.Argument(metavar="URL|FILE...", help="A file is a list or OPML; - is stdin.")],
    include: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Index only these paths.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Leave these paths out.")] = None,
    depth: Annotated[int | None, typer.Option(min=0, help="The most links from the start page.")] = None,
    max_pages: Annotated[int | None, typer.Option(min=1, help="The most pages to keep.")] = None,
    discover_hosts: Annotated[int | None, typer.Option(min=0, help="Follow links to this many new hosts.")] = None,
) -> None:
    """Remember sites for the next crawl, or change the rules of known ones."""
    from config.site_lists import ListedSite, read_site_list
    from config.site_url import site_url
    from config.sites import SiteOptions
    from indexing.jobs.sites import add_sites, sync_sites
    from indexing.lifecycle.exclusions import apply_rules
    from indexing.records.site import Source
    from silkline.wiring import open_store

    listed: list[ListedSite] = []
    for source in sources:
        if source == "-":
            listed += read_site_list(sys.stdin.buffer.read(), "standard input")
        elif _is_file(source):
            listed += read_site_list(Path(source).read_bytes(), source)
        else:
            listed.append(ListedSite(site_url(source)))
    given = {"include": include, "exclude": exclude, "depth": depth, "max_pages": max_pages}
    rules = {name: value for name, value in (given | {"discover_hosts": discover_hosts}).items() if value is not None}
    wanted = [
        SiteOptions.model_validate({"url": s.url, "sitemaps": [s.feed] if s.feed else [], **rules}) for s in listed
    ]
    store = open_store(patient=True)
    known = sync_sites(store)
    added = add_sites(store, wanted)
    sites = store.sites()
    for site in added:
        if site.source is Source.FILE:
            print(f"{site.url} is in the configuration file, which alone sets its rules.")
            continue
        if site.applied_rules:
            apply_rules(store, sites, site)
        print(f"{'Updated' if known.get(site.id) else 'Added'} {site.url}")
    print("Next: silkline crawl")


def _is_file(source: str) -> bool:
    """A mistyped file name must not be taken for a host."""
    if "://" in source:
        return False
    first = source.partition("/")[0]
    could_be_address = "/" in source and ("." in first.strip(".") or ":" in first)
    return Path(source).is_file() or (source.lower().endswith(_LIST_SUFFIXES) and not could_be_address)


@app.command("list")
def list_sites(as_json: AsJson = False) -> None:
    """List the sites."""
    from indexing.diagnostics.status import overview
    from indexing.jobs.sites import sync_sites
    from silkline.wiring import open_store

    store = open_store()
    sync_sites(store)
    summary = overview(store)
    if as_json:
        print_json(summary.json()["sites"])
    elif summary.sites:
        print_table([("SITE", "PAGES", "FROM"), *((s.url, f"{s.pages:,}", s.source) for s in summary.sites)])
    else:
        print("There is no site yet. Add one with: silkline site add https://example.org/")


@app.command()
def remove(url: str) -> None:
    """Forget a site and remove its pages."""
    from config.site_url import site_url
    from indexing.jobs.sites import named_site, remove_site, sync_sites
    from silkline.wiring import open_store

    store = open_store(patient=True)
    site = named_site(sync_sites(store), site_url(url))
    print(f"Removed {site.url} and its {remove_site(store, site):,} pages.")


@app.command()
def confirm(url: str) -> None:
    """Make the removals that a crawl held back."""
    from config.site_url import site_url
    from indexing.jobs.sites import named_site
    from indexing.lifecycle.settle import settle
    from silkline.wiring import open_store

    store = open_store(patient=True)
    site = named_site(store.sites(), site_url(url))
    removed = settle(store, [site.id], confirmed=True).removed.total()
    print(f"Removed {removed:,} pages of {site.url}." if removed else f"No removals were held for {site.url}.")
