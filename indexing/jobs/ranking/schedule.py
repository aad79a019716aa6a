"""When a worker ranks. A run reads the whole index, so the more it costs, the more changes wait for one."""

import math

from indexing.lifecycle.changes import Unranked
from indexing.records.ranking import Changes, RankingRun

PAUSE_FACTOR = 9  # so ranking takes at most a tenth of the time
MANY_SHARE, MANY_PAGES = 0.02, 20
QUIET_SECONDS = 5.0
MANY_WAIT_SECONDS = 60.0  # for changes that never go quiet
FEW_FACTOR = 100
FEW_LEAST_SECONDS, FEW_MOST_SECONDS = 60.0, 6 * 3600.0


def is_due(unranked: Unranked, last: RankingRun | None, now: float) -> bool:
    if last and now < last.ended + PAUSE_FACTOR * last.seconds:
        return False
    if unranked.request:
        return True
    changes = unranked.counted or unranked.expected
    return changes is not None and now >= _due_at(changes, last)


def _due_at(changes: Changes, last: RankingRun | None) -> float:
    if last is None or last.pages == 0 or changes.pages >= max(MANY_PAGES, math.ceil(MANY_SHARE * last.pages)):
        return min(changes.last + QUIET_SECONDS, changes.first + MANY_WAIT_SECONDS)
    return changes.first + min(max(FEW_FACTOR * last.seconds, FEW_LEAST_SECONDS), FEW_MOST_SECONDS)
