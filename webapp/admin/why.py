"""The `why` tool."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from config.errors import SilklineError
from config.site_url import page_url
from indexing.diagnostics.explain import explain
from indexing.diagnostics.why import why
from webapp import visitor
from webapp.services import services

blueprint = Blueprint("why", __name__)


@blueprint.get("/why")
def page() -> ResponseReturnValue:
    typed, query = request.args.get("url", "").strip(), visitor.search_request().q
    try:
        url = typed and page_url(typed)
    except SilklineError as error:
        return render_template("admin/why.html", problem=str(error)), 400
    answer = why(services().store, url) if url else None
    explanation = explain(visitor.visible_pages(), answer.url, query) if answer and query else None
    return render_template("admin/why.html", answer=answer, explanation=explanation)
