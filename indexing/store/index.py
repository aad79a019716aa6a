"""One index: reads and writes in bulk, none of which can fail silently."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import orjson

from indexing.store.connection import BUSY, Client, EngineError

Json = dict[str, Any]
Revision = tuple[int, int]  # sequence number and primary term, for compare-and-set

BULK_BYTES = 8 * 1024 * 1024
MAX_BUCKETS = 60_000  # engines refuse more than 65,535
MGET_IDS = 2000
SCROLL = "10m"


@dataclass(slots=True)
class Write:
    action: Literal["index", "create", "update", "delete"]
    index: str
    id: str
    document: object = None
    revision: Revision | None = None

    def lines(self) -> bytes:
        header: Json = {"_index": self.index, "_id": self.id}
        if self.revision:
            header["if_seq_no"], header["if_primary_term"] = self.revision
        elif self.action == "update":
            header["retry_on_conflict"] = 5
        head = orjson.dumps({self.action: header}, option=orjson.OPT_APPEND_NEWLINE)
        if self.action == "delete":
            return head
        body = {"doc": self.document} if self.action == "update" else self.document
        return head + orjson.dumps(body, default=tuple, option=orjson.OPT_APPEND_NEWLINE)


@dataclass(frozen=True, slots=True)
class Stored:
    id: str
    source: Json
    revision: Revision


class Index:
    def __init__(self, client: Client, name: str, is_alias: bool = True) -> None:
        self.client, self.name, self._is_alias = client, name, is_alias

    def write(self, writes: Iterable[Write], refresh: bool = False) -> list[Write]:
        """Return, once all are acknowledged, those that lost a race or found their document gone."""
        lost: list[Write] = []
        chunk: list[tuple[Write, bytes]] = []
        size = 0
        for write in writes:
            chunk.append((write, write.lines()))
            size += len(chunk[-1][1])
            if size > BULK_BYTES:
                lost += self._send(chunk, refresh)
                chunk, size = [], 0
        return lost + self._send(chunk, refresh)

    def _send(self, chunk: list[tuple[Write, bytes]], refresh: bool) -> list[Write]:
        lost: list[Write] = []
        pauses = self.client.pauses()
        while chunk:
            try:
                answer = self.client.bulk(
                    operations=[b"".join(lines for _, lines in chunk)],  # type: ignore[list-item]
                    refresh=refresh or None,
                    require_alias=self._is_alias,  # or a cluster would invent an index for a lost one
                    filter_path="errors,items.*.status,items.*.error",
                )
            except EngineError as error:
                if error.status != 413 or len(chunk) == 1:
                    raise
                half = len(chunk) // 2
                return lost + self._send(chunk[:half], refresh) + self._send(chunk[half:], refresh)
            again, failure = [], None
            for entry, item in zip(chunk, answer["items"], strict=True) if answer["errors"] else ():
                (result,) = item.values()
                if "error" not in result:
                    continue
                failure = self.client.refusal(result["status"], result["error"])
                if failure.kind in ("version_conflict_engine_exception", "document_missing_exception"):
                    lost.append(entry[0])
                elif failure.status in BUSY or failure.kind == "cluster_block_exception":
                    again.append(entry)
                    passing = failure
                else:
                    raise failure
            if again and not self._block_is_passing(again[0][0], passing) and not self.client.wait(pauses, passing):
                raise passing
            chunk = again
        return lost

    def _block_is_passing(self, write: Write, failure: EngineError) -> bool:
        on_block = self.client.on_block
        return failure.status == 403 and on_block is not None and on_block(write.index)

    def get(self, ids: Iterable[str], fields: Sequence[str] | bool = True) -> Iterator[Stored]:
        """By id, which sees unrefreshed writes. A shard that cannot answer is never taken for "absent"."""
        remaining = iter(ids)
        while wanted := list(islice(remaining, MGET_IDS)):
            pauses = self.client.pauses()
            while True:
                documents = self.client.mget(index=self.name, ids=wanted, source=fields)["docs"]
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
