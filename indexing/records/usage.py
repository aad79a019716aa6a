"""What visitors do. Nothing here says who they were."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Click:
    query: str
    url: str
    position: int  # 0 for a pinned result
    visitor: str  # tells two visitors of one query apart, and is too short to lead back to either
    at: float


@dataclass(frozen=True, slots=True)
class Search:
    query: str
    total: int
    seconds: float
    at: float


@dataclass(frozen=True, slots=True)
class QueryCount:
    query: str
    searches: int
    clicks: int
    results: int
