"""Who may read a row, from its own cells and from what is said of its file. Doubt goes the private way."""

import re
from collections.abc import Mapping
from typing import Any

from config.errors import SilklineError
from indexing.jobs.importing.access_words import NO, PRIVATE_WORDS, PUBLIC_WORDS, YES, folded
from indexing.records.access import Access


def row_access(given: Mapping[str, Mapping[str, Any]], of_file: Access) -> Access:
    """`given` holds each field's values, by column."""
    said = {of_file.public}
    for field in ("private", "public"):
        said.update(_is_public(field, column, value) for column, value in given.get(field, {}).items())
    said.discard(None)
    cells = given.get("groups", {})
    lists = {names for value in cells.values() if (names := group_names(value))}
    if len(lists) > 1:
        raise SilklineError(f"it has both {' and '.join(cells)}")
    if None in cells.values() and not (said or lists):
        raise SilklineError("its groups are null: give [] if it has none, or say whether it is public")
    return Access.of(all(said) if said else None, lists.pop() if lists else of_file.groups)


def group_names(value: object) -> frozenset[str]:
    if value is None or value == [] or (isinstance(value, str) and value.strip() in ("", "[]", "{}")):
        return frozenset()
    names = re.split(r"[,;|\r\n]", value.strip().strip("[]{}")) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise SilklineError("its groups must be a list of names")
    if found := frozenset(bare for name in names if (bare := name.strip(" \t\"'\xa0"))):
        return found
    raise SilklineError(f"the groups {str(value)[:40]!r} hold no name")


def _is_public(field: str, column: str, value: object) -> bool | None:
    word = "" if value is None else folded(str(value))
    if not word:  # a box that is not ticked under "public" is a no
        return False if field == "public" else None
    if word in YES:
        return field == "public"
    if word in NO:
        return field == "private"
    if word in PUBLIC_WORDS | PRIVATE_WORDS:
        return word in PUBLIC_WORDS
    raise SilklineError(f"{column} must be true, false, public or private, not {str(value)[:40]!r}")
