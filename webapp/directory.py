"""The directory's pages."""

from flask import Blueprint, abort, render_template

from indexing.search.features.directory import browse
from webapp import visitor

blueprint = Blueprint("directory", __name__)


@blueprint.get("/directory")
def category_page() -> str:
    found = browse(visitor.visible_pages(), visitor.search_request().category) or abort(
        404, "There is no such category."
    )
    return render_template("directory.html", category_page=found)
