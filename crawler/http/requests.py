"""Requests as this crawler makes them, and reading their answers' headers."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.http.answers import REDIRECTS
from crawler.http.errors import FetchFailed
from indexing.records.reasons import Reason
from indexing.urls import absolute, host_of

PREPARING = "preparing"  # in a request's meta: it comes before robots.txt, or is not subject to it


def request_for(url: str, meta: dict[str, Any] | None = None, **options: Any) -> Request:
    # The URL is already as a browser would send it, and Scrapy's own slots would ignore the port.
    fixed = {"verbatim_url": True, "download_slot": host_of(url)}
    return Request(url, meta=fixed | (meta or {}), dont_filter=True, **options)


def header(response: Response, name: str, joiner: str = ", ") -> str:
    return joiner.join(value.decode(errors="replace") for value in response.headers.getlist(name))


def location(response: Response) -> str:
    """Bytes that are not UTF-8 go back to the server as they came."""
    raw = response.headers.get("Location") or b""
    return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in raw)


async def fetch_following(
    crawler: Crawler, url: str, meta: dict[str, Any], may_follow: Callable[[str], bool] = bool, **options: Any
) -> Response:
    """For the requests that are not for pages, whose redirects need no record."""
    for _ in range(crawler.settings.getint("REDIRECT_MAX_TIMES") + 1):
        response = await crawler.engine.download_async(request_for(url, meta, **options))
        target = redirect_target(response, url)
        if target is None or not may_follow(target):
            return response
        url = target
        if response.status not in (307, 308):  # only these repeat a form
            options = {}
    raise TooManyRedirects


def redirect_target(response: Response, url: str) -> str | None:
    return absolute(location(response), url) if response.status in REDIRECTS and location(response) else None


class TooManyRedirects(FetchFailed):
    def __init__(self) -> None:
        super().__init__(Reason.REDIRECT_LOOP)
