"""Which URLs to visit first."""

import math

from indexing.records.url_state import UrlState

START = 1000.0
LISTING = 100.0
_UNSTATED = 0.5  # the sitemap protocol's default


def priority(state: UrlState) -> float:
    """One level nearer the start is worth twice the inbound links, or 0.25 more sitemap priority."""
    if state.is_listing:
        return LISTING if state.depth <= 1 else -state.depth
    if state.depth == 0:
        return START
    listed = _UNSTATED if state.listed_priority is None else state.listed_priority
    return math.log2(1 + state.inlinks) - state.depth + 4 * (listed - _UNSTATED) - min(state.repeat_streak, 3)
