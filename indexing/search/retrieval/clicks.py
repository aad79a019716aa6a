"""Clicks from a query to a page as a signal, which grows with use and fades with time."""

from collections import defaultdict
from collections.abc import Iterable

from indexing.records.usage import Click
from indexing.search.query.parser import clean

HALF_LIFE = 14 * 86400.0
MAX_POSITION_WEIGHT = 5.0
DOUBT = 6.0  # as many clicks on nothing: a few real ones prove little
MAX_PAGES_PER_QUERY = 10


def query_key(query: str) -> str:
    return clean(query).casefold()[:200]


def click_shares(clicks: Iterable[Click], now: float) -> dict[str, float]:
    """Each page's share, below 1, of the query's clicks."""
    weights: dict[str, list[float]] = defaultdict(list)
    for click in clicks:
        # About one visitor in n looks as far as result n, so a click there stands for n at the top.
        weights[click.url].append(min(click.position, MAX_POSITION_WEIGHT) * 0.5 ** ((now - click.at) / HALF_LIFE))
    # A page's heaviest click is left out, so that one visitor alone cannot move it.
    totals = {url: sum(each) - max(each) for url, each in weights.items() if len(each) > 1}
    total = sum(totals.values()) + DOUBT
    return {url: totals[url] / total for url in sorted(totals, key=totals.__getitem__)[-MAX_PAGES_PER_QUERY:]}
