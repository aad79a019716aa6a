"""Backups: one zip file of JSON Lines, which names no index, prefix or engine."""

import io
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from config.errors import SilklineError
from indexing.jobs.migration.job import upgraded, with_progress
from indexing.jobs.ranking.job import rank
from indexing.jobs.restoring import guarded
from indexing.jobs.sites.adding import sync_sites
from indexing.records.site import Source
from indexing.store import generations
from indexing.store.index import Json
from indexing.store.schema import FORMAT, Kind
from indexing.store.store import REBUILD, SNAPSHOT_SECONDS, Store

MANIFEST = "silkline-backup.json"
# The reverse of a crawl's order of writing, so that a backup made during one marks nothing done that it lacks.
ORDER = (Kind.URLS, Kind.PAGES, Kind.LINKS, Kind.COPIES, Kind.VECTORS, Kind.CLAIMS, Kind.USAGE, Kind.TABLES)


def backup(store: Store, path: Path, overwrite: bool = False) -> dict[str, int]:
    if path.is_dir():
        path /= time.strftime("silkline-%Y%m%d-%H%M%S.zip")
    if path.exists() and not overwrite:
        raise SilklineError(f"{path} exists. Choose another name, or pass --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
    counts = {}
    # The temporary file is readable by its owner alone, as befits private pages and password hashes.
    handle, unfinished = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with store.leases().holding(REBUILD), generations.stored(store) as records, os.fdopen(handle, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for kind in ORDER:
                    counts[kind.value] = _write(archive, kind, records(kind))
                manifest = {"format": store.format, "counts": counts}
                archive.writestr(MANIFEST, orjson.dumps(manifest))
            file.flush()
            os.fsync(file.fileno())
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    return counts


def _write(archive: zipfile.ZipFile, kind: Kind, records: Iterator[tuple[str, Json]]) -> int:
    count = 0
    with archive.open(f"{kind}.jsonl", "w", force_zip64=True) as member:
        for record in records:
            member.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return count


def restore(
    store: Store, path: Path, overwrite: bool = False, say: Callable[[str], None] = lambda _: None
) -> dict[str, int]:
    """Nothing changes until the whole backup has been checked and loaded; then every alias moves at once."""
    if path.is_dir() and (backups := sorted(path.glob("silkline-*.zip"))):
        path = backups[-1]
    with _opened(path) as archive:
        version, counts = _verified(archive, path)
        if _holds_data(store) and not overwrite:
            raise SilklineError(
                f"The prefix {store.settings.index} already holds data. Choose another, or pass --overwrite."
            )
        with store.leases().holding(REBUILD):
            if store.is_busy(but=REBUILD):
                raise SilklineError("A crawl is under way. Stop it before restoring.")
            records = guarded(store, upgraded(lambda kind: _records(archive, kind, version), version))
            with generations.filled(store, with_progress(records, counts, "Restoring", say)) as names:
                replaced = generations.swap(store, names)
    time.sleep(SNAPSHOT_SECONDS)
    for name in replaced:
        generations.discard(store, name)
    sync_sites(store)
    rank(store, only_if_requested=True)
    return counts


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, NotImplementedError):
        raise SilklineError(f"{path} is damaged, or is not a Silkline backup. Nothing was changed.") from None


def _verified(archive: zipfile.ZipFile, path: Path) -> tuple[int, dict[str, int]]:
    """Its format, and how many records it has of each kind."""
    manifest = orjson.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise SilklineError(f"{path} has format {manifest['format']}, from a newer Silkline than this one: upgrade")
    # Reading them checks each CRC.
    counts = {kind.value: sum(1 for _ in _records(archive, kind, manifest["format"])) for kind in ORDER}
    if counts != {Kind.VECTORS: 0} | manifest["counts"] or manifest["format"] < 1:
        raise ValueError
    return manifest["format"], counts


def _records(archive: zipfile.ZipFile, kind: Kind, version: int) -> Iterator[tuple[str, Json]]:
    if kind is Kind.VECTORS and version == 1:
        return
    with archive.open(f"{kind}.jsonl") as member:
        for line in io.BufferedReader(member):  # type: ignore[type-var]
            identifier, source = orjson.loads(line)
            yield identifier, source


def _holds_data(store: Store) -> bool:
    store.pages.refresh()
    kept = (store.users, store.pins, store.synonyms, store.categories)
    # The file's sites are stored by every command, this one included.
    has_sites = any(site.source is not Source.FILE for site in store.sites())
    return has_sites or bool(store.pages.count()) or any(table.all() for table in kept)
