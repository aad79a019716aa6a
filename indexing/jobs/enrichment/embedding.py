"""The vectors of a few pages. A passage that has a vector keeps it, whatever else on its page changes."""

from collections.abc import Callable
from dataclasses import replace

import numpy

from indexing.meaning.model import Model, model_key
from indexing.meaning.passages import Passage, passages
from indexing.records.page import Page
from indexing.records.vectors import PASSAGE, PageVectors, Vectors
from indexing.store.store import Store
from indexing.urls import digest

TEXTS_AT_ONCE = 8


def embed_pages(store: Store, model: Model, urls: list[str], most: int | None, is_stopping: Callable[[], bool]) -> int:
    """Embed up to `most` passages of each page, store what there is, and return how many were embedded."""
    key = model_key(store.settings.meaning)
    earlier = {page.url: page for page in store.vectors.read(urls) if page.model == key}
    known = {
        passage: vector
        for page in earlier.values()
        for passage, vector in zip(page.passages["key"].tolist(), page.vectors, strict=True)
    }
    pages = [(page, passages(page)) for page in store.pages.shown(urls) if not _is_done(page, earlier.get(page.url))]
    new = {passage.key: passage.text for _, cut in pages for passage in cut[:most] if passage.key not in known}
    keys, before = sorted(new, key=lambda key: len(new[key])), len(known)  # like lengths need little padding
    for start in range(0, len(keys), TEXTS_AT_ONCE):
        if is_stopping():
            break
        batch = keys[start : start + TEXTS_AT_ONCE]
        known.update(zip(batch, model.embed([new[key] for key in batch]), strict=True))
    _save(store, [_assembled(page, cut, known, key) for page, cut in pages])
    return len(known) - before


def _is_done(page: Page, made: PageVectors | None) -> bool:
    return made is not None and made.is_complete and made.version == page.version


def _assembled(page: Page, cut: list[Passage], known: dict[int, Vectors], model: str) -> PageVectors:
    had = [passage for passage in cut if passage.key in known]
    places = numpy.array([(passage.key, passage.start, passage.end) for passage in had], PASSAGE)
    vectors = numpy.array([known[passage.key] for passage in had], numpy.int8)
    return PageVectors(page.url, page.site, page.version, model, len(had) == len(cut), places, vectors)


def _save(store: Store, pages: list[PageVectors]) -> None:
    by_id = {digest(page.url): page for page in pages}
    while pages:  # a page that the engine refuses keeps its most useful half
        refused = [by_id[write.id] for write, _ in store.vectors.offer(map(store.vectors.saving, pages)).refused]
        pages = [_halved(page) for page in refused if len(page.passages)]
        by_id |= {digest(page.url): page for page in pages}
    urls = {page.url for page in by_id.values()}
    store.vectors.remove(urls - store.pages.present(urls))  # those that were removed meanwhile


def _halved(page: PageVectors) -> PageVectors:
    half = len(page.passages) // 2
    return replace(page, is_complete=True, passages=page.passages[:half], vectors=page.vectors[:half])
