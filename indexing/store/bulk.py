"""Sending writes in bulk, and telling a document that the engine will never take from an engine in trouble."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import orjson

from indexing.store.connection import Client, DocumentRefused, EngineError

Revision = tuple[int, int]  # sequence number and primary term, for compare-and-set

LARGE_BYTES = 64 * 1024  # no server's limit is lower, so a 429 for less only means "busy"
SUSPECT_TRIES = 3  # a large document is tried so often, on whichever nodes, before it is suspected
REFUSING_PROBES = 3  # and is refused once so many small writes in a row have passed between its tries
_LOST_RACE = ("version_conflict_engine_exception", "document_missing_exception")
_OBJECTIONS = (400, 413)


@dataclass(slots=True)
class Write:
    action: Literal["index", "create", "update", "delete"]
    index: str
    id: str
    document: object = None
    revision: Revision | None = None

    def lines(self) -> bytes:
        header: dict[str, Any] = {"_index": self.index, "_id": self.id}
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
class Unwritten:
    lost: list[Write] = field(default_factory=list)  # they lost a race, or found their document gone
    refused: list[tuple[Write, DocumentRefused]] = field(default_factory=list)


Chunk = list[tuple[Write, bytes]]


class Bulk:
    """One run of writes, in as many requests as it takes."""

    def __init__(self, client: Client, require_alias: bool, refresh: bool) -> None:
        self._client = client
        self._unwritten = Unwritten()
        self._parameters = {
            "require_alias": require_alias,  # or a cluster would invent an index for a lost one
            "refresh": refresh,
            "filter_path": "errors,items.*.status,items.*.error",
        }

    def send(self, writes: Iterable[Write]) -> Unwritten:
        chunk: Chunk = []
        size = 0
        for write in writes:
            lines = write.lines()
            if size + len(lines) > self._client.bulk_bytes:
                self._send(chunk)
                chunk, size = [], 0
            chunk.append((write, lines))
            size += len(lines)
        self._send(chunk)
        return self._unwritten

    def _send(self, chunk: Chunk) -> None:
        if len(chunk) > 1 and _size(chunk) > self._client.bulk_bytes:
            self._send_halves(chunk)
            return
        pauses = self._client.pauses()
        tries = passed_probes = 0
        while chunk:
            chunk, error = self._try(chunk)
            if error is None:
                return
            tries += 1
            is_suspect = _may_be_to_blame(chunk, error)
            if is_suspect and len(chunk) > 1:  # one document can bring down all that travel with it
                self._send_halves(chunk)
                return
            write = chunk[0][0]
            is_certain = error.status in _OBJECTIONS
            if is_suspect and (is_certain or tries >= SUSPECT_TRIES):
                trouble = self._probe(write.index)
                passed_probes = 0 if trouble else passed_probes + 1
                if passed_probes >= (1 if is_certain else REFUSING_PROBES):
                    self._unwritten.refused.append((write, DocumentRefused(error, _size(chunk))))
                    return
                error = trouble or error
            if not self._outwait(write.index, error, pauses):
                raise error

    def _send_halves(self, chunk: Chunk) -> None:
        half = len(chunk) // 2
        self._send(chunk[:half])
        self._send(chunk[half:])

    def _try(self, chunk: Chunk) -> tuple[Chunk, EngineError | None]:
        """Return what is still to be written, and why the first of that failed."""
        left: Chunk = []
        first = None
        for entry, error in zip(chunk, self._request(chunk), strict=True):
            if error and error.kind in _LOST_RACE:
                self._unwritten.lost.append(entry[0])
            elif error:
                left.append(entry)
                first = first or error
        return left, first

    def _request(self, chunk: Chunk) -> list[EngineError | None]:
        """The error of each write. That of the request as a whole goes for all of them."""
        client = self._client
        body = b"".join(lines for _, lines in chunk)
        headers = {"content-type": "application/x-ndjson"}
        try:
            answer = client.request_once("PUT", "/_bulk", params=self._parameters, headers=headers, body=body).body
        except EngineError as error:
            if error.status == 413:
                client.bulk_bytes = min(client.bulk_bytes, max(len(body) // 2, LARGE_BYTES))
            return [error] * len(chunk)
        if not answer["errors"]:
            return [None] * len(chunk)
        results = (result for item in answer["items"] for result in item.values())
        return [client.refusal(result["status"], result["error"]) if "error" in result else None for result in results]

    def _probe(self, index: str) -> EngineError | None:
        """What stops even a tiny write, if anything does. An update of no document changes nothing."""
        write = Write("update", index, "probe", {})
        (error,) = self._request([(write, write.lines())])
        return error if error and error.kind not in _LOST_RACE else None

    def _outwait(self, index: str, error: EngineError, pauses: Iterator[float]) -> bool:
        """Pause before another try, or return False if there is no point in one."""
        client = self._client
        is_blocked = error.kind == "cluster_block_exception"
        if is_blocked and error.status == 403 and client.on_block and client.on_block(index):
            return True
        return (is_blocked or error.is_disk_full or client.may_pass(error)) and client.wait(pauses, error)


def _may_be_to_blame(chunk: Chunk, error: EngineError) -> bool:
    """Elasticsearch answers a document that is too large for its heap as it does any write when it is busy."""
    if error.status == 429:
        return not error.is_disk_full and _size(chunk) > LARGE_BYTES
    return error.status in _OBJECTIONS


def _size(chunk: Chunk) -> int:
    return sum(len(lines) for _, lines in chunk)
