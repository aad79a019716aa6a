"""Pins, synonyms and directory categories."""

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
blueprint = Blueprint("curation", __name__)


@blueprint.get(_KIND)
def page(kind: str, problem: str = "") -> str:
    settings = services().settings
    groups = [SynonymGroup.model_construct(words=words) for words in settings.synonyms]
    written = {"pins": settings.pin, "synonyms": groups, "categories": settings.category}[kind]
    stored = {_key(entry): entry for entry in _table(kind).all()}
    editing = stored.get(request.args.get("edit", ""))
    return render_template(
        f"admin/{kind}.html",
        kind=kind,
        entries=[
            *((None, entry) for entry in written),
            *sorted(stored.items(), key=lambda pair: str(pair[1])),
        ],
        values=editing.model_dump() if editing else request.values,
        replaces=request.args.get("edit") or request.form.get("replaces", ""),
        clicks=services().store.usage.pin_clicks() if kind == "pins" else {},
        problem=problem,
    )


@blueprint.post(_KIND)
def save(kind: str) -> ResponseReturnValue:
    try:
        entry = read_form(MODELS[kind])
        if isinstance(entry, Category) and any(entry.name == c.name for c in services().settings.category):
            raise SilklineError(f"{entry.name} is set in the configuration file, which wins")
    except SilklineError as error:
        return page(kind, str(error)), 400
    _table(kind).put(_key(entry), entry)
    if (replaced := request.form.get("replaces")) and replaced != _key(entry):
        _table(kind).delete(replaced)
    return done("Saved. It applies within a second.", ".page", kind=kind)


@blueprint.post(f"{_KIND}/<key>/delete")
def delete(kind: str, key: str) -> ResponseReturnValue:
    _table(kind).delete(key)
    return done("Deleted.", ".page", kind=kind)


def _table(kind: str) -> Table[Any]:
    tables: Table[Any] = getattr(services().store, kind)
    return tables


def _key(entry: BaseModel) -> str:
    return digest(entry.name if isinstance(entry, Category) else entry.model_dump_json())[:16]
