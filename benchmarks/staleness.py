"""Staleness on a simulated clock: the revisit policy against a fixed interval with as many fetches.

Run it with `python -m benchmarks.staleness`. Pages change at random moments, each at its own rate.
Neither side is told of a change by a sitemap or a feed.
"""

import math
import random
from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

from indexing.lifecycle.revisit import DAY, HOUR, after_visit
from indexing.records.url_state import UrlState

PAGES = 600
END = 365 * DAY
Moments = list[float]

# Each draws a page's mean time between changes.
MIXES: dict[str, Callable[[random.Random], float]] = {
    "mostly still": lambda r: r.choices((DAY, 7 * DAY, 30 * DAY, 365 * DAY), (5, 10, 25, 60))[0],
    "an hour to a year": lambda r: math.exp(r.uniform(math.log(HOUR), math.log(365 * DAY))),
    "news and archive": lambda r: r.choices((HOUR, DAY, 3650 * DAY), (2, 8, 90))[0],
    "all weekly": lambda r: 7 * DAY,
}


def changes_of(mean_gap: float, chance: random.Random) -> Moments:
    moments = [chance.expovariate(1 / mean_gap)]
    while moments[-1] < END:
        moments.append(moments[-1] + chance.expovariate(1 / mean_gap))
    return moments


def learned_visits(changes: Moments) -> Moments:
    state, visits, now = UrlState("", ""), [], 0.0
    while now < END:
        changed = bisect_right(changes, now) > bisect_right(changes, state.visited_at)
        state = after_visit(state, changed, now)
        if not visits:
            state = UrlState("", "", due_at=state.due_at, content_hash="seen")
        visits.append(now)
        now = state.due_at or END
    return visits


def staleness(pages: list[Moments], visits: list[Moments]) -> tuple[float, float]:
    """The share of time that a copy is out of date, and for how long it has been so, on average."""
    spells = [
        max(following - changes[bisect_right(changes, visit)], 0)
        for changes, moments in zip(pages, visits, strict=True)
        for visit, following in pairwise([*moments, END])
    ]
    total = END * len(pages)
    return sum(spells) / total, sum(spell**2 / 2 for spell in spells) / total


def main() -> None:
    print(f"{PAGES} pages for {END / DAY:.0f} days; learned / fixed")
    for name, draw in MIXES.items():
        chance = random.Random(1)
        pages = [changes_of(draw(chance), chance) for _ in range(PAGES)]
        learned = [learned_visits(changes) for changes in pages]
        fetches = sum(map(len, learned))
        counts = [(fetches + number) // PAGES for number in range(PAGES)]  # they sum to `fetches`
        fixed = [[END * visit / count for visit in range(count)] for count in counts]
        (stale, age), (fixed_stale, fixed_age) = staleness(pages, learned), staleness(pages, fixed)
        print(
            f"{name:<18} {fetches:>7,} fetches   stale {stale:6.1%} / {fixed_stale:6.1%}"
            f"   mean age {age / HOUR:5.1f} h / {fixed_age / HOUR:5.1f} h"
        )


if __name__ == "__main__":
    main()
