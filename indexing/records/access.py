"""Who is asking, and who may read what."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from indexing.records.site import Site


@dataclass(frozen=True, slots=True)
class Access:
    """What is said of who may read something. With no groups and no word on `public`, it inherits."""

    public: bool | None = None
    groups: tuple[str, ...] = ()

    @classmethod
    def of(cls, public: bool | None, groups: Iterable[str] = ()) -> "Access":
        """In its one spelling, so that equal access compares equal. Groups overrule `public`."""
        names = tuple(sorted(_composed(groups)))
        return cls(False if names else public, names)


INHERITED, PUBLIC, SIGNED_IN = Access(), Access(True), Access(False)


@dataclass(frozen=True)
class Audience:
    name: str | None = None
    groups: frozenset[str] = frozenset()
    is_admin: bool = False
    may_write: bool = False

    def may_see(self, site: Site) -> bool:
        if self.is_admin or not site.is_private:
            return True
        wanted = site.options.groups
        return self.name is not None and (not wanted or not _composed(self.groups).isdisjoint(_composed(wanted)))


def _composed(names: Iterable[str]) -> set[str]:
    """An accent may have been saved as one character or as two."""
    return {unicodedata.normalize("NFC", name) for name in names}


STRANGER = Audience()
OPERATOR = Audience("operator", is_admin=True, may_write=True)
