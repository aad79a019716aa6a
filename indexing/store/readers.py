"""A page's own access as the terms of its `readers` field, and the terms that an audience holds."""

from collections.abc import Sequence

from indexing.records.access import INHERITED, PUBLIC, SIGNED_IN, Access, Audience
from indexing.store.index import all_of, terms

_TERMS = {PUBLIC: "public", SIGNED_IN: "signed in", INHERITED: "inherited"}
_ACCESS = {word: access for access, word in _TERMS.items()}
_GROUP = "group "

RESTRICTED_ROWS = all_of(but=[terms("readers", [_TERMS[PUBLIC], _TERMS[INHERITED]])])


def reader_terms(access: Access) -> list[str]:
    return [_GROUP + name for name in access.groups] or [_TERMS[access]]


def read_access(readers: Sequence[str]) -> Access:
    return _ACCESS.get(readers[0]) or Access.of(False, (word.removeprefix(_GROUP) for word in readers))


def admitting(audience: Audience) -> list[str]:
    """The terms that let the audience in, whatever the URL."""
    return [_TERMS[PUBLIC], *(_GROUP + name for name in audience.memberships)]


def deferring(audience: Audience) -> list[str]:
    """The terms that let the audience in unless a rule on the URL keeps it out."""
    return [_TERMS[INHERITED]] if audience.name is None else [_TERMS[INHERITED], _TERMS[SIGNED_IN]]
