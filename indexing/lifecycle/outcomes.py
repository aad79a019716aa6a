"""What can come of a visit to a URL."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from indexing.content.extract import Extraction
from indexing.content.listings import Entry
from indexing.records.page import Copy
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import Status, UrlState


@dataclass(frozen=True, slots=True)
class Verdict:
    """Evidence that the URL is not a page of its own."""

    status: Status
    reason: Reason
    detail: str = ""
    target: str | None = None


@dataclass(frozen=True, slots=True)
class Deferred:
    """Not tried, so it is still due."""


@dataclass(frozen=True, slots=True)
class NotModified:
    pass


@dataclass(frozen=True, slots=True)
class Body:
    copy: Copy
    is_listing: bool = False


@dataclass(frozen=True, slots=True)
class Extracted:
    copy: Copy
    extraction: Extraction
    failure: Failure | None = None  # its parser gave up, so the page holds only the file's name


@dataclass(frozen=True, slots=True)
class Listed:
    entries: tuple[Entry, ...]
    guessed: bool = False


Outcome = Verdict | Failure | Deferred | NotModified | Body | Extracted | Listed


@dataclass(slots=True)
class Visit:
    """One look at a URL, by whatever source."""

    state: UrlState
    outcome: Outcome = field(repr=False)
    http_status: int | None = None
    etag: str = ""
    last_modified: str = ""
    robots_header: str = ""
    follow: tuple[str, ...] = field(default=(), repr=False)
    actions: Mapping[str, str] = field(default_factory=dict, repr=False)  # among those to follow
    size: int = 0
