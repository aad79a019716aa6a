"""What is remembered about hosts between passes."""

from dataclasses import dataclass

from indexing.records.reasons import Failure


@dataclass(frozen=True)
class RobotsFile:
    origin: str
    text: str
    fetched_at: float
    error_page: str = ""  # the likeness of what the host answers, with a 200, for a page that cannot exist


@dataclass(frozen=True)
class Backoff:
    """A host that is left alone for a while."""

    host: str
    until: float
    cause: Failure
    asked: bool = False  # by Retry-After, which binds even a crawl started by hand
