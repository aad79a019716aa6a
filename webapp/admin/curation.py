"""Pins, synonyms and directory categories."""

import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from config.errors import SilklineError
from config.web import Category, Pin, SynonymGroup
from indexing.store.tables import Table
from indexing.urls import digest
from webapp.admin.forms import done, read_form
from webapp.services import services

MODELS: dict[str, type[BaseModel]] = {"pins": Pin, "synonyms": SynonymGroup, "categories": Category}
_KIND = "/<any(pins, synonyms, categories):kind>"
_STALE = "That entry has been changed or deleted since the page was loaded. The list shows what there is now."
blueprint = Blueprint("curation", __name__)


class Conflict(SilklineError):
    pass


@blueprint.get(_KIND)
def page(kind: str, problem: str = "") -> str:
    stored = _stored(kind)
    asked = request.args.get("edit") or request.form.get("replaces", "")
    if asked and asked not in stored:
        problem = problem or _STALE
    editing = stored.get(request.args.get("edit", ""))
    return render_template(
        f"admin/{kind}.html",
        kind=kind,
        entries=[
            *((None, entry) for entry in _configured(kind)),
            *sorted(stored.items(), key=lambda pair: str(pair[1])),
        ],
        values=editing.model_dump() if editing else request.values,
        replaces=asked if asked in stored else "",
        clicks=services().store.usage.pin_clicks() if kind == "pins" else {},
        problem=problem,
    )


@blueprint.post(_KIND)
def save(kind: str) -> ResponseReturnValue:
    try:
        entry, stored = read_form(MODELS[kind]), _stored(kind)
        version = request.form.get("replaces")
        old = stored.get(version or "")
        if version and old is None:
            raise Conflict(_STALE)
        if _identity(entry) in map(_identity, _configured(kind)):
            raise SilklineError(f"{_label(entry)} is set in the configuration file, which wins")
        is_new = old is None or _identity(old) != _identity(entry)
        if is_new and _identity(entry) in map(_identity, stored.values()):
            raise _exists(entry)
        _replace(_table(kind), old, entry)
    except SilklineError as error:
        return page(kind, str(error)), 409 if isinstance(error, Conflict) else 400
    return done("Saved. It applies within a second.", ".page", kind=kind)


@blueprint.post(f"{_KIND}/<key>/delete")
def delete(kind: str, key: str) -> ResponseReturnValue:
    old = _stored(kind).get(key)
    if old is None or not _swap(_table(kind), _key(old), old, None):
        return page(kind, _STALE), 409
    return done("Deleted.", ".page", kind=kind)


def _replace(table: Table[Any], old: BaseModel | None, new: BaseModel) -> None:
    """The new entry is stored before the old one goes, so that a failure between the two loses neither."""
    if old and _key(old) == _key(new):
        if not _swap(table, _key(old), old, new):
            raise Conflict(_STALE)
        return
    if not _swap(table, _key(new), None, new):
        raise _exists(new)
    if old and not _swap(table, _key(old), old, None):
        _swap(table, _key(new), new, None)
        raise Conflict(_STALE)


def _swap(table: Table[Any], key: str, expected: BaseModel | None, new: BaseModel | None) -> bool:
    """Change a record only if it is as expected, and say whether it was."""
    matched = False

    def change(found: BaseModel | None) -> BaseModel | None:
        nonlocal matched
        matched = found == expected
        return new if matched else found

    table.change(key, change)
    return matched


def _configured(kind: str) -> Sequence[BaseModel]:
    settings = services().settings
    if kind == "synonyms":
        return [SynonymGroup.model_construct(words=words) for words in settings.synonyms]
    return settings.pin if kind == "pins" else settings.category


def _stored(kind: str) -> dict[str, BaseModel]:
    """By a hash of the whole entry, so that a link or a form finds nothing once its entry has changed."""
    return {digest(entry.model_dump_json())[:16]: entry for entry in _table(kind).all()}


def _identity(entry: BaseModel) -> Hashable:
    """What two entries cannot share. Searches ignore case, so this does too."""
    if isinstance(entry, Category):
        return _folded(entry.name)
    if isinstance(entry, SynonymGroup):
        return frozenset(map(_folded, entry.words))
    return entry.model_dump_json()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _label(entry: BaseModel) -> str:
    return f"The category {entry.name}" if isinstance(entry, Category) else "That entry"


def _exists(entry: BaseModel) -> Conflict:
    return Conflict(f"{_label(entry)} exists already. Edit it in the list.")


def _table(kind: str) -> Table[Any]:
    tables: Table[Any] = getattr(services().store, kind)
    return tables


def _key(entry: BaseModel) -> str:
    return digest(entry.name if isinstance(entry, Category) else entry.model_dump_json())[:16]
