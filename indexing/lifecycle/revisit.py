"""When to visit a URL again."""

import math
from dataclasses import replace

from indexing.records.reasons import Failure
from indexing.records.url_state import UrlState

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
SHORTEST, LONGEST = 15 * MINUTE, 30 * DAY
LONGEST_FOR_LISTING = 23 * HOUR
_FADING = 0.85  # what each visit leaves of the record, so that a page can change its habits
_LISTING_HASTE = 24  # one fetch of a sitemap or a feed speaks for many pages


def after_visit(state: UrlState, changed: bool, now: float) -> UrlState:
    if state.content_hash:
        state = replace(
            state,
            watched=state.watched * _FADING + max(now - state.visited_at, 0),
            checks=state.checks * _FADING + 1,
            changes=state.changes * _FADING + changed,
        )
    return replace(state, visited_at=now, due_at=now + interval(state), failure=None, failures=0)


def after_failure(state: UrlState, failure: Failure, now: float) -> UrlState:
    pause = min(5 * MINUTE * 2 ** min(state.failures, 10), DAY)
    return replace(state, visited_at=now, due_at=now + pause, failure=failure, failures=state.failures + 1)


def interval(state: UrlState) -> float:
    """A day at first; then the square root of the time between changes, in days.

    Visiting in proportion to the rate of change would spend everything on pages that are stale again at
    once. The square root is the share that keeps the copies youngest for a given number of fetches.
    """
    # A visit sees at most one change, so a page that has nearly always changed has changed far more often.
    changes = -state.checks * math.log((state.checks - state.changes + 0.5) / (state.checks + 0.5))
    between_changes = (state.watched + DAY / 2) / (changes + 0.5)
    seconds = DAY * math.sqrt(between_changes / DAY)
    if state.is_listing:
        return min(max(seconds / _LISTING_HASTE, SHORTEST), LONGEST_FOR_LISTING)
    return min(max(seconds, SHORTEST), LONGEST)
