"""Importing rows: each is read like a page, and accounted for."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from indexing.access.catalog import read_catalog
from indexing.content.copies import pack
from indexing.content.extract import extract
from indexing.jobs.extraction import recipe_for
from indexing.jobs.importing.rows import BadRow, Numbered, Row
from indexing.lifecycle.rows import Done, RowChange, record_rows
from indexing.records.page import Capture, Copy
from indexing.records.reasons import Failure, Reason
from indexing.records.site import ROWS
from indexing.store.store import SNAPSHOT_SECONDS, Store
from indexing.wording import failure_words
from indexing.workers import WorkerFailed, Workers

BATCH = 500


@dataclass
class Imported:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    deleted: int = 0
    absent: int = 0  # deletions of rows that were not there
    errors: list[dict[str, object]] = field(default_factory=list)

    def count(self, line: int, outcome: Done | Failure) -> None:
        if isinstance(outcome, Failure):
            self.refuse(line, failure_words(outcome))
        else:
            setattr(self, outcome, getattr(self, outcome) + 1)

    def refuse(self, line: int, cause: object) -> None:
        self.errors.append({"line": line, "error": str(cause)})


def import_rows(store: Store, rows: Iterable[Numbered]) -> Imported:
    return asyncio.run(_Import(store).run(rows))


class _Import:
    def __init__(self, store: Store) -> None:
        self._store, self._workers, self._result = store, Workers(), Imported()
        self._catalog, self._recipe = read_catalog(store), recipe_for(ROWS)
        self._seen_by_all_at: float | None = 0.0 if self._catalog.sites.get(ROWS.id) else None

    async def run(self, rows: Iterable[Numbered]) -> Imported:
        try:
            for batch in self._batches(rows):
                await self._apply(batch)
        finally:
            await self._workers.close()
        self._store.pages.refresh()
        await asyncio.sleep((self._seen_by_all_at or 0) - time.monotonic())
        self._result.errors.sort(key=lambda error: str(error["line"]).zfill(12))
        return self._result

    def _batches(self, rows: Iterable[Numbered]) -> Iterator[list[tuple[int, Row]]]:
        """A row that bears on an earlier one begins a new batch, so that they take effect in order."""
        batch: list[tuple[int, Row]] = []
        keys: set[str] = set()
        for line, row in rows:
            if isinstance(row, BadRow):
                self._result.refuse(line, row)
                continue
            if len(batch) == BATCH or row.key in keys:
                yield batch
                batch, keys = [], set()
            batch.append((line, row))
            keys |= {row.key, row.url}
        if batch:
            yield batch

    async def _apply(self, batch: list[tuple[int, Row]]) -> None:
        lines, changes = [], []
        for line, row in batch:
            try:
                changes.append(RowChange(row.key, await self._capture(row), row.access))
                lines.append(line)
            except WorkerFailed as error:
                self._result.count(line, Failure(Reason.PARSER, str(error)))
        if self._seen_by_all_at is None and any(change.capture for change in changes):
            self._store.site_records.change(ROWS.id, lambda known: known or ROWS)
            self._seen_by_all_at = time.monotonic() + SNAPSHOT_SECONDS
        for line, outcome in zip(lines, record_rows(self._store, self._catalog.rules, changes), strict=True):
            self._result.count(line, outcome)

    async def _capture(self, row: Row) -> Capture | None:
        if row.html is None:
            return None
        copy = Copy(row.url, ROWS.id, "text/html; charset=utf-8", pack(row.html.encode(errors="replace")), time.time())
        read = await self._workers.run(extract, copy, self._recipe) if row.is_markup else extract(copy, self._recipe)
        assert read is not None
        return Capture(read.page, read.links, copy)
