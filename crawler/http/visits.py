"""From a due URL to its request, and from the response to a visit."""

import time

from scrapy import Request
from scrapy.http import Response

from crawler.frontier.budget import OVER_BUDGET, Room
from crawler.frontier.discovery import objection
from crawler.frontier.traps import TRAP
from crawler.http.answers import REDIRECTS, judge_status, trusted_last_modified
from crawler.http.handler import TRUNCATED
from crawler.http.requests import header, location, request_for
from crawler.run.context import Crawl
from indexing.content.copies import pack
from indexing.content.listings import looks_like_listing
from indexing.lifecycle.exclusions import OUTSIDE
from indexing.lifecycle.outcomes import Body, Failure, Verdict, Visit
from indexing.records.page import Copy
from indexing.records.url_state import Status, UrlState
from indexing.urls import absolute, normalize


def reason_to_skip(crawl: Crawl, state: UrlState) -> Verdict | None:
    """The rules may have changed, and traps come to light, since the URL was queued."""
    site = crawl.sites.get(state.site)
    if site is None or not (state.is_listing or crawl.sites.owner(state.url)):
        return Verdict(Status.SKIPPED, OUTSIDE)
    entry = crawl.configured.get(site.id)
    if (
        entry
        and entry.auth
        and entry.auth.login_url
        and state.url.partition("?")[0] == entry.auth.login_url
        and state.depth
    ):
        return Verdict(Status.SKIPPED, "the sign-in page")
    if state.status is not Status.INDEXED:
        if crawl.budget.room(state, site) is Room.SITE_FULL:
            return Verdict(Status.SKIPPED, OVER_BUDGET, f"max_pages = {site.options.max_pages}")
        if exhaustion := crawl.novelty.exhaustion(state):
            return Verdict(Status.SKIPPED, TRAP, exhaustion)
    return objection(site, state)


def request_to(crawl: Crawl, state: UrlState) -> Request:
    site = crawl.sites.get(state.site)
    meta: dict[str, object] = {"state": state, "site": state.site, "is_listing": state.is_listing}
    validators = {"If-None-Match": state.etag, "If-Modified-Since": state.last_modified}
    if site and site.options.render and not state.is_listing:
        # What its scripts fetch can change while the page itself does not.
        return request_for(state.url, meta | {"render": True})
    return request_for(state.url, meta, headers={name: value for name, value in validators.items() if value})


def same_page_again(response: Response, request: Request, most_hops: int) -> Request | None:
    """A redirect that only adds a session id, or tracking, is followed without leaving the URL."""
    state, hops = request.meta["state"], request.meta.get("hops", 0)
    target = absolute(location(response), request.url) if response.status in REDIRECTS else None
    if target in (None, request.url) or hops >= most_hops or normalize(target or "") != state.url:
        return None
    return request.replace(url=target, meta=request.meta | {"hops": hops + 1})


def visit_of(crawl: Crawl, response: Response, state: UrlState, most_hops: int) -> Visit:
    site = crawl.sites.get(state.site)
    if site and site.signs_in and response.status in (401, 403):  # being locked out is no evidence
        return Visit(state, Failure(f"HTTP {response.status}"), response.status)
    if outcome := judge_status(state, response.status, location(response), most_hops):
        return Visit(state, outcome, response.status)
    copy = Copy(
        url=state.url,
        site=state.site,
        content_type=header(response, "Content-Type"),
        packed=pack(response.body),
        fetched_at=time.time(),
        robots_header=header(response, "X-Robots-Tag", "\n"),
        link_header=header(response, "Link"),
        truncated=TRUNCATED in response.flags,
    )
    return Visit(
        state,
        Body(copy, state.is_listing or looks_like_listing(response.body)),
        response.status,
        etag=_sendable(header(response, "ETag")),
        last_modified=_sendable(trusted_last_modified(header(response, "Last-Modified"), header(response, "Date"))),
        size=len(response.body),
    )


def _sendable(validator: str) -> str:
    return validator if validator.isascii() and validator.isprintable() and len(validator) < 500 else ""
