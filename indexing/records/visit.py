"""What visitors do."""

from dataclasses import dataclass

KEPT_SECONDS = 90 * 86400.0


@dataclass(frozen=True, slots=True)
class Click:
    query: str
    url: str
    position: int
    visitor: str  # tells two visitors of one query apart, and is too short to lead back to either
    at: float
