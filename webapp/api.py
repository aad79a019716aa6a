"""The JSON API, and results as an Atom feed."""

from dataclasses import asdict
from datetime import UTC, datetime
from urllib.parse import urljoin

import orjson
from flask import Blueprint, Response, abort, render_template, request

from indexing.records.site import IMPORTED
from indexing.search.features.directory import browse
from indexing.search.features.suggest import suggestions
from indexing.search.features.topics import topics
from webapp import visitor
from webapp.clicks import tickets
from webapp.embed import xml_response
from webapp.openapi import description
from webapp.searching import answer
from webapp.templating import page_link

blueprint = Blueprint("api", __name__)


def as_json(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, mimetype="application/json")


@blueprint.get("/api/search")
def search() -> Response:
    found = answer(visitor.search_request())
    body = found.json()
    for result in body["results"]:
        if result["url"].startswith(IMPORTED):
            result["url"] = urljoin(request.url_root, page_link(result["page_url"]))
    if request.args.get("tickets") in ("1", "true"):
        ticket = tickets(found.text)
        for result in body["results"]:
            result["ticket"] = ticket(result["page_url"], result["position"])
        for pin in body["pinned"]:
            pin["ticket"] = ticket(pin["url"], 0)
    return as_json(body)


@blueprint.get("/api/search.atom")
def feed() -> Response:
    found = answer(visitor.search_request(), logged=False)
    document = render_template("feed.xml", answer=found, now=datetime.now(UTC).replace(microsecond=0), absolute=urljoin)
    return xml_response(document, "application/atom+xml")


@blueprint.get("/api/suggest")
def suggest() -> Response:
    asked = visitor.search_request()
    found = suggestions(visitor.visible_pages(), asked)
    is_for_browser = request.args.get("format") == "opensearch"
    return as_json([asked.q, found] if is_for_browser else {"query": asked.q, "suggestions": found})


@blueprint.get("/api/topics")
def topic_list() -> Response:
    found = topics(visitor.visible_pages(), visitor.search_request())
    return as_json({"topics": [{"label": t.label, "count": len(t.urls), "urls": t.urls} for t in found]})


@blueprint.get("/api/directory")
def directory() -> Response:
    category_page = browse(visitor.visible_pages(), visitor.search_request().category) or abort(
        404, "category: there is no such category"
    )
    pages = [{"url": page.url, "title": page.title} for page in category_page.top_pages]
    return as_json(asdict(category_page.branch) | {"top_pages": pages})


@blueprint.get("/api/openapi.json")
def openapi() -> Response:
    return as_json(description(request.url_root))
