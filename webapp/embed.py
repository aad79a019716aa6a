"""Search from elsewhere: the box for any site, and the description for browsers.

The instant results are a frame of our own. So they work on any origin, and the embedding page's scripts
can read nothing of an index that only an intranet can reach.
"""

import re

from flask import Blueprint, Response, current_app, g, make_response, render_template

from indexing.records.access import STRANGER
from webapp import visitor
from webapp.clicks import tickets
from webapp.searching import answer
from webapp.security import POLICY

INSTANT_RESULTS = 8
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
blueprint = Blueprint("embed", __name__)


def xml_response(document: str, mimetype: str) -> Response:
    return Response(_NOT_XML.sub("", document), mimetype=mimetype)


@blueprint.get("/embed.js")
def script() -> Response:
    return current_app.send_static_file("embed.js")


@blueprint.get("/embed")
def frame() -> Response:
    g.audience = STRANGER  # any site may frame this
    asked = visitor.search_request(size=INSTANT_RESULTS, federate=False)
    found = answer(asked, logged=False)
    if not found.total or found.corrected or found.relaxed:  # the last word may be only half typed
        unfinished = answer(asked.but(q=f"{asked.q.rstrip()}*", correct=False), logged=False)
        found = unfinished if unfinished.total and not unfinished.relaxed else found
    response = make_response(render_template("embed.html", answer=found, asked=asked, ticket=tickets(found.text)))
    response.headers["Content-Security-Policy"] = POLICY
    return response


@blueprint.get("/opensearch.xml")
def description() -> Response:
    return xml_response(render_template("opensearch.xml"), "application/opensearchdescription+xml")
