"""Backups: one zip file of JSON Lines, which names no index, prefix or engine."""

import io
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson

from config.errors import SilklineError
from indexing.jobs.sites import check_privacy
from indexing.records.site import Site
from indexing.store import generations, schema
from indexing.store.index import Index, Json, Write, all_of, terms
from indexing.store.schema import FORMAT, Kind
from indexing.store.store import REBUILD, SNAPSHOT_SECONDS, Store
from indexing.store.tables import Table

MANIFEST = "silkline-backup.json"
# The reverse of a crawl's order of writing, so that a backup made during one marks nothing done that it lacks.
ORDER = (Kind.URLS, Kind.PAGES, Kind.LINKS, Kind.COPIES, Kind.CLAIMS, Kind.USAGE, Kind.TABLES)
_LASTING = all_of(but=[terms("kind", ["lease", "progress", "sign-in"])])


def backup(store: Store, path: Path, overwrite: bool = False) -> dict[str, int]:
    if path.is_dir():
        path /= time.strftime("silkline-%Y%m%d-%H%M%S.zip")
    if path.exists() and not overwrite:
        raise SilklineError(f"{path} exists. Choose another name, or pass --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
    present, counts = schema.existing(store.client, store.settings.index), {}
    # The temporary file is readable by its owner alone, as befits private pages and password hashes.
    handle, unfinished = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with store.leases().holding(REBUILD), os.fdopen(handle, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for kind in ORDER:
                    counts[kind.value] = _write(
                        archive, kind, Index(store.client, schema.alias(store.settings.index, kind))
                    )
                manifest = {"format": min(version for _, version in present.values()), "counts": counts}
                archive.writestr(MANIFEST, orjson.dumps(manifest))
            file.flush()
            os.fsync(file.fileno())
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    return counts


def _write(archive: zipfile.ZipFile, kind: Kind, index: Index) -> int:
    count = 0
    with archive.open(f"{kind}.jsonl", "w", force_zip64=True) as member:
        for hit in index.scan(_LASTING, 200 if kind in (Kind.PAGES, Kind.COPIES) else 2000):
            member.write(orjson.dumps([hit["_id"], hit["_source"]], option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return count


def restore(store: Store, path: Path, overwrite: bool = False) -> dict[str, int]:
    """Nothing changes until the whole backup has been checked and loaded; then every alias moves at once."""
    if path.is_dir() and (backups := sorted(path.glob("silkline-*.zip"))):
        path = backups[-1]
    with _opened(path) as archive:
        counts = _verified(archive, path)
        if _holds_data(store) and not overwrite:
            raise SilklineError(
                f"The prefix {store.settings.index} already holds data. Choose another, or pass --overwrite."
            )
        with store.leases().holding(REBUILD):
            store.tables.refresh()
            if any(lease.name != REBUILD and lease.is_live(time.time()) for lease in store.lease_records.all()):
                raise SilklineError("A crawl is under way. Stop it before restoring.")
            _load(store, archive)
    return counts


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, NotImplementedError):
        raise SilklineError(f"{path} is damaged, or is not a Silkline backup. Nothing was changed.") from None


def _verified(archive: zipfile.ZipFile, path: Path) -> dict[str, int]:
    manifest = orjson.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise SilklineError(f"{path} has format {manifest['format']}, from a newer Silkline than this one: upgrade")
    counts = {kind.value: sum(1 for _ in _records(archive, kind)) for kind in ORDER}  # which checks each CRC
    if counts != manifest["counts"]:
        raise ValueError
    return counts


def _records(archive: zipfile.ZipFile, kind: Kind) -> Iterator[tuple[str, Json]]:
    with archive.open(f"{kind}.jsonl") as member:
        for line in io.BufferedReader(member):  # type: ignore[type-var]
            identifier, source = orjson.loads(line)
            yield identifier, source


def _holds_data(store: Store) -> bool:
    store.pages.refresh()
    kept = (store.site_records, store.users, store.pins, store.synonyms, store.categories)
    return bool(store.pages.count()) or any(table.all() for table in kept)


def _load(store: Store, archive: zipfile.ZipFile) -> None:
    names = {kind: generations.begin(store, kind) for kind in ORDER}
    obsolete = list(names.values())
    try:
        for kind in reversed(ORDER):
            index = Index(store.client, names[kind], is_alias=False)
            index.write(Write("index", index.name, key, source) for key, source in _records(archive, kind))
            if kind is Kind.TABLES:  # before any private text is written
                index.refresh()
                for site in Table(index, "site", Site).all():
                    check_privacy(store, site)
        obsolete = generations.swap(store, names)
        time.sleep(SNAPSHOT_SECONDS)
    finally:
        for name in obsolete:
            generations.discard(store, name)
