"""Extraction in worker processes, of fresh bodies and of stored copies."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from indexing.content.extract import EXTRACTOR_VERSION, extract, sample
from indexing.content.html.template import MIN_SAMPLE_PAGES, SAMPLE_PAGES, Sample, learn_template
from indexing.lifecycle.outcomes import Extracted
from indexing.lifecycle.pages import save_pages
from indexing.records.page import Capture, Copy, PageFacts
from indexing.records.reasons import Failure, Reason
from indexing.records.recipe import Recipe, Template
from indexing.records.site import Site
from indexing.store.connection import DocumentRefused
from indexing.store.store import Store
from indexing.urls import digest, path_of
from indexing.workers import WorkerFailed, Workers

BATCH = 100


def recipe_for(site: Site, provisional: bool = False, signs_in: bool = False) -> Recipe:
    """While a template is being learned, pages take the fast path, since they will be extracted again."""
    template: Template | None = site.template
    if site.template.sampled < MIN_SAMPLE_PAGES:
        template = Template() if provisional else None
    selectors = (site.options.content_selector, site.options.ignore_selector)
    home = path_of(site.prefixes[0])
    learned = (*sorted(template.blocks), *template.title_affixes) if template else ("none",)
    return Recipe(template, *selectors, home, digest(str(EXTRACTOR_VERSION), home, *selectors, *learned)[:16], signs_in)


async def extract_safely(workers: Workers, copy: Copy, recipe: Recipe) -> Extracted | None:
    """None for a kind of file that has no text."""
    failure = None
    try:
        extraction = await workers.run(extract, copy, recipe)
    except WorkerFailed as error:
        failure = Failure(Reason.PARSER, str(error))
        extraction = await workers.run(extract, copy, recipe, str(error))
    return Extracted(copy, extraction, failure) if extraction else None


async def learn(store: Store, workers: Workers, site: Site, copies: Sequence[Copy] = ()) -> Site:
    """Learn the site's template, by default from its stored copies. A settled one gives way only to a redesign."""

    async def sampled(copy: Copy) -> Sample | None:
        with suppress(WorkerFailed):
            return await workers.run(sample, copy)
        return None

    copies = copies or await asyncio.to_thread(store.copies.sample, site.id, SAMPLE_PAGES)
    samples = await asyncio.gather(*map(sampled, copies))
    old, new = site.template, learn_template(filter(None, samples))
    grown = new.sampled >= old.sampled * 1.5 or (old.sampled < 12 and new.sampled >= old.sampled)
    redesigned = len(old.blocks & new.blocks) * 2 < max(len(old.blocks), len(new.blocks) - 4)
    if new == old or not (grown or redesigned):
        return site
    try:
        change = store.site_records.change_many
        await asyncio.to_thread(change, [site.id], lambda _, s: s and replace(s, template=new), refresh=False)
    except DocumentRefused:  # too large for the engine, so the site does without
        return site
    return replace(site, template=new)


async def extract_copies(
    store: Store, workers: Workers, pages: Mapping[str, PageFacts], recipe: Recipe
) -> list[Capture]:
    """The stored pages made again, each for the holder that it has. Those whose parser fails are left out."""

    async def again(copy: Copy) -> Capture | None:
        with suppress(WorkerFailed):
            if extraction := await workers.run(extract, copy, recipe):
                page = replace(extraction.page, row=pages[copy.url].row, access=pages[copy.url].access)
                return Capture(page, extraction.links, copy)
        return None

    copies = await asyncio.to_thread(lambda: list(store.copies.read(pages)))
    own = (replace(copy, site=pages[copy.url].site) for copy in copies)
    return list(filter(None, await asyncio.gather(*map(again, own))))


async def extract_again(store: Store, workers: Workers, sites: Iterable[Site]) -> None:
    """Bring pages up to their sites' present templates and selectors, with no fetch."""
    recipes = {site.id: recipe_for(site) for site in sites}
    if not recipes:
        return
    outdated = await asyncio.to_thread(store.pages.made_otherwise, {key: r.id for key, r in recipes.items()})
    for urls in await asyncio.to_thread(list, store.copies.batches(outdated)):
        stored = await asyncio.to_thread(store.pages.facts, urls)
        by_site: dict[str, dict[str, PageFacts]] = defaultdict(dict)
        for url, page in stored.items():
            by_site[page.site][url] = page
        each = (extract_copies(store, workers, pages, recipes[key]) for key, pages in by_site.items() if key in recipes)
        captures = [capture for found in await asyncio.gather(*each) for capture in found]
        await asyncio.to_thread(save_pages, store, captures, stored, only_existing=True)
