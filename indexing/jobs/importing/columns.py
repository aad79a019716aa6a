"""Sorting an entry's columns into fields, searchable text, and those that may be about access."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from config.errors import SilklineError
from config.tables import column_name
from indexing.jobs.importing.access_words import PRIVATE_WORDS, folded, suggests_access
from indexing.jobs.importing.entries import REPEATED
from indexing.jobs.importing.markup import flat
from indexing.jobs.importing.options import ACCESS_FIELDS, FIELDS, IGNORED, SEARCHABLE, ImportOptions

_UNNAMED = re.compile(r"|unnamed:?_\d+")  # the second as tables and data frames name them
_FIRST_UNNAMED = ("unnamed_1", "unnamed:_0")
_JSON_KEY = re.compile(r"""["']([^"']{1,60})["']\s*:""")


class Columns:
    """The columns of one entry. A nested key is named by its path, such as `meta.visibility`."""

    def __init__(self, values: Mapping[str, Any], options: ImportOptions) -> None:
        self._options = options
        self.names: set[str] = set()
        self.given: dict[str, dict[str, Any]] = defaultdict(dict)  # field -> column -> value
        self.doubtful: list[str] = []  # not mapped, and perhaps about access
        self.repeated: list[str] = []
        self.others: dict[str, Any] = self._sort(values, "", is_declared=False)
        self.fields = {name: self._choose(name) for name in list(self.given) if name not in ACCESS_FIELDS}

    def check(self) -> None:
        """Refuse what could be published by mistake."""
        if self.doubtful:
            names = list(dict.fromkeys(self.doubtful))
            raise SilklineError(
                f"{', '.join(map(repr, names))} may say who can read the row: use --map {names[0]}=private"
                f" (or =public, or =groups), --text {names[0]} or --ignore {names[0]}; in the API, map, text or ignore"
            )

    def _sort(self, value: Any, path: str, is_declared: bool) -> Any:
        """Note the fields within a value, and return what is left of it to search."""
        if isinstance(value, list):
            return [self._sort(item, path, is_declared) for item in value]
        if not isinstance(value, dict):
            return value
        left, seen = {}, set()
        for title, inner in value.items():
            name = column_name(title)
            column = f"{path}.{name}" if path else name
            self.names.add(column)
            meaning = self._options.meanings.get(column)
            if inner is REPEATED or name in seen:
                self.repeated.append(column)
            seen.add(name)
            if inner is REPEATED or meaning == IGNORED or _is_row_number(column, inner, meaning):
                continue
            if meaning is None and not is_declared and _is_doubtful(title, name, inner):
                self.doubtful.append(column)
            rest = self._sort(inner, column, is_declared or meaning == SEARCHABLE)
            if meaning in FIELDS:
                if column in self.given[meaning]:  # in each object of a list
                    self._gather(meaning, column, rest)
                else:
                    self.given[meaning][column] = rest
            if meaning not in FIELDS or (not path and meaning not in ACCESS_FIELDS):
                left[name] = rest
        return left

    def _gather(self, meaning: str, column: str, value: Any) -> None:
        earlier = self.given[meaning][column]
        self.given[meaning][column] = [*earlier, value] if isinstance(earlier, list) else [earlier, value]

    def _choose(self, name: str) -> Any:
        """The field's value. Of its usual columns the best is taken, and the others stay searchable."""
        cells = {column: value for column, value in self.given[name].items() if value not in (None, "")}
        chosen = [column for column in self._options.columns if column in cells]
        chosen = chosen or [column for column in FIELDS[name] if column in cells][:1]
        for column in chosen:
            self.others.pop(column, None)
        if len(chosen) > 1:
            return "\n".join(flat(cells[column]) for column in chosen)
        return cells[chosen[0]] if chosen else None


def _is_row_number(column: str, value: object, meaning: str | None) -> bool:
    return meaning is None and column in _FIRST_UNNAMED and str(value).isdigit()


def _is_doubtful(title: str, name: str, value: object) -> bool:
    """An empty cell does not clear a name: under `is_public` or `readers` it may mean nobody."""
    if suggests_access(title):
        return True
    if _UNNAMED.fullmatch(name):
        return bool(flat(value))
    if not isinstance(value, str):
        return False
    if name.endswith("status"):
        return folded(value) in PRIVATE_WORDS
    return value.startswith(("{", "[")) and any(map(suggests_access, _JSON_KEY.findall(value)))
