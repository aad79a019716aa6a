"""Gives a request its site's credentials, CA and proxy, and notices when the site has signed us out.

They go by the site that a request is made for, and only to that site's origin. Redirects pass through the
frontier as new requests, so no header follows one.
"""

import os
import ssl
from functools import cache
from pathlib import Path
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from config.credentials import ConfiguredSite
from config.errors import SilklineError
from crawler.http.answers import REDIRECTS
from crawler.http.errors import Interrupted
from crawler.http.pace import GIVE_UP_AT_TROUBLE
from crawler.http.requests import PREPARING, location
from crawler.http.sessions import SIGNING_IN, Session, SignInFailed
from crawler.http.sign_in import asks_for_password, is_sign_in_page
from crawler.run.context import crawl_of
from indexing.lifecycle.outcomes import Deferred, Failure
from indexing.records.url_state import Status
from indexing.urls import absolute, host_of

MAX_RENEWALS = 4  # for one URL
SIGNED_OUT = "it asks the crawler to sign in"


class CredentialsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._sessions: dict[str, Session] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        site, entry = self._site_for(request)
        if entry is None:
            return
        if entry.ca_file:
            request.meta["tls"] = _trusting(entry.ca_file)
        if entry.proxy or entry.proxy_env:
            request.meta["site_proxy"] = _proxy(entry)
        if entry.auth is None:
            return
        if site not in self._sessions:
            self._sessions[site] = Session(self._crawler, site, entry.url, entry.auth)
        session = self._sessions[site]
        if session.covers(request.url):
            if session.generation == 0 and PREPARING not in request.meta:
                await self._renew(session, 0, request)
            request.meta["generation"] = session.generation
            session.sign(request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if "generation" not in request.meta:
            return response
        session = self._sessions[self._site_for(request)[0]]
        response = session.received(request, response)
        if PREPARING in request.meta or SIGNING_IN in request.meta:
            return response
        state, renewals = request.meta.get("state"), request.meta.get("renewals", 0)
        refusal = _refusal(request, response, session)
        # Some sites answer a stranger with 403, or deny that the page exists. That is worth one more look.
        doubtful = response.status == 403 or (response.status == 404 and state and state.status is Status.INDEXED)
        tries = (MAX_RENEWALS if session.refusals < 2 else 1) if refusal else 1 if doubtful else 0
        if renewals < tries and await self._renew(session, request.meta["generation"], request):
            return request.replace(meta=request.meta | {"renewals": renewals + 1})
        session.refusals = session.refusals + 1 if refusal else 0
        if session.refusals >= GIVE_UP_AT_TROUBLE:
            crawl_of(self._crawler).hosts.give_up(host_of(request.url), "its credentials are refused")
        if refusal:
            raise Interrupted(Failure(refusal))
        return response

    async def _renew(self, session: Session, generation: int, request: Request) -> bool:
        try:
            return await session.renew(generation)
        except SignInFailed as failure:
            crawl_of(self._crawler).hosts.give_up(host_of(request.url), getattr(failure.outcome, "reason", ""))
            raise Interrupted(Deferred()) from None

    def _site_for(self, request: Request) -> tuple[str, ConfiguredSite | None]:
        crawl = crawl_of(self._crawler)
        if not crawl.configured:
            return "", None
        site = request.meta.get("site")
        if site is None:  # robots.txt serves every site on its host, and is shown to no visitor
            neighbours = [s.id for s in crawl.sites.on_host(host_of(request.url)) if s.id in crawl.due.sites]
            site = next((key for key in neighbours if key in crawl.configured), "")
        return site, crawl.configured.get(site)


def _refusal(request: Request, response: Response, session: Session) -> str:
    if response.status == 401:
        return "HTTP 401, in spite of its credentials"
    if response.status in REDIRECTS:
        target = absolute(location(response), request.url)
        return SIGNED_OUT if target and is_sign_in_page(target, session.auth.login_url) else ""
    # A page that took a password in its header cannot have been swapped for a form by a lapsed session.
    can_lapse = session.auth.type in ("form", "cookie")
    return SIGNED_OUT if can_lapse and response.status == 200 and asks_for_password(response.body) else ""


@cache
def _trusting(ca_file: Path) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError:
        raise SilklineError(f"{ca_file} is not a file of PEM certificates") from None
    return context


def _proxy(entry: ConfiguredSite) -> str:
    if proxy := entry.proxy or os.environ.get(entry.proxy_env):
        return proxy
    raise SilklineError(f"The proxy of {entry.url} needs the environment variable {entry.proxy_env}")
