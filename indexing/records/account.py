"""Who is asking, and what they may see."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from indexing.records.site import Site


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


@dataclass(frozen=True)
class User:
    name: str
    password_hash: str = ""  # empty for a program, which has only tokens
    groups: tuple[str, ...] = ()
    is_admin: bool = False
    stamp: str = ""  # changes with the password, which ends its sessions

    def audience(self, may_write: bool = False) -> Audience:
        return Audience(self.name, frozenset(self.groups), self.is_admin, may_write)


@dataclass(frozen=True)
class Token:
    hash: str
    user: str
    may_write: bool = False


@dataclass(frozen=True)
class Attempts:
    key: str
    count: int
    since: float
