"""What is known about one URL: its place in the frontier and the verdict of its last visit."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from indexing.records.reasons import Failure, Reason
from indexing.urls import digest, host_of, path_of


class Status(StrEnum):
    """The last verdict that rested on evidence. A failed visit leaves it as it was."""

    QUEUED = "queued"
    INDEXED = "indexed"
    LISTING = "listing"  # a sitemap, a feed or robots.txt
    DUPLICATE = "duplicate"
    CANONICAL = "canonical"
    REDIRECT = "redirect"
    GONE = "gone"
    REFUSED = "refused"  # kept out, and looked at again: by robots.txt or noindex, say
    UNSUPPORTED = "unsupported"
    SKIPPED = "skipped"  # by our own rules; not visited until they change


ALIASES = (Status.DUPLICATE, Status.CANONICAL, Status.REDIRECT)
FOLDED = (Status.DUPLICATE, Status.CANONICAL)


class FoundBy(StrEnum):
    OPERATOR = "operator"
    LINK = "link"
    LISTING = "listing"
    REDIRECT = "redirect"
    CANONICAL = "canonical"
    GUESS = "guess"


@dataclass(frozen=True, slots=True)
class UrlState:
    url: str
    site: str
    is_listing: bool = False

    # Written by whoever finds the URL.
    found_by: FoundBy = FoundBy.LINK
    found_on: str = ""
    depth: int = 0
    inlinks: int = 0
    listed: bool = False
    listed_priority: float | None = None
    listed_modified: float | None = None
    priority: float = 0.0
    redirected_from: tuple[str, ...] = ()
    repeat_streak: int = 0  # how many pages in a row on the way here said nothing new
    action: str = ""  # what a link to it showed of being a command, which its URL does not

    # Written by its visit. Times are seconds since the epoch.
    status: Status = Status.QUEUED
    reason: Reason = Reason.NONE
    detail: str = ""
    http_status: int | None = None
    failure: Failure | None = None
    failures: int = 0
    visited_at: float = 0.0
    due_at: float | None = 0.0
    watched: float = 0.0  # with the next two, the fading record that the revisit interval is learned from
    checks: float = 0.0
    changes: float = 0.0
    etag: str = ""
    last_modified: str = ""
    robots_header: str = ""
    read_at: float = 0.0  # when its body was last fetched
    content_hash: str = ""
    canonical: str | None = None
    alias_of: str | None = None
    leaving: bool = False  # its page is still in the index, and goes when the pass is settled

    @property
    def id(self) -> str:
        # Sites that share a host each read its sitemaps for themselves.
        return digest(self.site, self.url) if self.is_listing else digest(self.url)

    @property
    def lane(self) -> "Lane":
        return Lane(self.site, host_of(self.url))

    @property
    def is_robots(self) -> bool:
        return self.is_listing and path_of(self.url) == "/robots.txt"


@dataclass(frozen=True)
class Due:
    """Which URLs a crawl takes."""

    started: float
    until: float  # those that were due by then
    sites: frozenset[str] = frozenset()
    forced_sites: frozenset[str] = frozenset()  # all of their URLs, once
    sites_by_hand: frozenset[str] = frozenset()  # also what failed, and their listings, once
    listed_only: bool = False
    max_depth: int | None = None


class Lane(NamedTuple):
    """The URLs of one site on one host."""

    site: str
    host: str
