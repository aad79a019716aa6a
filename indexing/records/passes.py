"""What crawls have found. A pass is one site's crawl, from its first due URL to its last."""

from dataclasses import dataclass

from indexing.records.reasons import Failure

KEPT_PASSES = 30
PROGRESS_SECONDS = 2.0  # how often a crawl reports


@dataclass(frozen=True)
class Progress:
    worker: str
    line: str
    at: float
    sites: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pass:
    at: float
    counts: dict[str, int]  # indexed, unchanged, duplicate, skipped, failed


@dataclass(frozen=True)
class History:
    site: str
    passes: tuple[Pass, ...] = ()


@dataclass(frozen=True)
class Fault:
    """Why a site's last pass failed. It goes with the first that does not."""

    site: str
    cause: Failure
    since: float
    passes: int = 1  # that have failed in a row
    until: float = 0.0  # where a worker leaves the site alone for a while
