"""Writing documents through the API."""

import io
from dataclasses import asdict

import orjson
from flask import Blueprint, Response, abort, request

from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json, read_rows
from webapp import visitor
from webapp.api import as_json
from webapp.services import services

blueprint = Blueprint("documents", __name__)


@blueprint.route("/api/documents", methods=["POST", "DELETE"])
def write() -> Response:
    if "Authorization" not in request.headers:
        abort(401, "This needs a token: silkline user token NAME --write")
    if not visitor.audience().may_write:
        abort(403, "This token may only search. Make one with: silkline user token NAME --write")
    deleting, body = request.method == "DELETE", request.get_data()
    if deleting and not body:
        documents = from_json([{name: value} for name, value in request.args.items(multi=True)], deleting)
    elif isinstance(data := _as_one_value(body), dict | list):
        documents = from_json(data, deleting)
    else:
        documents = read_rows(io.BytesIO(body), "The request's body", deleting)
    result = import_rows(services().store, documents)
    services().cache.forget_snapshot()
    nothing_taken = not (result.added or result.replaced or result.unchanged or result.deleted)
    return as_json(asdict(result), 400 if result.errors and nothing_taken else 200)


def _as_one_value(body: bytes) -> object:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
