"""Which URL holds each content hash. A search would miss unrefreshed pages; `create` cannot."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from indexing.store.index import Index, Write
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
