"""What one process shares between its queries. It holds pages' text, and never results."""

import threading
import time
from dataclasses import dataclass
from functools import lru_cache

from cachetools import LRUCache

from config.web import Category, Pin
from indexing.access.catalog import Catalog, CatalogReader
from indexing.meaning.model import model_key
from indexing.records.vectors import Totals
from indexing.search.query.synonyms import Synonyms
from indexing.search.visibility.folded import FoldedPage
from indexing.search.visibility.matrix_files import discard_matrix
from indexing.search.visibility.meaning import MeaningLoader
from indexing.search.visibility.view import View
from indexing.store.index import MAX_BUCKETS
from indexing.store.pages import written_in
from indexing.store.readers import RESTRICTED_ROWS
from indexing.store.store import SNAPSHOT_SECONDS, Store

CACHED_CHARACTERS = 48_000_000  # each text is held as written, folded, and as bytes
CACHED_VIEWS = 32
_MINORITY_SHARE = 0.1


@dataclass(frozen=True)
class Snapshot:
    """What every query needs to know of the index, read at most once a second."""

    taken: float
    catalog: Catalog
    anchor_rules: frozenset[str]  # the tokens that link text is stored under
    has_private_rows: bool
    languages: tuple[str, ...]  # that text is stemmed by, commonest first
    is_multilingual: bool
    varied: frozenset[str]  # the fields that are worth filtering by
    clicked_queries: frozenset[str]
    synonyms: Synonyms
    being_crawled: frozenset[str]  # site ids
    pins: tuple[Pin, ...]
    categories: tuple[Category, ...]
    vectors: Totals
    checksum: int  # of the pages that should have vectors


class SearchCache:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._catalogs = CatalogReader(store, without="template")
        self._snapshot: Snapshot | None = None
        self._texts: LRUCache[tuple[str, str], FoldedPage] = LRUCache(CACHED_CHARACTERS, getsizeof=_weight)
        self.meaning = MeaningLoader(store)
        self.view = lru_cache(CACHED_VIEWS)(View)
        self._texts_lock, self._snapshot_lock = threading.Lock(), threading.Lock()

    def snapshot(self) -> Snapshot:
        with self._snapshot_lock:
            if self._snapshot is None or time.monotonic() - self._snapshot.taken > SNAPSHOT_SECONDS:
                self._snapshot = _take_snapshot(self.store, self._catalogs)
                if not 0 < self._snapshot.vectors.passages <= self.store.settings.meaning.max_scanned:
                    discard_matrix(self.store)
            return self._snapshot

    def forget_snapshot(self) -> None:
        with self._snapshot_lock:
            self._snapshot = None

    def texts(self, versions: dict[str, str]) -> dict[str, FoldedPage]:
        with self._texts_lock:
            found = {url: text for url, version in versions.items() if (text := self._texts.get((url, version)))}
        for page in self.store.pages.shown(versions.keys() - found.keys()):
            found[page.url] = text = FoldedPage(page)
            if _weight(text) <= CACHED_CHARACTERS:
                with self._texts_lock:
                    self._texts[page.url, page.version] = text
        return found


def _weight(text: FoldedPage) -> int:
    return 3 * (len(text.page.body) + len(text.page.rest)) + 100 * len(text.starts) + 1000


def _take_snapshot(store: Store, catalogs: CatalogReader) -> Snapshot:
    taken, settings = time.monotonic(), store.settings
    kinds = {
        name: {"terms": {"field": name, "size": 50}}
        for name in ("stemmer", "site", "file_type", "language", "has_near_duplicates")
    }
    dates = {name: {"value_count": {"field": name}} for name in ("published", "expires")}
    access = {
        "anchor_rules": {"terms": {"field": "anchor_rules", "size": MAX_BUCKETS}},
        "private_rows": {"filter": RESTRICTED_ROWS},
    }
    read = {"filter": written_in(settings.meaning.languages), "aggs": {"sum": {"sum": {"field": "checksum"}}}}
    found = store.pages.search({"size": 0, "aggs": kinds | dates | access | {"read": read}})
    spread = found["aggregations"]
    sizes = [bucket["doc_count"] for bucket in spread["stemmer"]["buckets"]]
    varied = {name for name in kinds if len(spread[name]["buckets"]) > 1}
    varied |= {"has_near_duplicates" for bucket in spread["has_near_duplicates"]["buckets"] if bucket["key"]}
    categories = {category.name: category for category in (*store.categories.all(), *settings.category)}
    return Snapshot(
        taken=taken,
        catalog=catalogs.read(),
        anchor_rules=frozenset(bucket["key"] for bucket in spread["anchor_rules"]["buckets"]),
        has_private_rows=bool(spread["private_rows"]["doc_count"]),
        languages=tuple(bucket["key"] for bucket in spread["stemmer"]["buckets"]) or ("en",),
        is_multilingual=sum(sizes[1:]) > _MINORITY_SHARE * sum(sizes),
        varied=frozenset(varied | {name for name in dates if spread[name]["value"]}),
        clicked_queries=store.usage.clicked_queries(),
        synonyms=Synonyms((*settings.synonyms, *(group.words for group in store.synonyms.all()))),
        being_crawled=frozenset(site for row in store.live_progress() for site in row.sites),
        pins=(*settings.pin, *store.pins.all()),
        categories=tuple(categories.values()),
        vectors=store.vectors.totals(model_key(settings.meaning)) if settings.meaning.is_on else Totals(),
        checksum=int(spread["read"]["sum"]["value"]),
    )
