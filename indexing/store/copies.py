"""The compressed copy of each page, from which everything else about it can be made again.

A copy is a head, under its URL's id, and as many further parts as keep each document small. A part's id holds
the checksum of the whole, and the head is written last, so a copy is only ever replaced all at once.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import islice
from math import ceil

import xxhash

from indexing.records.page import Copy
from indexing.store.index import MGET_IDS, Index, Json, Write, all_of, term, terms
from indexing.urls import digest

PART_BYTES = 384 * 1024  # 512 KB in base 64
BATCH_BYTES = 32 * 1024 * 1024
BATCH_COPIES = 100
MAX_SAMPLED_BYTES = 1024 * 1024
PARTS_PER_REQUEST = 16
_SIZE_FIELDS = ("url", "size", "content_type")


class Copies(Index):
    def saving_parts(self, copy: Copy) -> Iterator[Write]:
        """All but the head; for most copies, nothing. Write them with a refresh, so that `sweep` finds them."""
        if len(copy.packed) <= PART_BYTES:
            return
        head = digest(copy.url)
        for number, key in enumerate(_part_ids(head, _extent(copy)), 1):
            document = {"site": copy.site, "part_of": head, "packed": _part(copy, number)}
            yield Write("index", self.name, key, document)

    def saving(self, copy: Copy, is_html: bool) -> Write:
        """The head."""
        document = {field.name: getattr(copy, field.name) for field in fields(copy)}
        document |= _extent(copy) | {"packed": _part(copy, 0)}
        if is_html and len(copy.packed) <= MAX_SAMPLED_BYTES:
            document["shuffle"] = digest(copy.url)[:8]
        return Write("index", self.name, digest(copy.url), document)

    def sweep(self, urls: Iterable[str]) -> None:
        """Delete the parts at these URLs that belong to no head: those of earlier, unfinished or removed copies."""
        remaining = map(digest, urls)
        while heads := list(islice(remaining, MGET_IDS)):
            query = terms("part_of", heads)
            if not self.count(query):
                continue
            parts = list(self.scan(query, _source=False))
            current = set()
            for head in self.get(heads, ("size", "checksum")):
                current.update(_part_ids(head.id, head.source))
            stale = (part["_id"] for part in parts if part["_id"] not in current)
            self.write((Write("delete", self.name, key) for key in stale), refresh=True)

    def read(self, urls: Iterable[str]) -> Iterator[Copy]:
        """Those that are whole, each fetched only shortly before it is yielded."""
        wanted = list(urls)
        for batch in self.batches(wanted) if len(wanted) > 1 else [wanted]:
            yield from self._read(batch)

    def batches(self, urls: Iterable[str]) -> Iterator[list[str]]:
        """The URLs that have copies, in groups whose copies fit in memory together."""
        batch: list[str] = []
        total = 0
        for head in self.get(map(digest, urls), _SIZE_FIELDS):
            size = _size(head.source)
            if batch and (total + size > BATCH_BYTES or len(batch) == BATCH_COPIES):
                yield batch
                batch, total = [], 0
            batch.append(head.source["url"])
            total += size
        if batch:
            yield batch

    def sample(self, site: str, size: int) -> list[Copy]:
        """An even draw from the site's HTML, the same each time."""
        self.refresh()
        query = all_of(term("site", site), {"exists": {"field": "shuffle"}})
        hits = self.search({"query": query, "size": size, "sort": ["shuffle"], "_source": _SIZE_FIELDS})["hits"]["hits"]
        heads = (hit["_source"] for hit in hits)
        return list(self._read([head["url"] for head in heads if _size(head) <= MAX_SAMPLED_BYTES]))

    def _read(self, urls: list[str]) -> Iterator[Copy]:
        for head in self.get(map(digest, urls)):
            source = head.source
            source["packed"] = b64decode(source["packed"])
            if keys := _part_ids(head.id, source):
                parts = (b64decode(part.source["packed"]) for part in self.get(keys, size=PARTS_PER_REQUEST))
                source["packed"] = b"".join((source["packed"], *parts))
                if _checksum(source["packed"]) != source["checksum"]:
                    continue
            yield Copy(**{field.name: source.pop(field.name) for field in fields(Copy)})


def _part(copy: Copy, number: int) -> str:
    return b64encode(copy.packed[number * PART_BYTES : (number + 1) * PART_BYTES]).decode()


def _extent(copy: Copy) -> Json:
    return {"size": len(copy.packed), "checksum": _checksum(copy.packed)}


def _part_ids(head: str, extent: Json) -> list[str]:
    count = ceil(extent.get("size", 0) / PART_BYTES)
    return [f"{head}-{extent['checksum']}-{number}" for number in range(1, count)]


def _checksum(packed: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(packed)


def _size(head: Json) -> int:
    """A copy of format 1 is one document of unstated size. Unless it is HTML, it may well fill a batch."""
    if "size" in head:
        return int(head["size"])
    return PART_BYTES if "html" in head["content_type"].lower() else BATCH_BYTES
