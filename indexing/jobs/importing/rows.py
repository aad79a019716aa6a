"""Data with no pages: rows and JSON objects, each made into a small HTML page that is then read like any other."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from itertools import chain
from typing import Any, BinaryIO
from urllib.parse import quote

import orjson

from config.errors import SilklineError
from config.site_url import site_url
from config.tables import column_name, is_garbled, read_table, text_lines
from indexing.content.copies import MAX_HTML_BYTES
from indexing.content.html.metadata import whole_date
from indexing.records.access import INHERITED, Access
from indexing.records.site import IMPORTED
from indexing.urls import normalize

MAX_ID_LENGTH = 200
_ALIASES = {
    "id": ("id", "_id"),
    "url": ("url", "link"),
    "title": ("title", "name", "subject"),
    "text": ("text", "body", "content"),
    "html": ("html",),
    "description": ("description", "summary"),
    "published": ("published", "date"),
    "language": ("language", "lang"),
    "groups": ("groups", "group"),
    "private": ("private",),
}
_YES, _NO = ("true", "yes", "1", "y", "t", "x"), ("false", "no", "0", "n", "f", "")


class BadRow(SilklineError):
    pass


@dataclass(frozen=True, slots=True)
class Row:
    key: str  # the address of its id, or else its URL
    url: str
    html: str | None = None  # None deletes it
    access: Access = INHERITED
    is_markup: bool = False  # its HTML came from outside, and so is parsed in a worker


Numbered = tuple[int, Row | BadRow]


def read_rows(stream: BinaryIO, name: str, deleting: bool = False) -> Iterator[Numbered]:
    """JSON Lines, a JSON list or CSV, known by its first character."""
    lines = text_lines(stream)
    leading = []
    for line in lines:
        leading.append(line)
        if line.strip():
            break
    opening, lines = "".join(leading).lstrip(), chain(leading, lines)
    if not opening:
        raise SilklineError(f"{name} is empty")
    if opening.startswith("[") or opening.rstrip() == "{":
        yield from from_json(_whole_json("".join(lines), name), deleting)
    elif opening.startswith("{"):
        yield from ((n, _from_line(line, deleting)) for n, line in enumerate(lines, 1) if line.strip())
    else:
        keys = {*_ALIASES["id"], *_ALIASES["url"]}
        for record in read_table(lines, name, lambda columns: not keys.isdisjoint(columns), "an id or a url column"):
            yield record.line, BadRow(record.problem) if record.problem else _checked(record.values, deleting)


def from_json(data: Any, deleting: bool = False) -> Iterator[Numbered]:
    """One object, a list of them, or a list under "documents"."""
    if isinstance(data, dict):
        data = data["documents"] if isinstance(data.get("documents"), list) else [data]
    return ((number, _checked(fields, deleting)) for number, fields in enumerate(data, 1))


def _whole_json(text: str, name: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise SilklineError(f"{name} is not valid JSON: {error}") from None


def _from_line(line: str, deleting: bool) -> Row | BadRow:
    if is_garbled(line):
        return BadRow("it is not UTF-8")
    try:
        return _checked(orjson.loads(line), deleting)
    except orjson.JSONDecodeError as error:
        return BadRow(f"it is not valid JSON ({error.msg}, at character {error.pos + 1})")


def _checked(fields: object, deleting: bool) -> Row | BadRow:
    try:
        if not isinstance(fields, dict):
            raise BadRow("it must be a JSON object")
        return _row({column_name(name): value for name, value in fields.items()}, deleting)
    except SilklineError as error:
        return BadRow(str(error))
    except RecursionError:
        return BadRow("it is nested too deeply")


def _row(fields: dict[str, Any], deleting: bool) -> Row:
    if all(fields.get(name) for name in _ALIASES["groups"]):
        raise BadRow("it has both groups and group")
    if lookalike := next((name for name in fields if "groups" in name and name != "groups" and fields[name]), None):
        # Taken for text, a misnamed column would leave the document public.
        raise BadRow(f"rename {lookalike!r}: to groups if it says who may see this, or else to another word")
    given: dict[str, Any] = {}
    for name, aliases in _ALIASES.items():
        if alias := next((alias for alias in aliases if fields.get(alias) not in (None, "")), None):
            given[name] = fields.pop(alias)
    identifier, url = _flat(given.get("id")), _url(_flat(given.get("url")))
    identifier = re.sub(r"^(\d+)\.0$", r"\1", identifier)  # as data frames export whole numbers
    if not (identifier or url) or len(identifier) > MAX_ID_LENGTH:
        raise BadRow(f"it needs a url, or an id of at most {MAX_ID_LENGTH} characters")
    key = f"{IMPORTED}id-{quote(identifier, safe='')}" if identifier else url
    if deleting or fields.pop("delete", None) is True:
        return Row(key, url or key)
    html = _html(given, fields, identifier or url)
    if len(html) > MAX_HTML_BYTES // 2:
        raise BadRow(f"it has more than {MAX_HTML_BYTES // 2:,} characters")
    return Row(
        key,
        url or key,
        html,
        Access.of(False if _flag(given) else None, _groups(given.get("groups", []))),
        "html" in given,
    )


def _url(text: str) -> str:
    url = text and normalize(site_url(text))
    if url is None or url.startswith(IMPORTED):
        raise BadRow("its url is too long, or is reserved")
    return url


def _groups(value: object) -> tuple[str, ...]:
    names = re.split(r"[,;|\n]", value.strip("[]{}")) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise BadRow("its groups must be a list of names")
    return tuple(sorted({bare for name in names if (bare := name.strip(" \"'\xa0"))}))


def _flag(given: Mapping[str, Any]) -> bool:
    if (word := _flat(given.get("private")).lower()) not in _YES + _NO:
        raise BadRow(f"private must be true or false, not {word[:40]!r}")
    return word in _YES


def _html(given: Mapping[str, Any], others: Mapping[str, Any], name: str) -> str:
    title, text, description, language, written = (
        _flat(given.get(field)) for field in ("title", "text", "description", "language", "published")
    )
    extras = [f"{field.replace('_', ' ')}: {flat}" for field, value in others.items() if (flat := _flat(value))]
    markup = _flat(given.get("html"))
    if not (title or text or markup or description or extras):
        raise BadRow("it has no title, text or other field to search")
    published = written and whole_date(written)
    if published is None:
        raise BadRow(f"its date {written[:40]!r} is incomplete or can be read two ways: write it as 2024-05-17")
    meta = {"description": description, "date": published and published.isoformat()}
    head = "".join(f'<meta name="{key}" content="{escape(value)}">' for key, value in meta.items() if value)
    head += f"<title>{escape(title or name)}</title>" if title or not markup else ""
    lines = "".join(f"<p>{escape(line)}</p>" for line in (*(text or description).splitlines(), *extras) if line)
    opening = f'<html lang="{escape(language)}">' if language else ""
    return f"<!doctype html>{opening}{head}{markup}" + (f"<main>{lines}</main>" if lines and not markup else lines)


def _flat(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return ", ".join(filter(None, map(_flat, value)))
    return "" if value is None else str(value).strip()
