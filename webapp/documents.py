"""Writing documents through the API."""

import io
from collections.abc import Iterator
from dataclasses import asdict

from flask import Blueprint, Response, abort, request

from indexing.jobs.importing.entries import parse_json
from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.options import ImportOptions
from indexing.jobs.importing.rows import Numbered, from_json, read_rows
from webapp import visitor
from webapp.api import as_json
from webapp.services import services

blueprint = Blueprint("documents", __name__)
_PARAMETERS = ("map", "text", "ignore", "group", "private", "public")


@blueprint.route("/api/documents", methods=["POST", "DELETE"])
def write() -> Response:
    if "Authorization" not in request.headers:
        abort(401, "This needs a token: silkline user token NAME --write")
    if not visitor.audience().may_write:
        abort(403, "This token may only search. Make one with: silkline user token NAME --write")
    result = import_rows(services().store, _rows())
    services().cache.forget_snapshot()
    counts = asdict(result)
    nothing_taken = not any(count for what, count in counts.items() if what != "errors")
    return as_json(counts, 400 if result.errors and nothing_taken else 200)


def _rows() -> Iterator[Numbered]:
    deleting, body = request.method == "DELETE", request.get_data()
    if deleting and not body:
        return from_json([{name: value} for name, value in request.args.items(multi=True)], deleting)
    options = _options()
    if isinstance(data := _as_one_value(body), dict | list):
        return from_json(data, deleting, options)
    return read_rows(io.BytesIO(body), "The request's body", deleting, options)


def _options() -> ImportOptions:
    # Passed over, a slip such as "groups=hr" would publish the rows.
    if unknown := [name for name in request.args if name not in _PARAMETERS]:
        abort(400, f"{unknown[0]}: there is no such parameter; there are {', '.join(_PARAMETERS)}")
    listed = request.args.getlist
    for name in ("private", "public"):
        if not set(listed(name)) <= {"true", "false"}:
            abort(400, f"{name}: it must be true or false")
    return ImportOptions.parse(
        listed("map"),
        listed("text"),
        listed("ignore"),
        listed("group"),
        private="true" in listed("private") or "false" in listed("public"),
        public="true" in listed("public"),
    )


def _as_one_value(body: bytes) -> object:
    try:
        return parse_json(body)
    except ValueError:
        return None
