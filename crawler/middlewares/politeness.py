"""Paces the requests to each host, and retries at that pace."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.http.errors import FetchFailed
from crawler.http.handler import CONTACT, NAMED, UNTIL_CLOSED
from crawler.http.pace import GIVE_UP_AT_TROUBLE, RETRY_WHILE_TROUBLE_BELOW, retry_after
from crawler.http.requests import PREPARING, header
from crawler.run.context import crawl_of
from crawler.selection import Selection
from indexing.lifecycle.exclusions import objection_to
from indexing.records.reasons import Failure, Reason
from indexing.urls import host_of

OVERLOADED = (408, 429, 502, 503, 504)


class PolitenessMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._retries = crawler.settings.getint("RETRY_TIMES") * crawler.settings.getbool("RETRY_ENABLED")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        crawl, host = crawl_of(self._crawler), host_of(request.url)
        await crawl.hosts.take_turn(host, lambda: _is_wanted(crawl.selection, request))
        request.meta.update({"turn_began": time.time(), UNTIL_CLOSED: crawl.hosts.until_closed})
        request.meta.update({NAMED: crawl.selection.is_named(host), CONTACT: crawl.store.settings.crawl.contact})

    def process_response(self, request: Request, response: Response) -> Request | Response:
        hosts, host = crawl_of(self._crawler).hosts, host_of(request.url)
        if response.status in OVERLOADED:
            status, asked = str(response.status), retry_after(header(response, "Retry-After"), time.time())
            hosts.pause(host, asked, Failure(Reason.RETRY_AFTER, status))
            return self._after_trouble(request, FetchFailed(Reason.HTTP_STATUS, status, True)) or response
        hosts.pace(host).served()
        self._end_turn(request)
        return (self._retry(request) if response.status >= 500 else None) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if "turn_began" not in request.meta:
            return None
        if isinstance(exception, FetchFailed):
            return self._after_trouble(request, exception)
        self._end_turn(request)
        return None

    def _after_trouble(self, request: Request, error: FetchFailed) -> Request | None:
        hosts, host = crawl_of(self._crawler).hosts, host_of(request.url)
        pace = hosts.pace(host)
        pace.struggled("retry_times" not in request.meta, error.failure.reason is Reason.TIMEOUT)
        self._end_turn(request)
        if pace.trouble >= GIVE_UP_AT_TROUBLE:
            hosts.give_up(host, Failure(Reason.REPEATED, cause=error.failure))
        again = error.worth_retrying and pace.trouble <= RETRY_WHILE_TROUBLE_BELOW
        return self._retry(request) if again and host not in hosts.backing_off else None

    def _end_turn(self, request: Request) -> None:
        took = time.time() - request.meta.pop("turn_began")
        crawl_of(self._crawler).hosts.end_turn(host_of(request.url), took)

    def _retry(self, request: Request) -> Request | None:
        if request.method != "GET":
            return None
        tries = request.meta.get("retry_times", 0)
        return request.replace(meta=request.meta | {"retry_times": tries + 1}) if tries < self._retries else None


def _is_wanted(selection: Selection, request: Request) -> bool:
    """The site may have been paused, or the URL excluded, while the request waited."""
    site, state = request.meta.get("site"), request.meta.get("state")
    if state is None:
        return site is None or PREPARING in request.meta or selection.is_active(site)
    return selection.is_active(state.site) and objection_to(selection.sites, state) is None
