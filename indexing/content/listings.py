"""Sitemaps and feeds, known by their body alone."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from ada_url import join_url
from lxml import etree
from w3lib.encoding import html_to_unicode

from indexing.content.formats.document import Unreadable

MAX_UNPACKED_BYTES = 100_000_000

_GZIP = b"\x1f\x8b"
_HEAD_BYTES = 4096
_ENTRY_TAGS = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}
_ROOT = (
    r"(?s)(?:\s+|<\?.*?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
    r"(?P<tag><(?P<prefix>[\w.-]+:|)(?P<name>urlset|sitemapindex|rss|feed|RDF))[\s/>]"
)
_CDATA_OR_RAW_AMPERSAND = r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)"
_FEED_DATES = ("updated", "modified", "pubdate", "date", "published", "issued")


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    modified: datetime | None = None  # in UTC
    priority: float | None = None  # from 0 to 1
    is_listing: bool = False  # a child of a sitemap index


def looks_like_listing(body: bytes) -> bool:
    """Whether the first bytes open an XML sitemap or feed, gzipped or not."""
    head = body[:_HEAD_BYTES]
    if head.startswith(_GZIP):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD_BYTES)
        except zlib.error:
            return False
    # Markup is ASCII, so this reads UTF-16 and passes byte-order marks too.
    return re.match(_ROOT, head.replace(b"\0", b"").decode("ascii", "ignore")) is not None


def read_listing(body: bytes, url: str) -> list[Entry]:
    """The http and https entries of a sitemap or feed that was served at `url`."""
    for _ in range(2):  # a .gz file may be compressed again in transit
        if body.startswith(_GZIP):
            body = _unpack(body)
    text = html_to_unicode(None, body)[1].lstrip("\ufeff")
    # A server's warnings may come before the declaration.
    after_noise = text[max(text.find("<?xml ", 0, _HEAD_BYTES), 0) :]
    if root := re.match(_ROOT, text) or re.match(_ROOT, after_noise):
        return list(_xml_entries(root, url))
    return _text_entries(text, url)


def _unpack(packed: bytes) -> bytes:
    body = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            while chunk := stream.read1(1 << 20):
                body += chunk
                if len(body) > MAX_UNPACKED_BYTES:
                    raise Unreadable(f"unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB")
    except (EOFError, OSError, zlib.error):
        del body[max(body.rfind(b"\n"), body.rfind(b">")) + 1 :]  # keep whole lines and tags
        if not body:
            raise Unreadable("is a broken gzip file") from None
    return bytes(body)


def _text_entries(text: str, base: str) -> list[Entry]:
    lines = [line for line in (raw.strip(' \t\u00a0"') for raw in text.splitlines()) if line[:1] not in "#"]
    addresses = [line.partition("\t")[0] for line in lines if re.match(r"(?i)https?://|/\S*$", line)]
    # Prose and error pages may have a URL on a line of its own.
    if not addresses or len(addresses) * 2 < len(lines) or lines[0].startswith("<"):
        raise Unreadable("is not a sitemap or feed")
    return [Entry(url) for address in addresses if (url := _resolve(base, address))]


def _xml_entries(root: re.Match[str], base: str) -> Iterator[Entry]:
    tag = _ENTRY_TAGS[root["name"]]
    # Starting at the root leaves any DOCTYPE behind, and with it every entity that could be expanded.
    text = root.string[root.start("tag") :]
    if f"</{root['prefix']}{root['name']}" not in text[-_HEAD_BYTES:]:  # cut short: keep the whole entries
        text = text[: max((end.end() for end in re.finditer(rf"</(?:[\w.-]+:)?{tag}\s*>", text)), default=0)]
    text = re.sub(_CDATA_OR_RAW_AMPERSAND, lambda found: "&amp;" if found[0] == "&" else found[0], text)
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    tree = etree.fromstring(text.encode(), parser) if text else None
    if tree is None:
        return
    if tag in ("url", "sitemap"):
        entries = (_sitemap_entry(item, tag, base) for item in tree.iterchildren(f"{{*}}{tag}"))
    else:
        entries = (_feed_entry(item, base) for item in tree.iter(f"{{*}}{tag}"))
    yield from (entry for entry in entries if entry.url)


def _sitemap_entry(item: etree._Element, tag: str, base: str) -> Entry:
    # Extensions have <loc> elements too, so only the entry's own namespace counts.
    namespace = item.tag.removesuffix(tag)
    fields = {child.tag.removeprefix(namespace): child.text for child in item}
    address = fields.get("loc") or item.text
    date = fields.get("lastmod")
    if not date and any(name.endswith("}news") for name in fields):
        date = item.findtext("{*}news/{*}publication_date")
    return Entry(_resolve(base, address), _date(date), _priority(fields.get("priority")), tag == "sitemap")


def _feed_entry(item: etree._Element, base: str) -> Entry:
    fields: dict[str, str] = {}
    for child in item:
        name, value = re.split("[}:]", child.tag)[-1].lower(), child.text or ""
        if name == "link" and (href := child.get("href")):
            if child.get("rel", "alternate") != "alternate":
                continue
            name = "alternate" if "html" in child.get("type", "html") else "other format"
            value = _resolve(_resolve(base, child.base) or base, href)
        if value.strip():
            fields.setdefault(name, value.strip())
    names = [fields.get("guid", ""), fields.get("id", ""), *map(str, item.attrib.values())]  # rdf:about
    permalink = next((name for name in names if name.startswith(("http://", "https://"))), None)
    address = fields.get("link") or fields.get("alternate") or fields.get("other format") or permalink
    dates = (_date(fields.get(name)) for name in _FEED_DATES)
    return Entry(_resolve(base, address), next(filter(None, dates), None))


def _resolve(base: str, address: str | None) -> str:
    if not address or not (address := address.strip()):
        return ""
    try:
        url = join_url(base, address)
    except ValueError:
        return ""
    return url if url.startswith(("http://", "https://")) else ""


def _date(text: str | None) -> datetime | None:
    """A W3C or RFC 822 date. One that names no zone is taken as UTC."""
    if not text or not (text := text.strip()):
        return None
    try:
        if text[:4].isdigit():
            # A year, or a year and month, stands for its first day.
            whole = text + "-01-01"[len(text) - 4 :] if len(text) in (4, 7) else text
            moment = datetime.fromisoformat(whole.upper().removesuffix(" UTC").removesuffix(" GMT"))
        else:
            # Python's mail parser needs a time, and misreads an offset with a colon.
            text = re.sub(r"([+-]\d\d):(\d\d)$", r"\1\2", text)
            moment = parsedate_to_datetime(text if ":" in text else f"{text} 00:00")
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _priority(text: str | None) -> float | None:
    if not text:
        return None
    try:
        priority = float(text.replace(",", "."))
    except ValueError:
        return None
    return priority if 0 <= priority <= 1 else None
