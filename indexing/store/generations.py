"""Replacing an index: build the next generation beside it, then move the alias in one step."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress

from indexing.store import schema
from indexing.store.connection import EngineError
from indexing.store.index import Index, Json, Write, all_of, terms
from indexing.store.schema import Kind
from indexing.store.store import Store
from indexing.urls import digest

Records = Callable[[Kind], Iterator[tuple[str, Json]]]  # the ids and documents of each index
_LASTING = all_of(but=[terms("kind", ["lease", "progress", "sign-in"])])
_CURATED = all_of(_LASTING, but=[terms("kind", ["attempts"])])


def index_of(store: Store, kind: Kind) -> Index:
    return Index(store.client, schema.alias(store.settings.index, kind))


@contextmanager
def stored(store: Store) -> Iterator[Records]:
    """All that the engine holds, but for what belongs to running processes and open browsers.

    The scans end with the block. One that an error left open would talk to the engine as Python exits, and hang.
    """

    def read(kind: Kind) -> Generator[tuple[str, Json], None, None]:
        for hit in index_of(store, kind).scan(
            _LASTING, 200 if kind in (Kind.PAGES, Kind.COPIES, Kind.VECTORS) else 2000
        ):
            yield hit["_id"], hit["_source"]

    with ExitStack() as scans:
        yield lambda kind: scans.enter_context(closing(read(kind)))


def fingerprint(store: Store) -> int:
    """Changes with any write but those that visitors cause."""
    total = 0
    for kind in set(Kind) - {Kind.USAGE}:
        hits = index_of(store, kind).scan(_CURATED, 5000, _source=False, seq_no_primary_term=True)
        total += sum(int(digest(kind, hit["_id"], str(hit["_seq_no"])), 16) for hit in hits)
    return total


@contextmanager
def filled(store: Store, records: Records) -> Iterator[dict[Kind, str]]:
    """A new generation of every index, the pages first, to `swap` in. An error leaves none of it."""
    try:
        names = {kind: begin(store, kind) for kind in Kind}
        for kind, name in names.items():
            index = Index(store.client, name, is_alias=False)
            index.write(Write("index", name, key, source) for key, source in records(kind))
        yield names
    except BaseException:
        with suppress(EngineError):  # the next attempt drops them
            discard_spares(store)
        raise


def begin(store: Store, kind: Kind) -> str:
    """An empty index of the present format. What a killed attempt left under its name is dropped."""
    current, _ = schema.existing(store.client, store.settings.index)[kind]
    earlier, name = _neighbours(current)
    for leftover in (name, earlier):
        discard(store, leftover)
    store.client.indices.create(index=name, **schema.definition(kind, store.settings.elasticsearch))
    return name


def _neighbours(name: str) -> tuple[str, str]:
    base, _, number = name.rpartition("-")
    return f"{base}-{int(number) - 1}", f"{base}-{int(number) + 1}"


def label(store: Store, kind: Kind, name: str, version: int) -> None:
    store.client.indices.put_mapping(index=name, meta={"format": version, "kind": kind})


def refuse_field(store: Store, name: str, field: str) -> None:
    """Have the index refuse every document that gives the field a plain value."""
    store.client.indices.put_mapping(index=name, properties={field: {"type": "object"}})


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


def discard_spares(store: Store) -> None:
    """Drop the generations before and after the one that serves."""
    serving = (name for name, _ in schema.existing(store.client, store.settings.index).values())
    spares = [spare for name in serving for spare in _neighbours(name)]
    store.client.indices.delete(index=spares, ignore_unavailable=True)


def discard(store: Store, name: str) -> None:
    """Never an index that an alias points to, as one may after a swap whose answer was lost."""
    if name not in {serving for serving, _ in schema.existing(store.client, store.settings.index).values()}:
        with suppress(EngineError):  # the next attempt drops it
            store.client.indices.delete(index=name, ignore_unavailable=True)
