"""What every request passes: limits, headers, cross-site checks and trusted proxies."""

import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from flask import Blueprint, Response, abort, current_app, g, request, session
from werkzeug.exceptions import TooManyRequests
from werkzeug.middleware.proxy_fix import ProxyFix

from webapp import visitor
from webapp.services import Services, services

REQUESTS_PER_MINUTE = 12_000
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)
_LOOPBACK = ("127.", "::/64")
blueprint = Blueprint("security", __name__)
logger = logging.getLogger("webapp.requests")


class BehindProxies:
    """The scheme, host and path prefix that a configured proxy reports; never the address."""

    def __init__(self, app: Callable[..., Iterable[bytes]], shared: Services) -> None:
        self._app, self._services = app, shared
        self._forwarded = ProxyFix(app, x_for=0, x_proto=1, x_host=1, x_prefix=1)

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        self._services.reload_settings()
        settings = self._services.settings
        trusted = visitor.is_among(environ.get("REMOTE_ADDR"), (*settings.web.proxies, *settings.sign_on.proxies))
        return (self._forwarded if trusted else self._app)(environ, start_response)


class RateLimit:
    def __init__(self) -> None:
        self._minute, self._counts, self._lock = 0, Counter[str](), threading.Lock()

    def allows(self, client: str, limit: int, now: float) -> bool:
        with self._lock:
            if self._minute != now // 60:
                self._minute, self._counts = int(now // 60), Counter()
            self._counts[client] += 1
            return self._counts[client] <= limit


@blueprint.record_once
def _install(state: Any) -> None:
    state.app.extensions["rate limit"] = RateLimit()


@blueprint.before_app_request
def limit_rate() -> None:
    g.started = time.perf_counter()
    chosen, client, now = services().settings.web.requests_per_minute, visitor.client(), time.time()
    # Behind a local proxy that nobody has configured, every visitor has the loopback address.
    if request.endpoint in ("static", "operations.health") or (chosen is None and client.startswith(_LOOPBACK)):
        return
    limit = chosen or REQUESTS_PER_MINUTE
    if not current_app.extensions["rate limit"].allows(client, limit, now):
        raise TooManyRequests(f"The limit is {limit:,} requests a minute.", retry_after=60 - int(now) % 60)


@blueprint.after_app_request
def add_headers(response: Response) -> Response:
    headers = response.headers
    headers.setdefault("Content-Security-Policy", f"{POLICY}; frame-ancestors 'none'")
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "same-origin"  # the sites in the results do not learn the query
    is_personal = "audience" in g and g.audience.name is not None
    headers.setdefault("Cache-Control", "no-store" if is_personal else "private, no-cache")
    if request.path.startswith("/api/"):
        _allow_origin(response)
    if logger.isEnabledFor(logging.INFO) and "started" in g:
        fields = {"status": response.status_code, "ms": round((time.perf_counter() - g.started) * 1000, 1)}
        logger.info("%s %s", request.method, request.path, extra={"fields": fields})
    return response


def _allow_origin(response: Response) -> None:
    """Never with cookies, so another site's script reads only what a stranger could."""
    allowed, origin = services().settings.web.cors_origins, request.headers.get("Origin")
    if allowed:
        response.vary.add("Origin")
    if origin and ("*" in allowed or origin in (named.rstrip("/") for named in allowed)):
        response.headers["Access-Control-Allow-Origin"] = "*" if "*" in allowed else origin
        response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
        response.headers["Access-Control-Allow-Methods"] = "GET, POST, DELETE"


def csrf_token() -> str:
    token: str = session.setdefault("csrf", secrets.token_urlsafe(24))
    return token


def check_csrf() -> None:
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        sent, expected = request.form.get("csrf", ""), session.get("csrf")
        is_own = request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
        if not (is_own and expected and secrets.compare_digest(sent.encode(), expected.encode())):
            abort(403, "This form has expired, or came from another site. Go back, reload it and try again.")
