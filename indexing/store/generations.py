"""Replacing an index: build the next generation beside it, then move the alias in one step."""

from collections.abc import Mapping
from contextlib import suppress

from indexing.store import schema
from indexing.store.connection import EngineError
from indexing.store.schema import Kind
from indexing.store.store import Store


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
