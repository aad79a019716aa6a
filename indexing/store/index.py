"""One index: reads and writes in bulk, none of which can fail silently."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from indexing.store.bulk import Bulk, Unwritten
from indexing.store.bulk import Revision as Revision
from indexing.store.bulk import Write as Write
from indexing.store.connection import Client, EngineError

Json = dict[str, Any]

MAX_BUCKETS = 60_000  # engines refuse more than 65,535
MGET_IDS = 2000
SCROLL = "10m"


@dataclass(frozen=True, slots=True)
class Stored:
    id: str
    source: Json
    revision: Revision


class Index:
    def __init__(self, client: Client, name: str, is_alias: bool = True) -> None:
        self.client, self.name, self._is_alias = client, name, is_alias

    def write(self, writes: Iterable[Write], refresh: bool = False) -> list[Write]:
        """Return, once all are acknowledged, those that lost a race or found their document gone.

        If the engine refuses a document, the others are written before DocumentRefused is raised.
        """
        unwritten = self.offer(writes, refresh)
        if unwritten.refused:
            raise unwritten.refused[0][1]
        return unwritten.lost

    def offer(self, writes: Iterable[Write], refresh: bool = False) -> Unwritten:
        """Like `write`, for a caller that can do without a document that the engine refuses."""
        return Bulk(self.client, self._is_alias, refresh).send(writes)

    def get(
        self, ids: Iterable[str], fields: Sequence[str] | bool = True, size: int = MGET_IDS, without: Sequence[str] = ()
    ) -> Iterator[Stored]:
        """By id, which sees unrefreshed writes. A shard that cannot answer is never taken for "absent"."""
        remaining = iter(ids)
        source: Json = {"source_excludes": without} if without else {"source": fields}
        while wanted := list(islice(remaining, size)):
            pauses = self.client.pauses()
            while True:
                documents = self.client.mget(index=self.name, ids=wanted, **source)["docs"]
                cause = next((document["error"] for document in documents if "error" in document), None)
                if cause is None:
                    break
                if not self.client.wait(pauses, failure := self.client.refusal(503, cause)):
                    raise failure
            yield from (_stored(document) for document in documents if document["found"])

    def search(self, body: Json, **parameters: str) -> Json:
        # Skipping the client's keyword methods saves a copy of the body, on the path of every query.
        answer: Json = self.client.perform_request(
            "POST",
            f"/{self.name}/_search",
            params={"allow_partial_search_results": "false", **parameters},
            headers={"content-type": "application/json"},
            body=body,
        ).body
        return answer

    def scan(self, query: Json | None = None, size: int = 1000, **body: Any) -> Iterator[Json]:
        """Every hit, as of now."""
        self.refresh()
        request = {"query": query or {"match_all": {}}, "size": size, "sort": ["_doc"], **body}
        answer = self.search(request, scroll=SCROLL)
        expected, seen = answer["hits"]["total"]["value"], 0
        try:
            while hits := answer["hits"]["hits"]:
                yield from hits
                if (seen := seen + len(hits)) >= expected:
                    break
                answer = self.client.scroll(scroll_id=answer["_scroll_id"], scroll=SCROLL).body
            if seen != expected:
                raise EngineError(f"The search engine lost its place in {self.name}; run the command again")
        finally:
            if not sys.is_finalizing():  # by then the client has no connections left, and would wait for one
                with suppress(EngineError):
                    self.client.clear_scroll(scroll_id=answer["_scroll_id"])

    def count(self, query: Json | None = None) -> int:
        body = {"query": query or {"match_all": {}}, "size": 0, "track_total_hits": True}
        return int(self.search(body)["hits"]["total"]["value"])

    def tally(self, field: str, query: Json | None = None) -> dict[str, int]:
        body = {"query": query or {"match_all": {}}, "size": 0}
        answer = self.search(body | {"aggs": {"by": {"terms": {"field": field, "size": MAX_BUCKETS}}}})
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["by"]["buckets"]}

    def delete_where(self, query: Json) -> None:
        self.write(Write("delete", self.name, hit["_id"]) for hit in self.scan(query, 5000, _source=False))
        self.refresh()

    def refresh(self) -> None:
        self.client.indices.refresh(index=self.name)


def _stored(document: Json) -> Stored:
    return Stored(document["_id"], document.get("_source", {}), (document["_seq_no"], document["_primary_term"]))


def term(field: str, value: object) -> Json:
    return {"term": {field: value}}


def terms(field: str, values: Iterable[object]) -> Json:
    return {"terms": {field: list(values)}}


def all_of(*clauses: Json, but: Sequence[Json] = ()) -> Json:
    return {"bool": {"filter": list(clauses), "must_not": list(but)}}


def any_of(*clauses: Json) -> Json:
    return {"bool": {"should": list(clauses), "minimum_should_match": 1}}
