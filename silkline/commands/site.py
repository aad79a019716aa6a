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
    allow_actions: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Fetch these paths, though they look like commands.")
    ] = None,
    groups: Annotated[list[str] | None, typer.Option("--group", help="Only its members may see it.")] = None,
    public: Annotated[
        bool | None, typer.Option("--public/--private", help="Everyone may see it, or only those who are signed in.")
    ] = None,
) -> None:
    """Remember sites for the next crawl, or change the rules of known ones."""
    from pydantic import ValidationError

    from config.errors import SilklineError
    from config.site_lists import ListedSite, read_site_list
    from config.site_url import site_url
    from config.sites import SiteOptions
    from config.validation import first_problem
    from indexing.access.catalog import read_catalog
    from indexing.jobs.sites.adding import add_sites
    from indexing.records.site import site_id
    from indexing.wording import readers
    from silkline.wiring import open_store

    listed: list[ListedSite] = []
    for source in sources:
        if source == "-":
            listed += read_site_list(sys.stdin.buffer.read(), "standard input")
        elif _is_file(source):
            listed += read_site_list(Path(source).read_bytes(), source)
        else:
            listed.append(ListedSite(site_url(source)))
    given: dict[str, object] = {"include": include, "exclude": exclude, "depth": depth, "max_pages": max_pages}
    given |= {"discover_hosts": discover_hosts, "allow_actions": allow_actions}
    given |= {"groups": groups and ",".join(groups).split(","), "public": public}
    rules = {name: value for name, value in given.items() if value is not None}
    try:
        wanted = [
            SiteOptions.model_validate({"url": s.url, "sitemaps": [s.feed] if s.feed else [], **rules}) for s in listed
        ]
    except ValidationError as error:
        raise SilklineError(first_problem(error)) from None
    store = open_store(patient=True)
    known = store.sites()
    added = add_sites(store, wanted)
    catalog, named = read_catalog(store), {site_id(options.url) for options in wanted}
    for url, site in added.urls.items():
        print(f"{url} is part of {site.url}")
    for site in (site for site in added.sites if site.id in named):
        seen = f"{site.scope} is seen by {readers(catalog.access(site))}"
        print(f"{'Updated' if known.get(site.id) else 'Added'} {site.url}; {seen}")
    print("Next: silkline crawl, unless `silkline up` or a worker is running.")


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
    from silkline.wiring import open_store

    store = open_store()
    summary = overview(store)
    if as_json:
        print_json(summary.json()["sites"])
    elif summary.sites:
        rows = ((site.url, f"{site.pages:,}", site.source, site.access) for site in summary.sites)
        print_table([("SITE", "PAGES", "FROM", "SEEN BY"), *rows])
    else:
        print("There is no site yet. Add one with: silkline site add https://example.org/")


@app.command()
def remove(url: str) -> None:
    """Forget a site and remove its pages."""
    from config.site_url import site_url
    from indexing.jobs.sites.adding import sync_sites
    from indexing.jobs.sites.editing import named_site, remove_site
    from silkline.wiring import open_store

    store = open_store(patient=True)
    sync_sites(store)
    site = named_site(store.sites(), site_url(url))
    print(f"Removed {site.url} and its {remove_site(store, site):,} pages.")


@app.command()
def confirm(url: str) -> None:
    """Make the removals that a crawl held back."""
    from config.site_url import site_url
    from indexing.access.catalog import read_catalog
    from indexing.jobs.sites.editing import named_site
    from indexing.lifecycle.settle import Span, settle
    from silkline.wiring import open_store

    store = open_store(patient=True)
    catalog = read_catalog(store)
    site = named_site(catalog.sites, site_url(url))
    removed = len(settle(store, catalog, {site.id: Span(0)}, confirmed=True).lost)
    print(f"Removed {removed:,} pages of {site.url}." if removed else f"No removals were held for {site.url}.")


@app.command()
def access(as_json: AsJson = False) -> None:
    """List who may see what, by URL prefix. A restriction stays when its site is removed."""
    from indexing.access.catalog import read_catalog
    from indexing.wording import readers
    from silkline.wiring import open_store

    rules = read_catalog(open_store()).rules
    resolved = {rule.scope: rules.of_rule(rule) for rule in rules}
    if as_json:
        print_json([{"prefix": scope, "public": a.public, "groups": a.groups} for scope, a in resolved.items()])
    else:
        print_table([("PREFIX", "SEEN BY"), *((scope, readers(each)) for scope, each in resolved.items())])
