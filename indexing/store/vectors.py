"""Passages' vectors, as plain data: one document for each page, under the page's id."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy

from indexing.records.page import checksum
from indexing.records.vectors import PASSAGE, PageVectors, Totals
from indexing.store.index import Index, Json, Write, term
from indexing.urls import digest

_READ_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Embedded:
    """What is known of a page's vectors without reading them."""

    version: str
    model: str
    passages: int
    is_complete: bool


class VectorIndex(Index):
    def saving(self, page: PageVectors) -> Write:
        source = {
            "url": page.url,
            "site": page.site,
            "version": page.version,
            "checksum": checksum(page.version),
            "model": page.model,
            "is_complete": page.is_complete,
            "count": len(page.passages),
            "passages": b64encode(page.passages.tobytes()).decode(),
            "vectors": b64encode(page.vectors.tobytes()).decode(),
        }
        return Write("index", self.name, digest(page.url), source)

    def remove(self, urls: Iterable[str]) -> None:
        self.write((Write("delete", self.name, digest(url)) for url in urls), refresh=True)

    def read(self, urls: Iterable[str]) -> Iterator[PageVectors]:
        return (_read(stored.source) for stored in self.get(map(digest, urls), size=_READ_AT_ONCE))

    def listed(self) -> dict[str, Embedded]:
        """By URL."""
        columns = ["url", "version", "model", "count", "is_complete"]
        rows = (hit["fields"] for hit in self.scan(size=5000, _source=False, docvalue_fields=columns))
        return {row["url"][0]: Embedded(*(row[name][0] for name in columns[1:])) for row in rows}

    def totals(self, model: str) -> Totals:
        sums: Json = {name: {"sum": {"field": name}} for name in ("count", "checksum")}
        sums["complete"] = {"filter": term("is_complete", True)}
        answer = self.search({"query": term("model", model), "size": 0, "track_total_hits": True, "aggs": sums})
        found = answer["aggregations"]
        return Totals(
            pages=answer["hits"]["total"]["value"],
            passages=int(found["count"]["value"]),
            checksum=int(found["checksum"]["value"]),
            complete_pages=found["complete"]["doc_count"],
        )


def _read(source: Json) -> PageVectors:
    passages = numpy.frombuffer(b64decode(source["passages"]), PASSAGE)
    vectors = numpy.frombuffer(b64decode(source["vectors"]), numpy.int8)
    return PageVectors(
        **{name: source[name] for name in ("url", "site", "version", "model", "is_complete")},
        passages=passages,
        vectors=vectors.reshape(len(passages), len(vectors) // max(len(passages), 1)),
    )
