"""The compressed copy of each page, from which everything else about it can be made again."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import fields

from indexing.records.page import Copy
from indexing.store.index import Index, Json, Write, term
from indexing.urls import digest


class Copies(Index):
    def saving(self, copy: Copy) -> Write:
        document = {field.name: getattr(copy, field.name) for field in fields(copy)}
        document |= {"packed": b64encode(copy.packed).decode(), "shuffle": digest(copy.url)[:8]}
        return Write("index", self.name, digest(copy.url), document)

    def read(self, urls: Iterable[str]) -> Iterator[Copy]:
        return (_read(stored.source) for stored in self.get(map(digest, urls)))

    def sample(self, site: str, size: int) -> list[Copy]:
        """An even draw from the site, the same each time."""
        self.refresh()
        body = {"query": term("site", site), "size": size, "sort": ["shuffle"]}
        return [_read(hit["_source"]) for hit in self.search(body)["hits"]["hits"]]


def _read(source: Json) -> Copy:
    source["packed"] = b64decode(source["packed"])
    return Copy(**{field.name: source[field.name] for field in fields(Copy)})
