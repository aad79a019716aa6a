"""Finding the links that act among those that were stored before a site was crawled with credentials."""

import asyncio
from dataclasses import replace

from indexing.jobs.extraction import extract_safely, recipe_for
from indexing.lifecycle.queue import note_actions
from indexing.records.site import Site
from indexing.store.index import all_of, term
from indexing.store.store import Store
from indexing.workers import Workers


async def vet_links(store: Store, workers: Workers, site: Site) -> None:
    """It reads stored copies, since a known URL may be fetched before the page that links to it."""
    recipe, own = recipe_for(site, provisional=True, signs_in=True), term("site", site.id)
    pages_of_site = store.pages.urls(all_of(own, term("file_type", "html")))
    for urls in await asyncio.to_thread(list, store.copies.batches(pages_of_site)):
        copies = await asyncio.to_thread(list, store.copies.read(urls))
        pages = await asyncio.gather(*(extract_safely(workers, copy, recipe) for copy in copies))
        actions = {url: sign for page in pages if page for url, sign in page.extraction.actions.items()}
        await asyncio.to_thread(note_actions, store, actions)
    await asyncio.to_thread(store.site_records.change, site.id, lambda s: s and replace(s, links_vetted=True))
