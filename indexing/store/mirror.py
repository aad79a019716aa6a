"""A process's own copy of a table, kept current at the cost of what has changed and not of what there is."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from indexing.store.index import Index, Json, term, terms

T = TypeVar("T")
Fingerprint = tuple[int, float]  # how many records, and the sum of their checksums
_ONE_REQUEST = 10_000


def fingerprints(index: Index, kinds: Iterable[str]) -> dict[str, Fingerprint]:
    by_kind = {"terms": {"field": "kind"}, "aggs": {"sum": {"sum": {"field": "checksum"}}}}
    answer = index.search({"query": terms("kind", kinds), "size": 0, "aggs": {"kinds": by_kind}})
    return {row["key"]: (row["doc_count"], row["sum"]["value"]) for row in answer["aggregations"]["kinds"]["buckets"]}


class Mirror(Generic[T]):
    def __init__(self, index: Index, kind: str, read: Callable[[Json], T], without: str) -> None:
        self._index, self.kind, self._read, self._without = index, kind, read, without
        self._records: dict[str, tuple[int, T]] = {}
        self._fingerprint: Fingerprint = (0, 0)

    def records(self) -> list[T]:
        return [record for _, record in self._records.values()]

    def update(self, latest: dict[str, Fingerprint]) -> bool:
        """Return whether anything had to be read."""
        if latest.get(self.kind, (0, 0)) == self._fingerprint:
            return False
        listed = {hit["_id"]: hit.get("fields", {}).get("checksum", [0])[0] for hit in self._listing()}
        current = {key: known for key, known in self._records.items() if listed.get(key) == known[0]}
        without = [f"value.{self._without}"] if self._without else []
        for stored in self._index.get(listed.keys() - current.keys(), without=without):
            current[stored.id] = (stored.source.get("checksum", 0), self._read(stored.source))
        self._records = current
        self._fingerprint = (len(current), sum(checksum for checksum, _ in current.values()))
        return True

    def _listing(self) -> Iterable[Json]:
        query, columns = term("kind", self.kind), {"_source": False, "docvalue_fields": ["checksum"]}
        hits: list[Json] = self._index.search({"query": query, "size": _ONE_REQUEST, **columns})["hits"]["hits"]
        return hits if len(hits) < _ONE_REQUEST else self._index.scan(query, _ONE_REQUEST, **columns)
