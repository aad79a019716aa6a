"""What decides when to rank: the changes that wait for it, and what it cost the last time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Changes:
    pages: int
    first: float
    last: float


@dataclass(frozen=True)
class RankingRun:
    ended: float
    seconds: float
    pages: int
