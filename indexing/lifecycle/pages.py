"""Storing and removing pages. A page is held by a crawl or by one imported row, and only its holder touches it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from indexing.lifecycle.changes import request_ranking
from indexing.records.access import Access, DeletedRow
from indexing.records.page import Capture, Page, PageFacts
from indexing.records.reasons import Failure, Reason
from indexing.records.site import ROWS
from indexing.store.index import Write, term
from indexing.store.store import Store
from indexing.urls import digest


@dataclass(frozen=True)
class Saved:
    written: set[str] = field(default_factory=set)  # the URLs whose pages were new or different
    refused: dict[str, Failure] = field(default_factory=dict)


def may_replace(stored: PageFacts | None, row: str) -> bool:
    """Whether this row, or with none a crawl, may take the URL. A row with no id yields to one that has one."""
    return stored is None or stored.row == row or bool(row and stored.row == stored.url)


def save_pages(
    store: Store, captures: Sequence[Capture], stored: Mapping[str, PageFacts], only_existing: bool = False
) -> Saved:
    """A job passes `only_existing`: it then yields to a crawl that has rewritten or removed the page meanwhile."""
    saved = Saved()
    pending = [capture for capture in captures if _differs(capture.page, stored.get(capture.page.url))]
    if pending:
        request_ranking(store)
    while pending:
        taken = {c.page.url for c in pending if not may_replace(stored.get(c.page.url), c.page.row)}
        saved.refused.update(dict.fromkeys(taken, Failure(Reason.HELD_BY_ANOTHER)))
        pending = [capture for capture in pending if capture.page.url not in taken]
        # The page goes last: its version is what says that the copy and the links need no writing.
        copies = () if only_existing else (store.copies.saving(capture.copy) for capture in pending)
        store.links.write(chain(copies, (store.links.saving(capture.links) for capture in pending)))
        writes = (store.pages.saving(capture.page, stored.get(capture.page.url)) for capture in pending)
        lost = {write.id for write in store.pages.write(writes)}
        saved.written.update(capture.page.url for capture in pending if digest(capture.page.url) not in lost)
        pending = [] if only_existing else [capture for capture in pending if digest(capture.page.url) in lost]
        stored = store.pages.facts(capture.page.url for capture in pending)
    return saved


def remove_pages(store: Store, urls: Collection[str], rows: bool = False) -> None:
    """Remove the crawled pages among these URLs, or else the imported rows."""
    while urls:
        stored = store.pages.facts(urls)
        going = {url: page for url, page in stored.items() if bool(page.row) == rows}
        if going:
            request_ranking(store)
        _remember_private(store, {url: page.access for url, page in going.items()})
        # The page goes last: while it is there, a repeat of the removal finds it.
        for index in (store.links, store.copies):
            unheld = (url for url in urls if url in going or url not in stored)
            index.write((Write("delete", index.name, digest(url)) for url in unheld), refresh=True)
        deletions = (Write("delete", store.pages.name, digest(url), revision=p.revision) for url, p in going.items())
        lost = {write.id for write in store.pages.write(deletions, refresh=True)}
        urls = [url for url in going if digest(url) in lost]


def refile_pages(store: Store, sites: Mapping[str, str]) -> None:
    """Move crawled pages, by URL, to the sites that now own their URLs, so that they stay and go with those."""
    moving = [url for url, page in store.pages.facts(sites).items() if not page.row]
    for index in (store.links, store.copies, store.pages):
        index.write((Write("update", index.name, digest(url), {"site": sites[url]}) for url in moving), refresh=True)


def purge_site(store: Store, site: str) -> None:
    """Delete all that is stored for a site that is no more."""
    request_ranking(store)
    if site == ROWS.id:
        _remember_private(store, store.pages.restricted_rows())
    for index in (store.pages, store.links, store.copies, store.claims, store.urls):
        index.delete_where(term("site", site))


def _remember_private(store: Store, going: Mapping[str, Access]) -> None:
    store.deleted_rows.put_many({url: DeletedRow(url, access) for url, access in going.items() if access.is_private})


def _differs(page: Page, stored: PageFacts | None) -> bool:
    return stored is None or (stored.version, stored.row, stored.access) != (page.version, page.row, page.access)
