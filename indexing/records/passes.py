"""What crawls have found, for the admin pages."""

from dataclasses import dataclass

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
