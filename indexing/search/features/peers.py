"""Asking one other engine: a Silkline, or any that answers with an OpenSearch-style RSS or Atom feed."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import quote

import orjson
import urllib3

from indexing.records.page import Page
from indexing.urls import normalize

# A Silkline that sees this asks no peers of its own, so two that name each other do not loop.
FEDERATED_HEADER = "X-Silkline-Federated"
MAX_REPLY_BYTES = 4 * 1024 * 1024


class PeerFailed(Exception):
    """The message completes "The peer ..."."""


@dataclass(frozen=True)
class PeerPage:
    page: Page
    anchor: str


def ask_peer(template: str, query: str, size: int, deadline: float) -> list[PeerPage]:
    if "{searchTerms}" not in template:
        template = template.rstrip("/") + "/api/search?q={searchTerms}&size={count}"
    values = {"searchTerms": quote(query, safe=""), "count": str(size), "startIndex": "1", "startPage": "1"}
    url = re.sub(r"\{([\w:]+)\??\}", lambda match: values.get(match[1], ""), template)
    body = _fetch(url, deadline)
    try:
        entries = _json_entries(body) if body.lstrip()[:1] == b"{" else _feed_entries(body)
        return list(islice(filter(None, (_page(url, *entry) for entry in entries)), size))
    except (ValueError, KeyError, TypeError, AttributeError, SyntaxError):
        raise PeerFailed("answered with something other than results") from None


@cache
def _pool() -> urllib3.PoolManager:
    return urllib3.PoolManager(maxsize=8, headers={FEDERATED_HEADER: "1", "User-Agent": "Silkline"})


def _fetch(url: str, deadline: float) -> bytes:
    timeout, body = urllib3.Timeout(max(deadline - time.monotonic(), 0.01)), b""
    try:
        # No redirects: a peer must not be able to point this server at another address.
        with _pool().request("GET", url, timeout=timeout, retries=False, preload_content=False) as reply:
            if reply.status != 200:
                raise PeerFailed(f"answered HTTP {reply.status}")
            while chunk := reply.read1(1 << 16, decode_content=True):
                if len(body := body + chunk) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise PeerFailed("answered at too great a length")
    except urllib3.exceptions.NewConnectionError:
        raise PeerFailed("could not be reached") from None
    except urllib3.exceptions.TimeoutError:
        raise PeerFailed("did not answer in time") from None
    except urllib3.exceptions.HTTPError:
        raise PeerFailed("could not be reached") from None
    return body


def _json_entries(body: bytes) -> Iterator[tuple[str, str, str]]:
    return ((hit["url"], hit["title"], _plain(hit["snippet"])) for hit in orjson.loads(body)["results"])


def _feed_entries(body: bytes) -> Iterator[tuple[str, str, str]]:
    from lxml import etree

    root: Any = etree.fromstring(body.strip(), etree.XMLParser(resolve_entities=False))
    if etree.QName(root).localname not in ("rss", "feed", "RDF"):
        raise ValueError
    for entry in root.iter("{*}item", "{*}entry"):
        links = [link for link in entry.findall("{*}link") if link.get("rel", "alternate") == "alternate"]
        href = next(filter(None, (link.get("href") or link.text for link in links)), "")
        yield href.strip(), _text(entry, "title"), _text(entry, "summary", "description", "content")


def _text(entry: Any, *names: str) -> str:
    for name in names:
        if (element := entry.find(f"{{*}}{name}")) is not None:
            text = "".join(element.itertext())
            return _plain(text) if name == "description" or element.get("type") == "html" else text
    return ""


def _plain(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html[:5000])
    tree.strip_tags(["script", "style"])
    return tree.text()


def _page(base: str, href: str, title: str, summary: str) -> PeerPage | None:
    if not href or (url := normalize(href, base)) is None:
        return None
    title, summary = " ".join(title.split())[:300], " ".join(summary.split())
    return PeerPage(Page(url, "", title or url, summary), href.partition("#")[2])
