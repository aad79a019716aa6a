"""Migrating in place.

The old indices are only read, and give way all at once, so a kill before that changes nothing. One new index
bears the old format's number until the last step, so after a later kill the next command takes up the rest.
"""

import time
from collections.abc import Callable, Iterator

from config.errors import SilklineError
from indexing.jobs.migration import format_1
from indexing.jobs.ranking.job import rank
from indexing.store import generations, schema
from indexing.store.generations import Records
from indexing.store.index import Json
from indexing.store.schema import FORMAT, Kind
from indexing.store.store import REBUILD, SNAPSHOT_SECONDS, Store

STEPS: dict[int, Callable[[Records], Records]] = {1: format_1.converted}  # by the format that each reads
REPORT_SECONDS = 2.0
_NOUNS = {Kind.URLS: "URLs", Kind.TABLES: "sites and accounts", Kind.USAGE: "searches and clicks"}
_STILL_RUNNING = (
    "An older Silkline is still writing to this data, so nothing was upgraded. Stop it, and run this again."
)


def upgraded(records: Records, version: int) -> Records:
    for step in range(version, FORMAT):
        records = STEPS[step](records)
    return records


def migrate(store: Store, say: Callable[[str], None]) -> None:
    if store.format == FORMAT:
        return
    say(f"Upgrading the stored data from format {store.format} to {FORMAT}. This is done once, and is safe to stop.")
    # The lease lives in an index that the swap replaces, and so is taken again for what follows.
    with store.leases().holding(REBUILD):
        if (version := _format_of(store, Kind.PAGES)) < FORMAT:  # or else another process has got further
            _convert(store, version, say)
    with store.leases().holding(REBUILD):
        if _format_of(store, Kind.TABLES) < FORMAT:
            _finish(store, say)
    store.format = FORMAT
    say("The upgrade is done.")


def _format_of(store: Store, kind: Kind) -> int:
    return schema.existing(store.client, store.settings.index)[kind][1]


def _convert(store: Store, version: int, say: Callable[[str], None]) -> None:
    if store.is_busy(but=REBUILD):
        raise SilklineError(_STILL_RUNNING)
    before = generations.fingerprint(store)
    totals = {kind.value: generations.index_of(store, kind).count() for kind in Kind}
    with generations.stored(store) as old:
        records = with_progress(upgraded(old, version), totals, "Upgrading", say)
        with generations.filled(store, records) as names:
            generations.label(store, Kind.TABLES, names[Kind.TABLES], version)
            generations.refuse_field(store, names[Kind.PAGES], format_1.RETIRED_FIELD)
            # An import, or a change in the console, holds no lease, and would be lost.
            if generations.fingerprint(store) != before or store.is_busy(but=REBUILD):
                raise SilklineError(_STILL_RUNNING)
            generations.swap(store, names)


def _finish(store: Store, say: Callable[[str], None]) -> None:
    time.sleep(SNAPSHOT_SECONDS)  # an older server must have stopped answering before link text is written
    generations.discard_spares(store)
    say("Upgrading: ranking")
    rank(store, only_if_requested=True)
    generations.label(store, Kind.TABLES, store.tables.name, FORMAT)


def with_progress(records: Records, totals: dict[str, int], doing: str, say: Callable[[str], None]) -> Records:
    """`totals` are those of the records before any conversion, and so only roughly right."""

    def counted(kind: Kind) -> Iterator[tuple[str, Json]]:
        total, next_report = totals[kind], time.monotonic()
        for done, record in enumerate(records(kind)):
            if done < total and time.monotonic() >= next_report:
                say(f"{doing} {_NOUNS.get(kind, kind)}: {done:,} of {total:,}")
                next_report = time.monotonic() + REPORT_SECONDS
            yield record

    return counted
