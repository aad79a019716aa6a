"""Re-extracting every page from its stored copy into a new index, while the old one serves.

Crawls go on meanwhile. What they change is found by its revision and copied again, until so little is left
that writes can be blocked for the last round.
"""

import asyncio
from collections.abc import Callable
from itertools import islice

from indexing.jobs.extraction import BATCH, extract_copies, recipe_for
from indexing.jobs.ranking.job import rank
from indexing.store import generations, schema
from indexing.store.index import Index, Revision, Write
from indexing.store.pages import document
from indexing.store.schema import Kind
from indexing.store.store import REBUILD, SNAPSHOT_SECONDS, Store
from indexing.urls import digest
from indexing.workers import Workers

OPEN_ROUNDS = 5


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
            writing = asyncio.create_task(asyncio.to_thread(new.write, writes))  # while the next is read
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


async def _extracted(store: Store, workers: Workers, ids: list[str]) -> dict[str, object]:
    facts = store.pages.facts_by_id(ids)
    documents: dict[str, object] = {}
    for identifier in {page.site for page in facts.values()}:
        if site := store.site_records.get(identifier):
            own = {url: page for url, page in facts.items() if page.site == identifier}
            captures = await extract_copies(store, workers, own, recipe_for(site))
            changed = [capture for capture in captures if capture.page.version != facts[capture.page.url].version]
            store.links.write(store.links.saving(capture.links) for capture in changed)
            documents |= {digest(c.page.url): document(c.page, facts[c.page.url].signals) for c in captures}
    # A page whose copy is missing, or cannot be read now, is carried over as it is, and not lost.
    return documents | {stored.id: stored.source for stored in store.pages.get(set(ids) - documents.keys())}
