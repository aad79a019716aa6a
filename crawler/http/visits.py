"""From a due URL to its request, and from the response to a visit."""

import time

from scrapy import Request
from scrapy.http import Response

from crawler.http.answers import judge_status, trusted_last_modified
from crawler.http.handler import TRUNCATED
from crawler.http.requests import header, location, redirect_target, request_for
from indexing.content.copies import pack
from indexing.content.listings import looks_like_listing
from indexing.lifecycle.outcomes import Body, Visit
from indexing.lifecycle.revisit import DAY
from indexing.records.page import Copy
from indexing.records.reasons import Failure, Reason
from indexing.records.site import Site
from indexing.records.url_state import UrlState
from indexing.urls import normalize

SIGNED = "generation"  # in the meta of a request that carried credentials
# Some servers leave X-Robots-Tag out of a 304, so now and then an unchanged page is fetched whole.
TRUST_VALIDATORS_FOR = 60 * DAY


def request_to(site: Site | None, state: UrlState) -> Request:
    meta: dict[str, object] = {"state": state, "site": state.site, "is_listing": state.is_listing}
    if site and site.options.render and not state.is_listing:
        # What its scripts fetch can change while the page itself does not.
        return request_for(state.url, meta | {"render": True})
    validators = {"If-None-Match": state.etag, "If-Modified-Since": state.last_modified}
    if time.time() - state.read_at > TRUST_VALIDATORS_FOR:
        validators = {}
    return request_for(state.url, meta, headers={name: value for name, value in validators.items() if value})


def same_page_again(response: Response, request: Request, most_hops: int) -> Request | None:
    """The request to make in place of one whose answer says too little of the URL."""
    state, hops = request.meta["state"], request.meta.get("hops", 0)
    if hops >= most_hops:
        return None
    meta = request.meta | {"hops": hops + 1}
    if response.status == 304 and not hops and _robots_header(response) != state.robots_header:
        return request_for(request.url, meta)
    target = redirect_target(response, request.url)
    if target and target != request.url and normalize(target) == state.url:  # it adds a session id, or tracking
        return request.replace(url=target, meta=meta)
    return None


def visit_of(response: Response, request: Request, signs_in: bool, most_hops: int) -> Visit:
    state: UrlState = request.meta["state"]
    # Being locked out is no evidence. A 403 in spite of credentials may be, if the other pages answer.
    if signs_in and response.status in (401, 403) and SIGNED not in request.meta:
        return Visit(state, Failure(Reason.HTTP_STATUS, str(response.status)), response.status)
    if outcome := judge_status(state, response.status, location(response), most_hops):
        return Visit(state, outcome, response.status)
    copy = Copy(
        url=state.url,
        site=state.site,
        content_type=header(response, "Content-Type"),
        packed=pack(response.body),
        fetched_at=time.time(),
        robots_header=_robots_header(response),
        link_header=header(response, "Link"),
        truncated=TRUNCATED in response.flags,
    )
    return Visit(
        state,
        Body(copy, state.is_listing or looks_like_listing(response.body)),
        response.status,
        etag=_sendable(header(response, "ETag")),
        last_modified=_sendable(trusted_last_modified(header(response, "Last-Modified"), header(response, "Date"))),
        robots_header=copy.robots_header,
        size=len(response.body),
    )


def _robots_header(response: Response) -> str:
    return header(response, "X-Robots-Tag", "\n")


def _sendable(validator: str) -> str:
    return validator if validator.isascii() and validator.isprintable() and len(validator) < 500 else ""
