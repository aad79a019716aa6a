"""Page budgets: one for the crawl, and one for each site that has set one."""

from collections import Counter
from collections.abc import Mapping
from enum import Enum, auto

from indexing.records.site import Site
from indexing.records.url_state import Status, UrlState


class Room(Enum):
    FREE = auto()
    UNSURE = auto()  # it hangs on visits that are under way
    SITE_FULL = auto()


class Budget:
    def __init__(self, for_crawl: int | None) -> None:
        self._for_crawl = for_crawl
        self._stored: Counter[str] = Counter()
        self._visited = self._visiting = 0
        self._adding: Counter[str] = Counter()

    @property
    def is_limited(self) -> bool:
        return self._for_crawl is not None

    @property
    def spent(self) -> bool:
        return self._for_crawl is not None and self._visited >= self._for_crawl

    def recount(self, sizes: Mapping[str, int]) -> None:
        """How many pages some sites have, counted in the engine."""
        for site, size in sizes.items():
            self._stored[site] = size

    def has_room(self, site: Site) -> bool:
        return site.options.max_pages is None or self._stored[site.id] < site.options.max_pages

    def wave(self, site: Site | None) -> int | None:
        """How many URLs to take before choosing again: few at first, while little is known of the site."""
        limits = [(self._for_crawl, self._visited)]
        if site:
            limits.append((site.options.max_pages, self._stored[site.id]))
        left = [max(1, min(used, (limit - used) // 3)) for limit, used in limits if limit and used < limit]
        return min(left, default=None)

    def room(self, state: UrlState, site: Site) -> Room:
        if state.is_listing:
            return Room.FREE
        limit = site.options.max_pages
        if limit and state.status is not Status.INDEXED:
            if not self.has_room(site):
                return Room.SITE_FULL
            if self._stored[site.id] + self._adding[site.id] >= limit:
                return Room.UNSURE
        unsure = self._for_crawl is not None and self._visited + self._visiting >= self._for_crawl
        return Room.UNSURE if unsure else Room.FREE

    def begin(self, state: UrlState, step: int = 1) -> None:
        if not state.is_listing:
            self._visiting += step
            self._adding[state.site] += step * (state.status is not Status.INDEXED)

    def end(self, state: UrlState) -> None:
        self.begin(state, -1)

    def count(self, before: UrlState, after: UrlState, visited: bool) -> None:
        is_page = after.status is Status.INDEXED
        gained = is_page - (before.status is Status.INDEXED)
        self._stored[after.site] += gained
        self._visited += (is_page and not after.failures) if visited else gained
