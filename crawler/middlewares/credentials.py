"""Gives a request its site's credentials, CA and proxy, and notices when the site has signed us out.

They go by the site that a request is made for, or the one around it, and only to that site's origin.
Redirects pass through the frontier as new requests, so no header follows one.
"""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from config.credentials import ConfiguredSite
from crawler.http.errors import Interrupted
from crawler.http.pace import GIVE_UP_AT_TROUBLE
from crawler.http.requests import PREPARING, redirect_target
from crawler.http.sessions import SIGNING_IN, Session, SignInFailed
from crawler.http.sign_in import asks_for_password, is_sign_in_page
from crawler.http.visits import SIGNED
from crawler.run.context import crawl_of
from indexing.lifecycle.outcomes import Deferred
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import Status
from indexing.urls import host_of

MAX_RENEWALS = 4  # for one URL
_SESSION = "session"


class CredentialsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        entries = self._entries(request)
        if not entries:
            return
        credentials = crawl_of(self._crawler).credentials
        request.meta.update(tls=credentials.tls(entries), site_proxy=credentials.proxy(entries))
        session = credentials.session(entries)
        if session and session.covers(request.url):
            if session.generation == 0 and PREPARING not in request.meta:
                await self._renew(session, 0, request)
            request.meta.update({SIGNED: session.generation, _SESSION: session})
            session.sign(request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if SIGNED not in request.meta:
            return response
        session: Session = request.meta[_SESSION]
        response = session.received(request, response)
        if PREPARING in request.meta or SIGNING_IN in request.meta:
            return response
        refusal, renewals = _refusal(request, response, session), request.meta.get("renewals", 0)
        is_worth_it = renewals < _renewals_allowed(request, response, session, refusal)
        if is_worth_it and await self._renew(session, request.meta[SIGNED], request):
            return request.replace(meta=request.meta | {"renewals": renewals + 1})
        session.refusals = session.refusals + 1 if refusal else 0
        if session.refusals >= GIVE_UP_AT_TROUBLE:
            crawl_of(self._crawler).faults.fail(request.meta.get("site", ""), Failure(Reason.LOCKED_OUT))
        if refusal:
            raise Interrupted(Failure(refusal))
        return response

    async def _renew(self, session: Session, generation: int, request: Request) -> bool:
        try:
            return await session.renew(generation)
        except SignInFailed as failure:
            crawl_of(self._crawler).faults.fail(request.meta.get("site", ""), failure.as_failure())
            raise Interrupted(Deferred()) from None

    def _entries(self, request: Request) -> list[ConfiguredSite]:
        selection = crawl_of(self._crawler).selection
        if site := request.meta.get("site"):
            return selection.entries(site)
        # robots.txt serves every site on its host, and is shown to no visitor.
        neighbours = (s.id for s in selection.sites.on_host(host_of(request.url)) if selection.is_active(s.id))
        return next(filter(None, map(selection.entries, neighbours)), [])


def _refusal(request: Request, response: Response, session: Session) -> Reason:
    if response.status == 401:
        return Reason.UNAUTHORIZED
    if target := redirect_target(response, request.url):
        return Reason.SIGNED_OUT if is_sign_in_page(target, session.auth.login_url) else Reason.NONE
    # A page that took a password in its header cannot have been swapped for a form by a lapsed session.
    can_lapse = session.auth.type in ("form", "cookie")
    is_form = can_lapse and response.status == 200 and asks_for_password(response.body)
    return Reason.SIGNED_OUT if is_form else Reason.NONE


def _renewals_allowed(request: Request, response: Response, session: Session, refusal: Reason) -> int:
    if refusal:
        return MAX_RENEWALS if session.refusals < 2 else 1
    # Some sites answer a stranger with 403, or deny that the page exists. That is worth one more look.
    state = request.meta.get("state")
    was_a_page = state is not None and state.status is Status.INDEXED
    return 1 if response.status == 403 or (response.status == 404 and was_a_page) else 0
