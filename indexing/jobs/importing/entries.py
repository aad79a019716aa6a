"""CSV, JSON and JSON Lines, cut into entries whose columns have no meaning yet."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, zip_longest
from typing import Any, BinaryIO

import orjson

from config.errors import SilklineError
from config.tables import is_garbled, read_table, text_lines
from indexing.jobs.importing.access_words import suggests_access
from indexing.jobs.importing.options import ImportOptions

REPEATED = object()  # the value of a key that its JSON object has twice


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    values: dict[str, Any] = field(default_factory=dict)  # by title, as the file spells it
    problem: str = ""
    is_short: bool = False


def file_entries(stream: BinaryIO, name: str, options: ImportOptions) -> Iterator[Entry]:
    """If reading fails half way, the last entry says so, and those before it stand."""
    line = 0
    try:
        for entry in _entries(text_lines(stream), name, options):
            line = entry.line
            yield entry
    except (SilklineError, OSError) as error:
        if not line:
            raise
        yield Entry(line + 1, problem=f"nothing from here on could be read: {error}")


def json_entries(data: Any) -> Iterator[Entry]:
    """One object, a list of them, or a list under "documents"."""
    if isinstance(data, dict) and isinstance(data.get("documents"), list):
        if beside := next(filter(suggests_access, data), None):
            raise SilklineError(f'{beside!r} beside "documents" is not read: put it in each document')
        data = data["documents"]
    elif isinstance(data, dict):
        data = [data]
    return (_entry(number, value) for number, value in enumerate(data, 1))


def parse_json(text: str | bytes) -> Any:
    """Keeps every digit of a number, and marks a repeated key. Raises ValueError."""
    try:
        orjson.loads(text)  # the stricter judge: it takes no NaN and no half of a character
        return json.loads(text, object_pairs_hook=_object, parse_float=Decimal)
    except (RecursionError, ArithmeticError):
        raise json.JSONDecodeError("it is nested too deeply, or has an endless number", "", 0) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        values[key] = REPEATED if key in values else value
    return values


def _entries(lines: Iterator[str], name: str, options: ImportOptions) -> Iterator[Entry]:
    """The format is known by the first character."""
    leading = []
    for line in lines:
        leading.append(line)
        if line.strip():
            break
    opening, lines = "".join(leading).lstrip(), chain(leading, lines)
    if not opening:
        raise SilklineError(f"{name} is empty")
    if opening.startswith("[") or opening.rstrip() == "{":
        try:
            return json_entries(parse_json("".join(lines)))
        except ValueError as error:
            raise SilklineError(f"{name} is not valid JSON: {error}") from None
    if opening.startswith("{"):
        return (_json_line(number, line) for number, line in enumerate(lines, 1) if line.strip())
    return _table(lines, name, options)


def _table(lines: Iterator[str], name: str, options: ImportOptions) -> Iterator[Entry]:
    keys = {column for column, meaning in options.meanings.items() if meaning in ("id", "url")}
    mapped = " or ".join(repr(column) for column in options.columns if column in keys)
    wanted = f"the column {mapped}" if mapped else "an id or a url column (name another with --map COLUMN=id)"
    for record in read_table(lines, name, lambda columns: not keys.isdisjoint(columns), wanted, options.meanings):
        values = dict(zip_longest(record.titles, record.cells[: len(record.titles)], fillvalue=""))
        yield Entry(record.line, values, record.problem, record.is_short)


def _json_line(number: int, line: str) -> Entry:
    if is_garbled(line):
        return Entry(number, problem="it is not UTF-8")
    try:
        return _entry(number, parse_json(line))
    except json.JSONDecodeError as error:
        return Entry(number, problem=f"it is not valid JSON ({error.msg}, at character {error.pos + 1})")


def _entry(number: int, value: object) -> Entry:
    return Entry(number, value) if isinstance(value, dict) else Entry(number, problem="it must be a JSON object")
