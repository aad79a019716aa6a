"""Lets a request through only if its origin's robots.txt allows it."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.http.errors import Interrupted
from crawler.http.origins import DISALLOWED
from crawler.http.requests import PREPARING
from crawler.run.context import crawl_of
from indexing.content.listings import Entry
from indexing.lifecycle.outcomes import Listed
from indexing.records.site import Site
from indexing.records.url_state import UrlState
from indexing.robots import Robots
from indexing.urls import absolute, origin, path_of


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if PREPARING in request.meta:
            return
        crawl, state = crawl_of(self._crawler), request.meta.get("state")
        robots = await crawl.origins.robots(origin(request.url))
        if state and state.is_robots:  # visited for its sitemaps, and already in hand
            raise Interrupted(_sitemaps(robots, state, crawl.selection.sites.get(state.site)))
        if not robots.allows(request.url):
            raise Interrupted(DISALLOWED)


def _sitemaps(robots: Robots, state: UrlState, site: Site | None) -> Listed:
    """Those that robots.txt names, or else the places where one usually is."""
    named = [url for text in robots.sitemaps if (url := absolute(text, state.url))]
    folders = dict.fromkeys(("/", path_of(site.prefixes[0]) if site else "/"))
    usual = [f"{origin(state.url)}{folder}sitemap.xml" for folder in folders]
    return Listed(tuple(Entry(url, is_listing=True) for url in named or usual), guessed=not named)
