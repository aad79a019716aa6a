"""Re-extracting every page from its stored copy into a new index, while the old one serves.

Crawls go on meanwhile. What they change is found by its revision and copied again, until so little is left
that writes can be blocked for the last round.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from indexing.jobs.extraction import BATCH, extract_copies, recipe_for
from indexing.jobs.ranking.job import rank
from indexing.records.page import PageFacts
from indexing.records.recipe import Recipe
from indexing.store import generations, schema
from indexing.store.index import Index, Json, Revision, Write
from indexing.store.pages import document, read_page, read_signals
from indexing.store.schema import Kind
from indexing.store.store import REBUILD, SNAPSHOT_SECONDS, Store
from indexing.urls import digest
from indexing.workers import Workers

OPEN_ROUNDS = 5
SHORTENED_CHARACTERS = 50_000


def rebuild(store: Store, say: Callable[[str], None]) -> int:
    with store.leases().holding(REBUILD):
        asyncio.run(_rebuild(store, say))
    rank(store)
    return store.pages.count()


async def _rebuild(store: Store, say: Callable[[str], None]) -> None:
    name, _ = schema.existing(store.client, store.settings.index)[Kind.PAGES]
    schema.block_writes(store.client, [name], False)
    workers = Workers()
    try:
        await _replace(store, Index(store.client, name, is_alias=False), workers, say)
    finally:
        await workers.close()


async def _replace(store: Store, old: Index, workers: Workers, say: Callable[[str], None]) -> None:
    new = Index(store.client, generations.begin(store, Kind.PAGES), is_alias=False)
    copied: dict[str, Revision] = {}

    async def catch_up() -> int:
        hits = old.scan(size=5000, _source=False, seq_no_primary_term=True)
        present = {hit["_id"]: (hit["_seq_no"], hit["_primary_term"]) for hit in hits}
        changed = [key for key, revision in present.items() if copied.get(key) != revision]
        new.write(Write("delete", new.name, key) for key in copied.keys() - present.keys())
        remaining, writing, done = iter(changed), None, 0
        while ids := list(islice(remaining, BATCH)):
            documents = await _extracted(store, workers, ids)
            writes = [
                Write("index" if key in documents else "delete", new.name, key, documents.get(key)) for key in ids
            ]
            if writing:
                await writing
            writing = asyncio.create_task(asyncio.to_thread(_fill, old, new, writes, say))  # while the next is read
            if (done := done + len(ids)) % (BATCH * 20) == 0:
                say(f"Rebuilding pages: {done:,} of {len(changed):,}")
        if writing:
            await writing
        copied.clear()
        copied.update(present)
        return len(changed)

    try:
        for _ in range(OPEN_ROUNDS):
            if await catch_up() <= BATCH:
                break
        schema.block_writes(store.client, [old.name], True)
        await catch_up()
        generations.swap(store, {Kind.PAGES: new.name})
    except BaseException:
        schema.block_writes(store.client, [old.name], False)
        generations.discard(store, new.name)
        raise
    await asyncio.sleep(SNAPSHOT_SECONDS)
    generations.discard(store, old.name)


def _fill(old: Index, new: Index, writes: list[Write], say: Callable[[str], None]) -> None:
    """A page that the engine refuses is carried over as it is stored, or failing that with less text."""
    refused = new.offer(writes).refused
    for stored in old.get(write.id for write, _ in refused):
        if not new.offer([Write("index", new.name, stored.id, stored.source)]).refused:
            outcome = "it stays as it was"
        elif not new.offer([Write("index", new.name, stored.id, _shortened(stored.source))]).refused:
            outcome = f"only its first {SHORTENED_CHARACTERS:,} characters stay searchable"
        else:
            new.write([Write("delete", new.name, stored.id)])
            outcome = "it is left out"
        say(f"The search engine refused {stored.source['url']}, so {outcome}.")


def _shortened(source: Json) -> Json:
    page = read_page(source)
    body = page.body[:SHORTENED_CHARACTERS]
    page = replace(
        page,
        body=body,
        rest="",
        terms="",
        sections=tuple(section for section in page.sections if section.start < len(body)),
        unquotable=tuple((start, min(end, len(body))) for start, end in page.unquotable if start < len(body)),
        note=f"The search engine refused its whole text, so only {SHORTENED_CHARACTERS:,} characters are searchable.",
        version=digest(page.version, "shortened"),
    )
    return document(page, replace(read_signals(source), anchors=(), anchor_rules=()))


async def _extracted(store: Store, workers: Workers, ids: list[str]) -> dict[str, object]:
    facts = store.pages.facts_by_id(ids)
    documents: dict[str, object] = {}
    for identifier in {page.site for page in facts.values()}:
        if site := store.site_records.get(identifier):
            for urls in store.copies.batches(url for url, page in facts.items() if page.site == identifier):
                documents |= await _extract_batch(store, workers, {url: facts[url] for url in urls}, recipe_for(site))
    # A page whose copy is missing, or cannot be read now, is carried over as it is, and not lost.
    return documents | {stored.id: stored.source for stored in store.pages.get(set(ids) - documents.keys())}


async def _extract_batch(
    store: Store, workers: Workers, facts: dict[str, PageFacts], recipe: Recipe
) -> dict[str, Json]:
    captures = await extract_copies(store, workers, facts, recipe)
    changed = {digest(c.page.url): c.links for c in captures if c.page.version != facts[c.page.url].version}
    refused = store.links.offer(map(store.links.saving, changed.values())).refused
    store.links.save_shortened(changed[write.id] for write, _ in refused)
    return {digest(c.page.url): document(c.page, facts[c.page.url].signals) for c in captures}
