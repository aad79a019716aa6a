"""Accounts, and what signs them in."""

from dataclasses import dataclass

from indexing.records.access import Audience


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


@dataclass(frozen=True)
class SignIn:
    """A browser that is signed in. It ends when this record goes."""

    hash: str  # of the key in its cookie
    user: str
    stamp: str  # the user's, when it began
    expires: float
