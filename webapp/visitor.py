"""Who is asking: their address, their account, and so the pages that they may see."""

import time
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from flask import abort, g, request, session

from indexing.access.accounts import session_audience, token_audience
from indexing.records.access import STRANGER, Audience
from indexing.search.query.request import SearchRequest, parse_request
from indexing.search.visibility.pages import VisiblePages
from webapp.services import services
from webapp.sign_on import signed_on


def is_among(address: str | None, networks: Sequence[IPv4Network | IPv6Network]) -> bool:
    if not networks:
        return False
    try:
        parsed = ip_address((address or "").strip())
    except ValueError:
        return False
    plain = parsed.ipv4_mapped or parsed if isinstance(parsed, IPv6Address) else parsed
    return any(plain in network for network in networks)


def client() -> str:
    """The nearest address that is not a configured proxy's. Whatever lies beyond it could be forged."""
    settings = services().settings
    proxies = (*settings.web.proxies, *settings.sign_on.proxies)
    address, hops = request.remote_addr or "", request.headers.get("X-Forwarded-For", "").split(",")
    while is_among(address, proxies) and hops and hops[-1].strip():
        address = hops.pop().strip()
    if address.count(":") > 1 and "." not in address:
        try:
            return str(ip_network(f"{address}/64", strict=False))  # one household has all of these
        except ValueError:
            return address
    return address.removeprefix("::ffff:").partition(":")[0]


def audience() -> Audience:
    if "audience" not in g:
        g.audience = STRANGER  # for the error page, should the look-up fail
        g.audience = _by_token() or _by_proxy() or _by_session() or STRANGER
    found: Audience = g.audience
    return found


def visible_pages() -> VisiblePages:
    if "visible_pages" not in g:
        services().store_settings()
        g.visible_pages = VisiblePages(services().cache, audience())
    found: VisiblePages = g.visible_pages
    return found


def search_request(**defaults: object) -> SearchRequest:
    """An empty parameter, as a form sends for a field left alone, is one that was not given."""
    return parse_request(
        **defaults
        | {name: value for name, value in request.args.items() if value and name in SearchRequest.model_fields}
    )


def _by_token() -> Audience | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or (_is_from_sign_on_proxy() and not token.startswith("silk_")):
        return None
    return token_audience(services().store, token.strip()) or abort(401, "That token is unknown, or was revoked.")


def _is_from_sign_on_proxy() -> bool:
    return is_among(request.remote_addr, services().settings.sign_on.proxies)


def _by_proxy() -> Audience | None:
    return signed_on(request.headers, services().settings.sign_on) if _is_from_sign_on_proxy() else None


def _by_session() -> Audience | None:
    return session_audience(services().store, session["key"], time.time()) if "key" in session else None
