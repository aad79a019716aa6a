"""Small records that are read whole and by name: sites, leases, robots files and the like."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

import orjson
from pydantic import TypeAdapter

from indexing.store.index import Index, Json, Stored, Write, term
from indexing.store.mirror import Mirror
from indexing.urls import digest

T = TypeVar("T")
_ONE_REQUEST = 1000


def entry(kind: str, name: str, record: object) -> tuple[str, Json]:
    """A record's id and document, for code that fills a new index."""
    return digest(kind, name), _document(kind, type(record), record)


def read_entry(record_type: type[T], source: Json) -> T:
    record: T = _adapter(record_type).validate_python(source["value"])
    return record


def _document(kind: str, record_type: type, record: object) -> Json:
    value = _adapter(record_type).dump_python(record, mode="json", exclude_defaults=True)
    return {"kind": kind, "value": value, "checksum": zlib.crc32(orjson.dumps(value))}


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Table(Generic[T]):
    def __init__(self, index: Index, kind: str, record: type[T]) -> None:
        self._index, self._kind, self._record = index, kind, record

    def get(self, name: str) -> T | None:
        return next((self._read(stored.source) for stored in self._index.get([self._id(name)])), None)

    def get_many(self, names: Iterable[str]) -> dict[str, T]:
        by_id = {self._id(name): name for name in names}
        return {by_id[stored.id]: self._read(stored.source) for stored in self._index.get(by_id)}

    def all(self) -> list[T]:
        query = term("kind", self._kind)
        hits = self._index.search({"query": query, "size": _ONE_REQUEST})["hits"]["hits"]
        if len(hits) == _ONE_REQUEST:
            hits = self._index.scan(query)
        return [self._read(hit["_source"]) for hit in hits]

    def mirror(self, without: str = "") -> Mirror[T]:
        """`without` names a large field that the caller has no use for, and that keeps its default."""
        return Mirror(self._index, self._kind, self._read, without)

    def put(self, name: str, record: T, refresh: bool = True) -> None:
        self.put_many({name: record}, refresh)

    def put_many(self, records: Mapping[str, T], refresh: bool = True) -> None:
        index = self._index
        index.write((Write("index", index.name, self._id(n), self._document(r)) for n, r in records.items()), refresh)

    def delete(self, name: str) -> None:
        self._index.write([Write("delete", self._index.name, self._id(name))], refresh=True)

    def change(self, name: str, change: Callable[[T | None], T | None]) -> T | None:
        return self.change_many([name], lambda _, record: change(record))[name]

    def change_many(
        self, names: Iterable[str], change: Callable[[str, T | None], T | None], refresh: bool = True
    ) -> dict[str, T | None]:
        """Compare and set, until each change has been made to the latest value. None is "absent"."""
        results: dict[str, T | None] = {}
        pending = {self._id(name): name for name in names}
        while pending:
            stored = {found.id: found for found in self._index.get(pending)}
            writes = []
            for identifier, name in pending.items():
                before = self._read(stored[identifier].source) if identifier in stored else None
                results[name] = after = change(name, before)
                if after != before:
                    writes.append(self._write(identifier, after, stored.get(identifier)))
            pending = {lost.id: pending[lost.id] for lost in self._index.write(writes, refresh)}
        return results

    def _write(self, identifier: str, record: T | None, stored: Stored | None) -> Write:
        revision = stored.revision if stored else None
        if record is None:
            return Write("delete", self._index.name, identifier, revision=revision)
        return Write("index" if stored else "create", self._index.name, identifier, self._document(record), revision)

    def _id(self, name: str) -> str:
        return digest(self._kind, name)

    def _document(self, record: T) -> Json:
        return _document(self._kind, self._record, record)

    def _read(self, source: Json) -> T:
        return read_entry(self._record, source)
