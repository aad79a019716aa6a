"""The crawler's standing with one site that wants credentials."""

import asyncio
import base64
from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from config.credentials import Auth
from crawler.http.errors import Interrupted
from crawler.http.pace import GIVE_UP_AT_TROUBLE
from crawler.http.requests import PREPARING, fetch_following, header
from crawler.http.sign_in import asks_for_password, filled_form, is_sign_in_page
from indexing.content.copies import html_text
from indexing.content.html.actions import action_in_url, has_token
from indexing.records.reasons import Failure, Reason
from indexing.urls import origin

SIGNING_IN = "signing_in"
_SHORTEST_MASKED = 6


class Session:
    def __init__(self, crawler: Crawler, site: str, url: str, auth: Auth) -> None:
        self._crawler, self._site, self.auth = crawler, site, auth
        self._secret = auth.secret()
        # An origin's upgrade to https is the only other place that its secrets may go.
        named = (origin(address) for address in (url, auth.login_url or url))
        self._origins = {form for name in named for form in (name, name.replace("http:", "https:", 1))}
        self._jars: dict[str, CookieJar] = defaultdict(CookieJar)  # by origin: cookies alone ignore the port
        self._lock = asyncio.Lock()
        self._failure: Interrupted | None = None
        self.generation = 0 if auth.type == "form" else 1  # how many times it has signed in
        self.refusals = 0  # in a row

    @property
    def has_failed(self) -> bool:
        return self._failure is not None or self.refusals >= GIVE_UP_AT_TROUBLE

    def covers(self, url: str) -> bool:
        return origin(url) in self._origins

    def sign(self, request: Request) -> None:
        auth, headers = self.auth, request.headers
        headers.pop("Cookie", None)
        if auth.type == "form":
            self._jars[origin(request.url)].add_cookie_header(request)
        elif auth.type == "cookie":
            headers["Cookie"] = f"{auth.name}={self._secret}" if auth.name else self._secret
        elif auth.type == "header":
            headers[auth.name] = self._secret
        else:
            headers["Authorization"] = f"Basic {self._basic()}" if auth.type == "basic" else f"Bearer {self._secret}"

    def received(self, request: Request, response: Response) -> Response:
        """Keep its cookies, and blank out any secret that the page repeats, so that none is indexed."""
        jar, body = self._jars[origin(request.url)], response.body
        if self.auth.type == "form":
            jar.extract_cookies(response, request)
        sessions = (cookie.value or "" for cookie in jar if len(cookie.value or "") >= 16)
        for secret in (self._secret, self._basic(), *sessions):
            if len(secret) >= _SHORTEST_MASKED:
                body = body.replace(secret.encode(), b"*" * len(secret.encode()))
        return response.replace(body=body)

    async def renew(self, generation: int) -> bool:
        """Whether there is a newer sign-in than the one that failed. Many requests ask, and one signs in."""
        async with self._lock:
            if self._failure:  # trying a wrong password again could lock the account
                raise self._failure
            if self.generation == generation:
                earlier, self._secret = self._secret, self.auth.secret()  # a file may have a new one
                if self.auth.type == "form":
                    await self._sign_in()
                elif self._secret == earlier:
                    return False
                self.generation += 1
            return True

    async def _sign_in(self) -> None:
        auth = self.auth
        self._jars.clear()
        try:
            page = await self._fetch(auth.login_url or "")
            html = html_text(page.body, header(page, "Content-Type"))
            form = filled_form(html, page.url, (auth.user_field, auth.user), (auth.password_field, self._secret))
            if form is None:
                raise Interrupted(Failure(Reason.NO_PASSWORD_FIELD, str(page.status)))
            if not self.covers(form.url):
                raise Interrupted(Failure(Reason.FORM_ELSEWHERE))
            sent = {
                "Content-Type": "application/x-www-form-urlencoded",
                "Referer": page.url,
                "Origin": origin(page.url),
            }
            answer = await self._fetch(form.url, method="POST", body=urlencode(form.fields), headers=sent)
            if answer.status in (400, 401, 403, 422, 429) or answer.status >= 500 or asks_for_password(answer.body):
                raise Interrupted(Failure(Reason.PASSWORD_REFUSED, str(answer.status)))
        except Interrupted as interruption:
            self._failure = SignInFailed(
                Failure(Reason.SIGN_IN_FAILED, auth.login_url or "", interruption.as_failure())
            )
            raise self._failure from None

    async def _fetch(self, url: str, **options: Any) -> Response:
        """The operator named this page, so robots.txt, which often forbids it, is not asked."""
        meta = {PREPARING: True, SIGNING_IN: True, "site": self._site}
        may_follow = self._is_part_of_signing_in if options.get("method") == "POST" else self.covers
        return await fetch_following(self._crawler, url, meta, may_follow, **options)

    def _is_part_of_signing_in(self, url: str) -> bool:
        """A step that hands over a token is. The dashboard at the end is not, and opening it can write."""
        is_step = has_token(url) or is_sign_in_page(url, self.auth.login_url)
        return self.covers(url) and (is_step or not action_in_url(url))

    def _basic(self) -> str:
        return base64.b64encode(f"{self.auth.user}:{self._secret}".encode()).decode()


class SignInFailed(Interrupted):
    pass
