"""Adding, replacing and deleting imported documents.

Documents with the same groups share a site, so the one permission filter covers them. Exact copies are all
kept, and fold at query time: unlike a page, a dropped copy could not be fetched again when its twin goes.
"""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from config.sites import SiteOptions
from indexing.content.copies import pack
from indexing.content.extract import extract
from indexing.jobs.extraction import extract_safely, recipe_for
from indexing.jobs.importing.rows import BadDocument, Document, Numbered
from indexing.jobs.ranking.job import request_ranking
from indexing.jobs.sites import check_privacy
from indexing.lifecycle.pages import save_pages
from indexing.records.page import Capture, Copy
from indexing.records.site import IMPORTED, Site, Source
from indexing.records.url_state import FoundBy, Status, UrlState
from indexing.store.index import Write
from indexing.store.store import SNAPSHOT_SECONDS, Store
from indexing.urls import digest
from indexing.workers import Workers

BATCH = 500


@dataclass
class Imported:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    deleted: int = 0
    errors: list[dict[str, object]] = field(default_factory=list)

    def refuse(self, line: int, cause: object) -> None:
        self.errors.append({"line": line, "error": str(cause)})


def import_documents(store: Store, documents: Iterable[Numbered]) -> Imported:
    return asyncio.run(_Import(store).run(documents))


class _Import:
    def __init__(self, store: Store) -> None:
        self._store, self._workers, self._result = store, Workers(), Imported()
        self._sites = {site.id: site for site in store.sites() if site.source is Source.IMPORT}
        self._seen_by_all_at = 0.0

    async def run(self, documents: Iterable[Numbered]) -> Imported:
        remaining = iter(documents)
        try:
            while batch := list(islice(remaining, BATCH)):
                latest: dict[str, tuple[int, Document]] = {}
                for line, document in batch:
                    if isinstance(document, BadDocument):
                        self._result.refuse(line, document)
                    else:
                        latest[document.key] = (line, document)
                await self._apply(list(latest.values()))
        finally:
            await self._workers.close()
        self._store.pages.refresh()
        await asyncio.sleep(self._seen_by_all_at - time.monotonic())
        return self._result

    async def _apply(self, batch: list[tuple[int, Document]]) -> None:
        store, result = self._store, self._result
        # An id's record says under which URL its document was last stored.
        earlier = store.urls.by_url(document.key for _, document in batch if document.key.startswith(IMPORTED))
        places = {key: state.found_on for key, state in earlier.items()}
        stored = store.pages.facts({*places.values(), *(document.url for _, document in batch)})
        captures: dict[str, Capture] = {}
        going, records = set(), []
        for line, document in batch:
            before = places.get(document.key, document.url)
            if document.url in stored and stored[document.url].site not in self._sites:
                result.refuse(line, f"{document.url} is a crawled page")
                continue
            if document.html is not None:
                if document.url in captures:
                    result.refuse(line, f"another document has the url {document.url}")
                    continue
                captures[document.url] = capture = await self._capture(document)
                record = UrlState(
                    document.key,
                    capture.page.site,
                    False,
                    FoundBy.OPERATOR,
                    document.url,
                    status=Status.READ,
                    due_at=None,
                )
                if document.key.startswith(IMPORTED) and earlier.get(document.key) != record:
                    records.append(Write("index", store.urls.name, record.id, store.urls.adding(record).document))
            elif document.key in places:
                records.append(Write("delete", store.urls.name, digest(document.key)))
            if (
                before in stored
                and stored[before].site in self._sites
                and (document.html is None or before != document.url)
            ):
                going.add(before)
                result.deleted += document.html is None
        written = save_pages(store, list(captures.values()), stored)
        if going := going - captures.keys():
            request_ranking(store)
            store.remove_pages(going)
        store.urls.write(records)
        result.added += len(written - stored.keys())
        result.replaced += len(written & stored.keys())
        result.unchanged += len(captures) - len(written)

    async def _capture(self, document: Document) -> Capture:
        site = self._site_for(document)
        body = pack((document.html or "").encode(errors="replace"))
        copy, recipe = (
            Copy(document.url, site.id, "text/html; charset=utf-8", body, time.time()),
            recipe_for(site),
        )
        read = await extract_safely(self._workers, copy, recipe) if document.is_markup else extract(copy, recipe)
        assert read is not None
        return Capture(read.page, read.links, copy)

    def _site_for(self, document: Document) -> Site:
        is_private = bool(document.groups) or document.private
        url = f"{IMPORTED}{digest(str(is_private), *document.groups)[:12]}/"
        site = Site(SiteOptions(url=url, groups=document.groups, public=not is_private), Source.IMPORT)
        check_privacy(self._store, site)
        if site.id not in self._sites:
            self._store.site_records.change(site.id, lambda known: known or site)
            self._sites[site.id], self._seen_by_all_at = site, time.monotonic() + SNAPSHOT_SECONDS
        return site
