"""A page as it is indexed, with its links and its stored copy."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

from indexing.records.access import INHERITED, Access


class Section(NamedTuple):
    start: int  # in the body
    anchor: str
    heading: str


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    site: str
    title: str
    body: str  # the main content, a line to each block
    rest: str = ""  # menus, the template, and whatever else the page says
    description: str = ""
    sections: tuple[Section, ...] = ()
    terms: str = ""  # what the text marks as a name or a term, a line each
    symbols: tuple[str, ...] = ()
    file_type: str = "html"
    language: str = ""
    stemmer: str = ""  # the language that the text is really in
    published: float | None = None
    is_home: bool = False
    noarchive: bool = False
    nosnippet: bool = False
    unquotable: tuple[tuple[int, int], ...] = ()  # spans that no snippet may show, in body + newline + rest
    expires: float | None = None  # it asks to be left out of the results from then on
    note: str = ""  # why there is less text than one would expect
    demotion: str = ""
    content_hash: str = ""  # of everything visible, whatever the extractor made of it
    text_hash: str = ""  # of the title and the main content
    minhash: str = ""
    recipe: str = ""
    version: str = ""  # of all of the above and the links
    row: str = ""  # the key of the imported row that holds it; empty where a crawl does
    access: Access = INHERITED  # a row's own


@dataclass(frozen=True, slots=True)
class Signals:
    """The fields of a page that the ranking job owns."""

    pagerank: float | None = None  # scaled so that the mean of linked pages is 1
    anchors: tuple[str, ...] = ()
    cluster: str = ""
    has_near_duplicates: bool = False
    anchor_rules: tuple[str, ...] = ()  # the tokens of the access rules of the pages that its link text came from


@dataclass(frozen=True, slots=True)
class Links:
    """The links of one page that count as votes."""

    url: str
    site: str
    content: dict[str, list[str]]  # target -> link texts
    template: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Copy:
    """A fetched body and the headers that bear on its meaning."""

    url: str
    site: str
    content_type: str
    packed: bytes  # zstandard
    fetched_at: float
    robots_header: str = ""
    link_header: str = ""
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class Capture:
    """Everything that is stored for one page."""

    page: Page
    links: Links
    copy: Copy


@dataclass(frozen=True, slots=True)
class PageFacts:
    """The small fields of a stored page."""

    url: str
    site: str
    content_hash: str
    text_hash: str
    version: str
    stemmer: str
    row: str
    access: Access
    signals: Signals
    revision: tuple[int, int]


def checksum(version: str) -> int:
    """Small enough that the engine's sum over any number of pages is exact."""
    return zlib.crc32(version.encode()) >> 6
