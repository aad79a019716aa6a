"""What has changed since the pages were last ranked. It is in the engine, so it outlasts a kill."""

import time
import uuid
from dataclasses import dataclass

from indexing.records.ranking import Changes
from indexing.store.store import Store

REQUEST = "ranking requested"
EXPECTED, COUNTED = "expected", "counted"


@dataclass(frozen=True)
class Unranked:
    request: str | None = None
    expected: Changes | None = None
    counted: Changes | None = None

    def __bool__(self) -> bool:
        return bool(self.request or self.expected or self.counted)


def request_ranking(store: Store) -> None:
    """Ask for a ranking as soon as one may run. It is for a change of readers, since link text waits on that."""
    store.values.put(REQUEST, uuid.uuid4().hex, refresh=False)


def expect_changes(store: Store) -> None:
    """Call it before writing pages, so that they are ranked even if a kill keeps them from being counted."""
    now = time.time()
    store.changes.put(EXPECTED, Changes(0, now, now), refresh=False)


def count_changes(store: Store, pages: int) -> None:
    """Call it after writing pages, so that a ranking which began too early to see them does not count for them."""
    now = time.time()

    def added(_: str, earlier: Changes | None) -> Changes:
        if earlier is None:
            return Changes(pages, now, now)
        return Changes(earlier.pages + pages, earlier.first, now)

    if pages:
        store.changes.change_many([COUNTED], added, refresh=False)


def read_unranked(store: Store) -> Unranked:
    changes = store.changes.get_many([EXPECTED, COUNTED])
    return Unranked(store.values.get(REQUEST), changes.get(EXPECTED), changes.get(COUNTED))


def mark_ranked(store: Store, seen: Unranked, began: float) -> None:
    """Forget what a ranking saw when it began, and keep what has come since."""

    def remaining(name: str, latest: Changes | None) -> Changes | None:
        ranked = seen.counted if name == COUNTED else seen.expected
        if latest is None or ranked is None:
            return latest
        return None if latest == ranked else Changes(latest.pages - ranked.pages, began, latest.last)

    store.changes.change_many([EXPECTED, COUNTED], remaining, refresh=False)
    store.values.change(REQUEST, lambda latest: None if latest == seen.request else latest)
