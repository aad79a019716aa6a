"""Ant trails: clicks from a query to a page, which strengthen with use and evaporate with time."""

from collections import defaultdict
from collections.abc import Iterable

from indexing.records.usage import Click
from indexing.search.query.parser import clean

HALF_LIFE = 14 * 86400.0
MAX_POSITION_WEIGHT = 5.0
DOUBT = 6.0  # as many clicks on nothing: a few real ones prove little
MAX_TRAILS_PER_QUERY = 10


def trail_key(query: str) -> str:
    return clean(query).casefold()[:200]


def strengths(clicks: Iterable[Click], now: float) -> dict[str, float]:
    """Each page's share, below 1, of the query's trails."""
    weights: dict[str, list[float]] = defaultdict(list)
    for click in clicks:
        # About one visitor in n looks as far as result n, so a click there stands for n at the top.
        weights[click.url].append(min(click.position, MAX_POSITION_WEIGHT) * 0.5 ** ((now - click.at) / HALF_LIFE))
    # Without its strongest visitor, a trail that one person has laid is no trail.
    trails = {url: sum(laid) - max(laid) for url, laid in weights.items() if len(laid) > 1}
    total = sum(trails.values()) + DOUBT
    return {url: trails[url] / total for url in sorted(trails, key=trails.__getitem__)[-MAX_TRAILS_PER_QUERY:]}
