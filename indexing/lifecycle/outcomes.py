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
class Read:
    copy: Copy
    extraction: Extraction


@dataclass(frozen=True, slots=True)
class Listed:
    entries: tuple[Entry, ...]
    guessed: bool = False


Outcome = Verdict | Failure | Deferred | NotModified | Body | Read | Listed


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


class Interrupted(Exception):
    """Ends a request early, with the outcome that takes the place of a response."""

    def __init__(self, outcome: Verdict | Failure | Deferred | Listed) -> None:
        super().__init__(outcome)
        self.outcome = outcome


class FetchFailed(Interrupted):
    def __init__(self, reason: str, worth_retrying: bool = False, timed_out: bool = False) -> None:
        super().__init__(Failure(reason))
        self.reason, self.worth_retrying, self.timed_out = reason, worth_retrying, timed_out
