"""Storing and removing pages. A page is held by a crawl or by one imported row, and only its holder touches it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from indexing.lifecycle.changes import count_changes, expect_changes, request_ranking
from indexing.records.access import Access, DeletedRow
from indexing.records.page import Capture, Page, PageFacts
from indexing.records.reasons import Failure, Reason
from indexing.records.site import ROWS
from indexing.store.connection import DocumentRefused
from indexing.store.index import Index, Json, Write, term
from indexing.store.store import Store
from indexing.urls import digest

Refused = dict[str, DocumentRefused]  # by URL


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
        expect_changes(store)
    while pending:
        taken = {c.page.url for c in pending if not may_replace(stored.get(c.page.url), c.page.row)}
        saved.refused.update(dict.fromkeys(taken, Failure(Reason.HELD_BY_ANOTHER)))
        pending = [capture for capture in pending if capture.page.url not in taken]
        lost, refused = _write(store, pending, stored, with_copies=not only_existing)
        saved.refused.update({url: _failure(error) for url, error in refused.items()})
        saved.written.update({capture.page.url for capture in pending} - lost - refused.keys())
        pending = [] if only_existing else [capture for capture in pending if capture.page.url in lost]
        stored = store.pages.facts(capture.page.url for capture in pending)
    count_changes(store, len(saved.written))
    return saved


def _write(
    store: Store, captures: Sequence[Capture], stored: Mapping[str, PageFacts], with_copies: bool
) -> tuple[set[str], Refused]:
    """Return the URLs whose pages lost a race, and those that were refused and so remain as they were."""
    by_id = {digest(capture.page.url): capture for capture in captures}
    replaced = [key for key, capture in by_id.items() if capture.page.url in stored] if with_copies else []
    earlier = {index: {old.id: old.source for old in index.get(replaced)} for index in (store.copies, store.links)}
    in_parts, refused = _write_parts(store, captures) if with_copies else (set(), {})

    # The page goes last: its version is what says that the copy and the links need no writing.
    refused |= _write_copies_and_links(store, [c for c in captures if c.page.url not in refused], with_copies)
    pages = (capture.page for capture in captures if capture.page.url not in refused)
    unwritten = store.pages.offer(store.pages.saving(page, stored.get(page.url)) for page in pages)
    refused |= {by_id[write.id].page.url: error for write, error in unwritten.refused}

    if with_copies:
        for index, sources in earlier.items():
            _put_back(index, {key: sources.get(key) for key in map(digest, refused)})
        store.copies.sweep(in_parts | {by_id[key].page.url for key in replaced})
    return {by_id[write.id].page.url for write in unwritten.lost}, refused


def _write_parts(store: Store, captures: Sequence[Capture]) -> tuple[set[str], Refused]:
    """Return the URLs whose copies come in parts, and those that had a part refused."""
    urls: dict[str, str] = {}  # by the id of a part

    def writes() -> Iterator[Write]:
        for capture in captures:
            for write in store.copies.saving_parts(capture.copy):
                urls[write.id] = capture.page.url
                yield write

    unwritten = store.copies.offer(writes(), refresh=True)
    return set(urls.values()), {urls[write.id]: error for write, error in unwritten.refused}


def _write_copies_and_links(store: Store, captures: Sequence[Capture], with_copies: bool) -> Refused:
    by_id = {digest(capture.page.url): capture for capture in captures}
    copies = (store.copies.saving(c.copy, c.page.file_type == "html") for c in captures if with_copies)
    refused = store.links.offer(chain(copies, (store.links.saving(capture.links) for capture in captures))).refused
    too_many = [by_id[write.id].links for write, _ in refused if write.index == store.links.name]
    refused = [(write, error) for write, error in refused if write.index != store.links.name]
    refused += store.links.save_shortened(too_many).refused
    return {by_id[write.id].page.url: error for write, error in refused}


def _put_back(index: Index, sources: Mapping[str, Json | None]) -> None:
    """Where there was no document, or it no longer fits, leave none: a wrong one would be worse."""
    changed = {now.id: sources[now.id] for now in index.get(sources) if now.source != sources[now.id]}
    unwritten = index.offer(Write("index", index.name, key, source) for key, source in changed.items() if source)
    gone = [key for key, source in changed.items() if not source] + [write.id for write, _ in unwritten.refused]
    index.write(Write("delete", index.name, key) for key in gone)


def _failure(error: DocumentRefused) -> Failure:
    if error.is_too_large:
        return Failure(Reason.TOO_LARGE_TO_STORE, str(error.status))
    return Failure(Reason.REFUSED_BY_ENGINE, error.kind or f"HTTP {error.status}")


def remove_pages(store: Store, urls: Collection[str], rows: bool = False) -> None:
    """Remove the crawled pages among these URLs, or else the imported rows."""
    while urls:
        stored = store.pages.facts(urls)
        going = {url: page for url, page in stored.items() if bool(page.row) == rows}
        if going:
            expect_changes(store)
        _remember_private(store, {url: page.access for url, page in going.items()})
        # The page goes last: while it is there, a repeat of the removal finds it.
        unheld = [url for url in urls if url in going or url not in stored]
        for index in (store.links, store.copies, store.vectors):
            index.write((Write("delete", index.name, digest(url)) for url in unheld), refresh=True)
        store.copies.sweep(unheld)
        deletions = (Write("delete", store.pages.name, digest(url), revision=p.revision) for url, p in going.items())
        lost = {write.id for write in store.pages.write(deletions, refresh=True)}
        urls = [url for url in going if digest(url) in lost]
        count_changes(store, len(going) - len(urls))


def refile_pages(store: Store, sites: Mapping[str, str]) -> None:
    """Move crawled pages, by URL, to the sites that now own their URLs, so that they stay and go with those."""
    moving = [url for url, page in store.pages.facts(sites).items() if not page.row]
    for index in (store.links, store.copies, store.vectors, store.pages):
        index.write((Write("update", index.name, digest(url), {"site": sites[url]}) for url in moving), refresh=True)


def purge_site(store: Store, site: str) -> None:
    """Delete all that is stored for a site that is no more."""
    request_ranking(store)
    if site == ROWS.id:
        _remember_private(store, store.pages.restricted_rows())
    for index in (store.pages, store.links, store.copies, store.vectors, store.claims, store.urls):
        index.delete_where(term("site", site))
    request_ranking(store)  # again, for a ranking that began meanwhile


def _remember_private(store: Store, going: Mapping[str, Access]) -> None:
    store.deleted_rows.put_many({url: DeletedRow(url, access) for url, access in going.items() if access.is_private})


def _differs(page: Page, stored: PageFacts | None) -> bool:
    return stored is None or (stored.version, stored.row, stored.access) != (page.version, page.row, page.access)
