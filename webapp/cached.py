"""The cached copy of a page."""

from flask import Blueprint, Response, abort, make_response, render_template, request
from markupsafe import Markup

from indexing.search.features.cached import cached_html
from indexing.urls import with_fragment
from webapp import visitor

# Should the sanitiser ever miss something, it still cannot run, load, submit or read a cookie.
SANDBOX = "sandbox; default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
blueprint = Blueprint("cached", __name__)


@blueprint.get("/cache")
def copy() -> Response:
    query, given = visitor.search_request().q, request.args.get("url", "")
    url = with_fragment(given) or abort(400, "url: it must be the http or https address of a page")
    visible = visitor.visible_pages()
    text, stored = (
        visible.copy(url) or visible.copy(url.partition("#")[0]) or abort(404, "There is no cached copy of that page.")
    )
    content = Markup(cached_html(text.page, stored, query))
    response = make_response(render_template("cached.html", page=text.page, copy=stored, content=content, query=query))
    response.headers["Content-Security-Policy"] = SANDBOX
    response.headers["X-Robots-Tag"] = "noindex"
    return response
