"""Clicks, reported by beacon. Each result that is shown carries a ticket that only its visitor can use."""

import hmac
import time
from collections.abc import Callable

from flask import Blueprint, Response, abort, request

from indexing.records.usage import Click
from indexing.search.retrieval.clicks import query_key
from webapp import visitor
from webapp.services import services

TICKET_SECONDS = 6 * 3600
blueprint = Blueprint("clicks", __name__)


def tickets(query: str) -> Callable[[str, int], str]:
    key, now = query_key(query), int(time.time())
    mark = _visitor_mark(key)
    return lambda url, position: f"{position}.{now}.{_signed('ticket', key, url, position, now, mark)[:24]}"


@blueprint.post("/api/click")
def click() -> Response:
    key, url = query_key(request.form.get("q", "")), request.form.get("url", "")
    position, issued, signature, *_ = *request.form.get("ticket", "").split("."), "", ""
    mark, now = _visitor_mark(key), time.time()
    expected = _signed("ticket", key, url, position, issued, mark)[:24]
    if not hmac.compare_digest(signature.encode(), expected.encode()) or now - int(issued) > TICKET_SECONDS:
        abort(400, "ticket: this result was not shown to you for this query, or was shown too long ago")
    if services().settings.web.log_days:
        services().store.usage.add_click(Click(key, url, int(position), mark, now))
    return Response(status=204)


def _visitor_mark(query: str) -> str:
    """It differs from query to query, and thousands of addresses share each, so it leads back to no one."""
    return _signed("visitor", query, visitor.client())[:5]


def _signed(*parts: object) -> str:
    message = "\n".join(map(str, parts)).encode(errors="replace")
    return hmac.digest(services().secret.encode(), message, "sha256").hex()
