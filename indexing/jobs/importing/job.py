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
from indexing.jobs.importing.rows import BadRow, Numbered, Row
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


def import_rows(store: Store, rows: Iterable[Numbered]) -> Imported:
    return asyncio.run(_Import(store).run(rows))


class _Import:
    def __init__(self, store: Store) -> None:
        self._store, self._workers, self._result = store, Workers(), Imported()
        self._sites = {site.id: site for site in store.sites() if site.source is Source.IMPORT}
        self._seen_by_all_at = 0.0

    async def run(self, rows: Iterable[Numbered]) -> Imported:
        remaining = iter(rows)
        try:
            while batch := list(islice(remaining, BATCH)):
                latest: dict[str, tuple[int, Row]] = {}
                for line, row in batch:
                    if isinstance(row, BadRow):
                        self._result.refuse(line, row)
                    else:
                        latest[row.key] = (line, row)
                await self._apply(list(latest.values()))
        finally:
            await self._workers.close()
        self._store.pages.refresh()
        await asyncio.sleep(self._seen_by_all_at - time.monotonic())
        return self._result

    async def _apply(self, batch: list[tuple[int, Row]]) -> None:
        store, result = self._store, self._result
        # An id's record says under which URL its document was last stored.
        earlier = store.urls.by_url(row.key for _, row in batch if row.key.startswith(IMPORTED))
        places = {key: state.found_on for key, state in earlier.items()}
        stored = store.pages.facts({*places.values(), *(row.url for _, row in batch)})
        captures: dict[str, Capture] = {}
        going, records = set(), []
        for line, row in batch:
            before = places.get(row.key, row.url)
            if row.url in stored and stored[row.url].site not in self._sites:
                result.refuse(line, f"{row.url} is a crawled page")
                continue
            if row.html is not None:
                if row.url in captures:
                    result.refuse(line, f"another document has the url {row.url}")
                    continue
                captures[row.url] = capture = await self._capture(row)
                record = UrlState(
                    row.key,
                    capture.page.site,
                    False,
                    FoundBy.OPERATOR,
                    row.url,
                    status=Status.LISTING,
                    due_at=None,
                )
                if row.key.startswith(IMPORTED) and earlier.get(row.key) != record:
                    records.append(Write("index", store.urls.name, record.id, store.urls.adding(record).document))
            elif row.key in places:
                records.append(Write("delete", store.urls.name, digest(row.key)))
            if before in stored and stored[before].site in self._sites and (row.html is None or before != row.url):
                going.add(before)
                result.deleted += row.html is None
        written = save_pages(store, list(captures.values()), stored)
        if going := going - captures.keys():
            request_ranking(store)
            store.remove_pages(going)
        store.urls.write(records)
        result.added += len(written - stored.keys())
        result.replaced += len(written & stored.keys())
        result.unchanged += len(captures) - len(written)

    async def _capture(self, row: Row) -> Capture:
        site = self._site_for(row)
        body = pack((row.html or "").encode(errors="replace"))
        copy, recipe = (
            Copy(row.url, site.id, "text/html; charset=utf-8", body, time.time()),
            recipe_for(site),
        )
        read = await extract_safely(self._workers, copy, recipe) if row.is_markup else extract(copy, recipe)
        assert read is not None
        return Capture(read.page, read.links, copy)

    def _site_for(self, row: Row) -> Site:
        is_private = row.access.public is False
        url = f"{IMPORTED}{digest(str(is_private), *row.access.groups)[:12]}/"
        site = Site(SiteOptions(url=url, groups=row.access.groups, public=not is_private), Source.IMPORT)
        check_privacy(self._store, site)
        if site.id not in self._sites:
            self._store.site_records.change(site.id, lambda known: known or site)
            self._sites[site.id], self._seen_by_all_at = site, time.monotonic() + SNAPSHOT_SECONDS
        return site
