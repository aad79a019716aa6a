"""Replacing an index: build the next generation beside it, then move the alias in one step."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from indexing.store import schema
from indexing.store.connection import EngineError
from indexing.store.index import Index, Json, Write, all_of, terms
from indexing.store.schema import Kind
from indexing.store.store import SNAPSHOT_SECONDS, Store

Records = Callable[[Kind], Iterator[tuple[str, Json]]]  # the ids and documents of each index
_LASTING = all_of(but=[terms("kind", ["lease", "progress", "sign-in"])])


def index_of(store: Store, kind: Kind) -> Index:
    return Index(store.client, schema.alias(store.settings.index, kind))


def stored(store: Store) -> Records:
    """All that the engine holds, but for what belongs to running processes and open browsers."""

    def read(kind: Kind) -> Iterator[tuple[str, Json]]:
        hits = index_of(store, kind).scan(_LASTING, 200 if kind in (Kind.PAGES, Kind.COPIES) else 2000)
        return ((hit["_id"], hit["_source"]) for hit in hits)

    return read


def replace_all(store: Store, records: Records) -> None:
    """Fill a new generation of every index, the pages first, and then move all the aliases at once."""
    names = {kind: begin(store, kind) for kind in Kind}
    obsolete = list(names.values())
    try:
        for kind, name in names.items():
            index = Index(store.client, name, is_alias=False)
            index.write(Write("index", name, key, source) for key, source in records(kind))
        obsolete = swap(store, names)
        time.sleep(SNAPSHOT_SECONDS)
    finally:
        for name in obsolete:
            discard(store, name)


def begin(store: Store, kind: Kind) -> str:
    """An empty index of the present format. What a killed attempt left under its name is dropped."""
    current, _ = schema.existing(store.client, store.settings.index)[kind]
    base, _, number = current.rpartition("-")
    name = f"{base}-{int(number) + 1}"
    for leftover in (name, f"{base}-{int(number) - 1}"):
        discard(store, leftover)
    store.client.indices.create(index=name, **schema.definition(kind, store.settings.elasticsearch))
    return name


def swap(store: Store, successors: Mapping[Kind, str]) -> list[str]:
    """Return the indices that were replaced. Searches that are under way still need them for a moment."""
    prefix, client = store.settings.index, store.client
    current = schema.existing(client, prefix)
    client.indices.refresh(index=list(successors.values()))
    actions = []
    for kind, name in successors.items():
        actions.append({"remove": {"index": current[kind][0], "alias": schema.alias(prefix, kind)}})
        actions.append({"add": {"index": name, "alias": schema.alias(prefix, kind)}})
    client.indices.update_aliases(actions=actions)
    return [current[kind][0] for kind in successors]


def discard(store: Store, name: str) -> None:
    """Never an index that an alias points to, as one may after a swap whose answer was lost."""
    if name not in {serving for serving, _ in schema.existing(store.client, store.settings.index).values()}:
        with suppress(EngineError):  # the next attempt drops it
            store.client.indices.delete(index=name, ignore_unavailable=True)
