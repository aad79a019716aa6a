"""What can come of a visit to a URL."""

from dataclasses import dataclass, field

from indexing.content.extract import Extraction
from indexing.content.listings import Entry
from indexing.records.page import Copy
from indexing.records.url_state import Status, UrlState


@dataclass(frozen=True, slots=True)
class Verdict:
    """Evidence that the URL is not a page of its own."""

    status: Status
    reason: str
    detail: str = ""
    target: str | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    """No evidence either way."""

    reason: str


@dataclass(frozen=True, slots=True)
class Deferred:
    """Not tried, since its host is being left alone."""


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


@dataclass(frozen=True, slots=True)
class Listed:
    entries: tuple[Entry, ...]
    guessed: bool = False


Outcome = Verdict | Failure | Deferred | NotModified | Body | Extracted | Listed


@dataclass(slots=True)
class Visit:
    """The item that goes through the pipelines."""

    state: UrlState
    outcome: Outcome = field(repr=False)
    http_status: int | None = None
    etag: str = ""
    last_modified: str = ""
    follow: tuple[str, ...] = field(default=(), repr=False)
    size: int = 0
