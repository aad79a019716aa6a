"""Script-built pages, run in Chromium through scrapy-playwright.

The browser has no network of its own. Each thing that it asks for is fetched by the crawler, under the
same robots, pace and address rules as any page.
"""

import asyncio
import shutil
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from scrapy import Request, Spider
from scrapy.http import Response

from config.errors import SilklineError
from crawler.http.errors import FetchFailed, Interrupted
from crawler.http.requests import fetch_following, header
from indexing.lifecycle.outcomes import Deferred
from indexing.records.reasons import Reason
from indexing.urls import absolute

RENDER_SECONDS = 60
QUIET_MILLISECONDS = 20_000
MAX_REQUESTS_PER_PAGE = 200
PAGES_AT_ONCE = 4
_WANTED = ("script", "xhr", "fetch")
_OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_INSTALL = 'render = true needs the extra and Chromium: pip install ".[render]" && playwright install chromium'


def chromium_on_path() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


class Renderer:
    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._starting: asyncio.Task[Any] | None = None
        self._room = asyncio.Semaphore(PAGES_AT_ONCE)
        self._scripts: LRUCache[str, Response] = LRUCache(1 << 27, getsizeof=lambda found: len(found.body) + 1)

    async def render(self, shell: Response) -> Response:
        if shell.status != 200 or "html" not in header(shell, "Content-Type"):
            return shell
        self._starting = self._starting or asyncio.create_task(self._start())
        handler = await self._starting
        from playwright.async_api import Error

        tab = Tab(self._spider, shell, self._scripts)
        try:
            async with self._room, asyncio.timeout(RENDER_SECONDS):
                built = await handler.download_request(tab.request())
        except (Error, TimeoutError):
            raise FetchFailed(Reason.BROWSER) from None
        finally:
            with suppress(Error):
                await tab.close()
        if tab.interruption:  # a page built without its script or its data is no evidence of anything
            raise tab.interruption
        headers = shell.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        return shell.replace(body=built.text.encode(errors="replace"), headers=headers)

    async def _start(self) -> Any:
        try:
            from playwright.async_api import Error
            from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
        except ImportError:
            raise SilklineError(_INSTALL) from None
        handler = ScrapyPlaywrightDownloadHandler(self._spider.crawler)
        handler.config.launch_options = {"executable_path": chromium_on_path(), "args": _OFFLINE}
        handler.config.max_pages_per_context = PAGES_AT_ONCE  # or it would be CONCURRENT_REQUESTS, which is 0
        agent = self._spider.settings["USER_AGENT"]
        context = {
            "offline": True,
            "service_workers": "block",
            "user_agent": agent,
            "accept_downloads": False,
        }
        handler.config.startup_context_kwargs = {"default": context}
        try:
            await handler._launch()  # it would start with the engine, whether or not any site renders
        except Error:
            await handler.close()
            raise SilklineError(_INSTALL) from None
        return handler

    async def close(self) -> None:
        if self._starting:
            with suppress(SilklineError):
                await (await self._starting).close()


class Tab:
    def __init__(self, spider: Spider, shell: Response, scripts: LRUCache[str, Response]) -> None:
        self._spider, self._shell, self._scripts = spider, shell, scripts
        self._site = shell.request.meta["site"] if shell.request else ""
        self._page: Any = None
        self._requests = 0
        self.interruption: Interrupted | None = None

    def request(self) -> Request:
        from scrapy_playwright.page import PageMethod

        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page_init_callback": self._prepare,
            "playwright_page_goto_kwargs": {"timeout": RENDER_SECONDS * 1000},
            "playwright_page_methods": [PageMethod(self._wait_for_quiet)],
        }
        return Request(self._shell.url, meta=meta)

    async def close(self) -> None:
        if self._page:
            await self._page.close()

    async def _prepare(self, page: Any, _: Request) -> None:
        self._page = page
        await page.route("**/*", self._answer)

    async def _wait_for_quiet(self, page: Any) -> None:
        from playwright.async_api import TimeoutError as NeverQuiet

        with suppress(NeverQuiet):
            await page.wait_for_load_state("networkidle", timeout=QUIET_MILLISECONDS)

    async def _answer(self, route: Any) -> None:
        from playwright.async_api import Error

        self._requests += 1
        response = self._shell if self._requests == 1 else await self._fetch(route.request)
        with suppress(Error):  # the page was closed meanwhile
            if response is None:
                # A navigation that is merely "aborted" leaves the present page standing.
                await route.abort("aborted")
            else:
                allowed = header(response, "Access-Control-Allow-Origin")
                headers = {
                    "Content-Type": header(response, "Content-Type"),
                    "Access-Control-Allow-Origin": allowed,
                }
                await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _fetch(self, asked: Any) -> Response | None:
        url = absolute(asked.url, self._shell.url)
        wanted = asked.resource_type in _WANTED and asked.method == "GET"
        if url is None or not wanted or self._requests > MAX_REQUESTS_PER_PAGE:
            return None
        if (key := f"{self._site} {url}") in self._scripts:  # by site, since one may have credentials
            return self._scripts[key]
        is_own = url.startswith(absolute("/", self._shell.url) or "")
        try:
            response = await fetch_following(self._spider.crawler, url, {"site": self._site})
            if response.status == 429 or response.status >= 500:
                raise FetchFailed(Reason.SCRIPT_STATUS, str(response.status))
        except Interrupted as interruption:
            if is_own and (isinstance(interruption, FetchFailed) or interruption.outcome == Deferred()):
                self.interruption = interruption
            return None
        if asked.resource_type == "script":
            self._scripts[key] = response
        return response
