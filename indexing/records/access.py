"""Who is asking, and who may read what."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

NOBODY = ""  # as a group: no one can be its member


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

    @property
    def is_private(self) -> bool:
        return self.public is False

    def within(self, outer: "Access") -> "Access":
        """What it comes to under an enclosing rule. Only naming groups, or the public, sets that rule aside."""
        if self.public or self.groups:
            return self
        return self if self.is_private and not outer.is_private else outer

    def restated(self, said: "Access") -> "Access":
        """Saying nothing never undoes a restriction."""
        return self if said == INHERITED and self.is_private else said

    def stricter(self, other: "Access") -> "Access":
        """What is left where two things are said of the same pages."""
        if self.groups and other.groups:
            return Access.of(False, set(self.groups) & set(other.groups) or {NOBODY})
        return max(self, other, key=lambda access: (bool(access.groups), access.is_private, bool(access.public)))


INHERITED, PUBLIC, SIGNED_IN = Access(), Access(True), Access(False)


@dataclass(frozen=True)
class AccessRule:
    """Who may read the URLs under a prefix. One that restricts outlives its site."""

    scope: str
    access: Access = INHERITED
    site: str = ""  # the one that it was made for
    found_on: str = ""  # for a discovered host, the page that led there
    changed_at: float = 0.0


@dataclass(frozen=True)
class DeletedRow:
    """What is kept of a private row, so that no pin, restore or later import shows it."""

    url: str
    access: Access


@dataclass(frozen=True)
class Audience:
    name: str | None = None
    groups: frozenset[str] = frozenset()
    is_admin: bool = False
    may_write: bool = False

    @cached_property
    def memberships(self) -> frozenset[str]:
        return frozenset(_composed(self.groups) - {NOBODY})

    def may_read(self, access: Access) -> bool:
        if self.is_admin or access.public:
            return True
        return self.name is not None and (not access.groups or not self.memberships.isdisjoint(access.groups))


def _composed(names: Iterable[str]) -> set[str]:
    """An accent may have been saved as one character or as two."""
    return {unicodedata.normalize("NFC", name) for name in names}


STRANGER = Audience()
OPERATOR = Audience("operator", is_admin=True, may_write=True)
