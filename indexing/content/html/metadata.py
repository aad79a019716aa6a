"""What a page says about itself: in its head, JSON-LD, Open Graph and robots directives."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from indexing.content.html.blocks import tidy
from indexing.content.html.parsing import base_url
from indexing.robots import PRODUCT_TOKEN
from indexing.urls import normalize

_PUBLISHED = (
    *("article:published_time", "og:article:published_time", "datepublished", "citation_publication_date"),
    *("citation_date", "dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "pubdate"),
    *("publishdate", "publish_date", "date"),
)
_PUBLISHED_ELEMENTS = ":is([itemprop=datePublished],time[pubdate],time.published,time.dt-published)"
_TELLING = ":is(meta,title,script,link[href],time,article,[itemprop=datePublished])"
_ARTICLE_TYPE = re.compile(r"(?<!Tech)Article|BlogPosting|Report")
_REFRESH = re.compile(r"""\s*+(\d++)[.\d]*+(?:\s*+[;,]|\s)\s*+(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_CANONICAL_HEADER = re.compile(r'<([^<>]*)>[^,<]*;\s*rel="?canonical', re.IGNORECASE)
_MAX_TITLE_READ = 2000
MAX_REFRESH_SECONDS = 10  # a slower one is a session timer on a page that is meant to be read


@dataclass(frozen=True, slots=True)
class Metadata:
    base: str
    title: str = ""
    site_name: str = ""
    description: str = ""
    language: str = ""
    published: datetime | None = None
    is_article: bool = False
    has_scripts: bool = False
    robots: str = ""  # the robots meta tags that address this crawler, a line each
    canonical: str | None = None
    refresh: str | None = None
    feeds: tuple[str, ...] = ()


def read_metadata(tree: LexborHTMLParser, url: str) -> Metadata:
    elements: dict[str | None, list[LexborNode]] = defaultdict(list)
    telling = tree.css(_TELLING)  # one walk of the tree for them all
    for node in telling:
        elements[node.tag].append(node)
    base = base_url(tree, url)
    meta: dict[str, str] = {}
    robots: list[str] = []
    for node in elements["meta"]:
        attributes = node.attributes
        keys = ("name", "property", "http-equiv", "itemprop")
        name = next(filter(None, map(attributes.get, keys)), "").strip().lower()
        content = attributes.get("content") or ""
        if name in ("robots", PRODUCT_TOKEN.lower()):
            robots.append(content)
        elif name != "refresh" or node.parent is None or node.parent.tag != "noscript":
            meta.setdefault(name, content)
    things = list(_linked_data(elements["script"]))
    articles = [thing for thing in things if _ARTICLE_TYPE.search(str(thing.get("@type")))]
    article = articles[0] if articles else {}
    described = {key: value for thing in (*things, article) for key, value in thing.items() if value}
    title = next((node for node in elements["title"] if not _is_within(node, "svg")), None)
    stated = [(article or described).get("datePublished"), *map(meta.get, _PUBLISHED)]
    if len({str(each.get("headline")) for each in articles}) > 2:  # a list of articles
        del stated[0]
    if elements["time"] or any("itemprop" in node.attrs for node in telling):
        stated.append(_marked_date(tree, len(elements["article"])))
    published = next(filter(None, (whole_date(text) for text in stated if isinstance(text, str))), None)
    canonicals = [node for node in _related(elements["link"], "canonical") if _is_within(node, "head")]
    feeds = [
        node
        for node in _related(elements["link"], "alternate")
        if re.search("rss|atom", node.attrs.get("type") or "", re.IGNORECASE)
    ]
    root = tree.root.attributes if tree.root else {}
    return Metadata(
        base=base,
        title=_first(title and title.text(), meta.get("og:title"), article.get("headline"))[:_MAX_TITLE_READ],
        site_name=_first(meta.get("og:site_name")),
        description=_first(meta.get("description"), meta.get("og:description"), article.get("description")),
        language=_first(
            *(root.get("lang"), root.get("xml:lang"), meta.get("content-language")),
            *(described.get("inLanguage"), meta.get("og:locale")),
        ),
        published=published,
        is_article=bool(article) or meta.get("og:type", "").lower() == "article",
        has_scripts=bool(elements["script"]),
        robots="\n".join(robots),
        canonical=next(_targets(canonicals, base), None),
        refresh=_refresh_target(meta.get("refresh", ""), base),
        feeds=tuple(_targets(feeds, base)),
    )


def canonical_in_header(link_header: str, url: str) -> str | None:
    match = _CANONICAL_HEADER.search(link_header)
    return normalize(match[1], url) if match else None


def _first(*values: object) -> str:
    return next(filter(None, (tidy(value) for value in values if isinstance(value, str))), "")


def _is_within(node: LexborNode, tag: str) -> bool:
    outer = node.parent
    while outer is not None and outer.tag != tag:
        outer = outer.parent
    return outer is not None


def _related(links: list[LexborNode], relation: str) -> Iterator[LexborNode]:
    return (node for node in links if relation in (node.attrs.get("rel") or "").lower().split())


def _targets(links: list[LexborNode], base: str) -> Iterator[str]:
    return filter(None, (normalize(node.attrs.get("href") or "", base) for node in links))


def _refresh_target(content: str, base: str) -> str | None:
    match = _REFRESH.match(content)
    return normalize(match[2], base) if match and float(match[1]) <= MAX_REFRESH_SECONDS else None


def _linked_data(scripts: list[LexborNode]) -> Iterator[dict[str, Any]]:
    for script in scripts:
        if "ld+json" not in (script.attrs.get("type") or "").lower():
            continue
        try:
            data = json.loads(script.text(), strict=False)
        except (ValueError, RecursionError):
            continue
        for thing in data if isinstance(data, list) else [data]:
            if isinstance(thing, dict):
                graph = thing.get("@graph")
                yield from (t for t in (graph if isinstance(graph, list) else [thing]) if isinstance(t, dict))


def _marked_date(tree: LexborHTMLParser, articles: int) -> str | None:
    """Several dated entries make a list, which has no date of its own."""
    marked = tree.css(_PUBLISHED_ELEMENTS)
    if not marked and articles == 1:
        marked = tree.css("article header time[datetime]") or tree.css("article time[datetime]")
    values = {node.attrs.get("datetime") or node.attrs.get("content") or node.text() for node in marked}
    return values.pop() if len(values) == 1 else None


def whole_date(text: str) -> datetime | None:
    """A date that names its year, month and day, and can be read only one way."""
    from dateutil import parser as dates  # slow to import, and most sites state no dates

    text = text.strip()[:60]
    year_first = bool(re.match(r"\d{4}", text))
    try:
        one = dates.parse(text, default=datetime(1, 1, 1, tzinfo=UTC), tzinfos=_zone)
        other = dates.parse(text, default=datetime(2, 3, 2, tzinfo=UTC), tzinfos=_zone, dayfirst=not year_first)
        moment = (one if one.tzinfo else one.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    # The first of January 1970, and of the year 1, is what software writes for "no date".
    return moment if one.date() == other.date() and one.year > 1500 and abs(moment.timestamp()) > 86400 else None


def _zone(_name: str | None, offset: int | None) -> int:
    return offset or 0
