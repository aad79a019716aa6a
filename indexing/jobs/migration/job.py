"""Migrating in place. The old indices are only read, and give way all at once, so a kill changes nothing."""

import time
from collections.abc import Callable, Iterator

from config.errors import SilklineError
from indexing.jobs.migration import format_1
from indexing.jobs.ranking.job import rank
from indexing.store import generations, schema
from indexing.store.generations import Records
from indexing.store.index import Json
from indexing.store.schema import FORMAT, Kind
from indexing.store.store import REBUILD, Store

STEPS: dict[int, Callable[[Records], Records]] = {1: format_1.converted}  # by the format that each reads
REPORT_SECONDS = 2.0


def upgraded(records: Records, version: int) -> Records:
    for step in range(version, FORMAT):
        records = STEPS[step](records)
    return records


def migrate(store: Store, say: Callable[[str], None]) -> None:
    if store.format == FORMAT:
        return
    say(f"Upgrading the stored data from format {store.format} to {FORMAT}. This is done once, and is safe to stop.")
    with store.leases().holding(REBUILD):
        version = min(version for _, version in schema.existing(store.client, store.settings.index).values())
        if version < FORMAT:  # or else another process has done it meanwhile
            if store.is_busy(but=REBUILD):
                raise SilklineError("An older Silkline is still crawling. Stop it, and run this again.")
            records = _with_progress(store, upgraded(generations.stored(store), version), say)
            generations.replace_all(store, records)
    store.format = FORMAT
    say("Upgrading: ranking")
    rank(store, only_if_requested=True)
    say("The upgrade is done.")


def _with_progress(store: Store, records: Records, say: Callable[[str], None]) -> Records:
    def counted(kind: Kind) -> Iterator[tuple[str, Json]]:
        total, said_at = generations.index_of(store, kind).count(), 0.0
        for done, record in enumerate(records(kind)):
            if time.monotonic() - said_at > REPORT_SECONDS:
                say(f"Upgrading {kind}: {min(done, total):,} of {total:,}")
                said_at = time.monotonic()
            yield record

    return counted
