"""Which URL holds each content hash, and each imported row's id.

A search would miss unrefreshed pages; `create` and a read by id cannot.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from indexing.records.site import ROWS
from indexing.store.index import Index, Json, Write
from indexing.urls import digest, preference


@dataclass(frozen=True, slots=True)
class Claim:
    site: str
    content_hash: str
    url: str
    defers: bool = False  # its page names another URL as canonical

    @property
    def id(self) -> str:
        return claim_id(self.site, self.content_hash)

    def beats(self, other: "Claim") -> bool:
        return (self.defers, preference(self.url)) < (other.defers, preference(other.url))


def claim_id(site: str, content_hash: str) -> str:
    return digest(site, content_hash)


class Claims(Index):
    def stake(self, claims: Mapping[str, Claim]) -> dict[str, Claim]:
        """Return the earlier claims that stood in the way."""
        taken = self.write(Write("create", self.name, key, claim) for key, claim in claims.items())
        return {stored.id: Claim(**stored.source) for stored in self.get(write.id for write in taken)}

    def replace(self, claims: Iterable[Claim]) -> None:
        self.write(Write("index", self.name, claim.id, claim) for claim in claims)

    def row_urls(self, keys: Iterable[str]) -> dict[str, str]:
        return {stored.source["key"]: stored.source["url"] for stored in self.get(map(row_claim_id, keys))}

    def place_rows(self, urls: Mapping[str, str | None]) -> None:
        """Note each key's URL, or with None forget it."""
        self.write(
            Write("index" if url else "delete", self.name, row_claim_id(key), url and row_claim(key, url))
            for key, url in urls.items()
        )


def row_claim_id(key: str) -> str:
    return digest("row", key)


def row_claim(key: str, url: str) -> Json:
    return {"site": ROWS.id, "key": key, "url": url}
