"""Errors as a helpful page, or under /api as JSON."""

import logging

from flask import Blueprint, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

from config.errors import SilklineError
from indexing.store.connection import EngineError

blueprint = Blueprint("errors", __name__)
logger = logging.getLogger(__name__)
_HEADLINES = {400: "That request has a mistake", 404: "Nothing here", 503: "Search is unavailable"}


@blueprint.app_errorhandler(HTTPException)
def show(error: HTTPException) -> Response:
    status = error.code or 500
    if request.path.startswith("/api/"):
        response = jsonify(error=error.description)
    else:
        headline = _HEADLINES.get(status, error.name)
        response = make_response(render_template("error.html", headline=headline, message=error.description))
    response.status_code = status
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


@blueprint.app_errorhandler(SilklineError)
def refuse(error: SilklineError) -> Response:
    if not isinstance(error, EngineError):
        return show(BadRequest(str(error)))
    if "too_many" in error.kind or "maxClauseCount" in str(error):
        return show(BadRequest("q: the query is too complex; use fewer words"))
    logger.warning("%s", error)  # its address is no business of a visitor's
    return show(ServiceUnavailable("The search engine is not answering. Please try again in a moment.", retry_after=10))
