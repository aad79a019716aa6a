"""Learning each site's template, early from the pages in hand, and again at the end of its pass."""

import asyncio
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from cachetools import LRUCache

from indexing.content.html.template import MIN_SAMPLE_PAGES, SAMPLE_PAGES
from indexing.jobs.extraction import extract_again, learn, recipe_for
from indexing.records.page import Copy
from indexing.records.recipe import Recipe
from indexing.records.site import Site
from indexing.store.store import Store
from indexing.workers import Workers

MAX_SAMPLE_BYTES = 32 * 1024 * 1024  # of all sites together; one that is pushed out learns from its stored copies
SITES_AT_ONCE = 8


class Templates:
    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._workers = store, workers
        self._seen: Counter[str] = Counter()
        self._samples: LRUCache[str, tuple[Copy, ...]] = LRUCache(MAX_SAMPLE_BYTES, getsizeof=_size)
        self._learned: dict[str, asyncio.Task[Site]] = {}
        self._recipes: dict[str, tuple[object, Recipe]] = {}

    async def recipe(self, site: Site, copy: Copy, signs_in: bool) -> Recipe:
        """Once enough pages of a new site have come, the others wait a moment for its template."""
        if site.template.sampled < SAMPLE_PAGES // 2 and "html" in copy.content_type:
            self._seen[site.id] += 1
            if site.id not in self._learned:
                self._sample(site, copy)
            if site.id in self._learned:
                site = replace(site, template=(await self._learned[site.id]).template)
        # The first pages are read as if there will be no template, so that a site this small is read only once.
        is_provisional = self._seen[site.id] >= MIN_SAMPLE_PAGES
        made_from = (site.template, site.options, site.prefixes, is_provisional, signs_in)
        if site.id not in self._recipes or self._recipes[site.id][0] != made_from:
            self._recipes[site.id] = (made_from, recipe_for(site, is_provisional, signs_in))
        return self._recipes[site.id][1]

    async def complete(self, identifiers: Collection[str], changed: Collection[str]) -> None:
        """Learn what there is to learn, and bring the sites' pages up to it. `changed` have new or other pages."""
        store, room = self._store, asyncio.Semaphore(SITES_AT_ONCE)
        await asyncio.to_thread(store.pages.refresh)
        recipes = await asyncio.to_thread(store.pages.recipes, identifiers)
        sites = await asyncio.to_thread(store.site_records.get_many, recipes)

        async def learned(site: Site) -> Site:
            is_fresh = site.id in self._learned and site.template.sampled >= SAMPLE_PAGES // 2
            is_unsure = site.id in changed or not site.template.sampled
            if is_fresh or not is_unsure or sum(recipes[site.id].values()) < MIN_SAMPLE_PAGES:
                return site
            async with room:
                return await learn(store, self._workers, site)

        latest = await asyncio.gather(*map(learned, sites.values()))
        await extract_again(store, self._workers, (s for s in latest if recipes[s.id].keys() != {recipe_for(s).id}))

    def forget(self, site: str) -> None:
        for kept in (self._seen, self._samples, self._learned, self._recipes):
            kept.pop(site, None)

    def _sample(self, site: Site, copy: Copy) -> None:
        sample = (*self._samples.pop(site.id, ()), copy)
        if len(sample) == SAMPLE_PAGES or _size(sample) > MAX_SAMPLE_BYTES:
            self._learned[site.id] = asyncio.create_task(learn(self._store, self._workers, site, sample))
        else:
            self._samples[site.id] = sample


def _size(sample: tuple[Copy, ...]) -> int:
    return sum(len(copy.packed) for copy in sample)
