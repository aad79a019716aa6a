"""The matrix on disk, where a machine's processes share it and the next command finds it ready."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy
from filelock import FileLock
from numpy.typing import NDArray

from indexing.records.vectors import PASSAGE, Totals, Vectors
from indexing.search.visibility.matrix import PAGE, Matrix
from indexing.store.store import Store
from indexing.urls import digest

_UNFINISHED = "unfinished"
_Piece = tuple[str, NDArray[numpy.void], Vectors]  # a page's version, passages and vectors


def current_matrix(store: Store, model: str, totals: Totals) -> Matrix | None:
    """Only the pages that have changed since the last copy are read from the engine."""
    root = _root(store)
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    root.mkdir(exist_ok=True)
    with FileLock(root / "lock"):
        folder, earlier = next(root.glob(f"{model}-*"), None), None
        with suppress(ValueError, FileNotFoundError):  # a damaged copy is made anew
            earlier = _open(folder) if folder else None
        if earlier and folder == root / _name(model, totals):
            return earlier
        return _open(_write(store, model, root, earlier))


def discard_matrix(store: Store) -> None:
    """Unless another process is writing it. The vectors of pages that have gone must not stay behind."""
    root = _root(store)
    if any(root.glob("*-*")):
        with suppress(OSError), FileLock(root / "lock", timeout=0):
            _remove_copies(root)


def _root(store: Store) -> Path:
    return store.settings.home / "vectors" / store.settings.index


def _remove_copies(root: Path) -> None:
    for old in root.glob("*-*"):  # a process that has one mapped goes on reading it
        shutil.rmtree(old)


def _name(model: str, totals: Totals) -> str:
    return f"{model}-{digest(str((totals.pages, totals.passages, totals.checksum)))}"


def _open(folder: Path) -> Matrix | None:
    pages = numpy.fromfile(folder / "pages", PAGE)
    if not len(pages):
        return None
    passages = numpy.asarray(numpy.memmap(folder / "passages", PASSAGE, "r")).reshape(pages["count"].sum())
    vectors = numpy.asarray(numpy.memmap(folder / "vectors", numpy.int8, "r"))
    return Matrix(pages, passages, vectors.reshape(len(passages), -1))


def _write(store: Store, model: str, root: Path, earlier: Matrix | None) -> Path:
    unfinished = root / _UNFINISHED
    unfinished.mkdir(exist_ok=True)
    pages, rows, totals = [], 0, Totals()
    with (unfinished / "passages").open("wb") as passages, (unfinished / "vectors").open("wb") as vectors:
        for version, places, made in _pieces(store, model, earlier):
            totals = totals.plus(version, len(places))
            if len(places):
                passages.write(places.tobytes())
                vectors.write(made.tobytes())
                pages.append((version, rows, len(places)))
                rows += len(places)
        for file in (passages, vectors):
            file.flush()
            os.fsync(file.fileno())
    numpy.array(pages, PAGE).tofile(unfinished / "pages")
    _remove_copies(root)
    return unfinished.rename(root / _name(model, totals))


def _pieces(store: Store, model: str, earlier: Matrix | None) -> Iterator[_Piece]:
    kept = {(version.decode(), count): first for version, first, count in earlier.pages.tolist()} if earlier else {}
    changed = []
    for url, made in store.vectors.listed().items():
        if made.model != model:
            continue
        if earlier and (first := kept.get((made.version, made.passages))) is not None:
            rows = slice(first, first + made.passages)
            yield made.version, earlier.passages[rows], earlier.vectors[rows]
        else:
            changed.append(url)
    yield from (
        (page.version, page.passages, page.vectors) for page in store.vectors.read(changed) if page.model == model
    )
