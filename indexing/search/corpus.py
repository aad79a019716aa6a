"""The pages that one visitor may see. Every query of the pages goes through here."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass

from cachetools import LRUCache

from indexing.records.site import Sites
from indexing.search.snippets import Readable
from indexing.search.synonyms import Synonyms
from indexing.store.index import Json, all_of, terms
from indexing.store.store import Store

SNAPSHOT_SECONDS = 1.0
CACHED_CHARACTERS = 32_000_000


@dataclass(frozen=True)
class Snapshot:
    """What every query needs to know of the index, read at most once a second."""

    taken: float
    sites: Sites
    languages: tuple[str, ...]
    trodden: frozenset[str]
    synonyms: Synonyms


class Library:
    """What one process shares between its queries. It holds pages' text, and never results."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._snapshot: Snapshot | None = None
        self._texts: LRUCache[tuple[str, str], Readable] = LRUCache(CACHED_CHARACTERS, getsizeof=_weight)
        self._lock = threading.Lock()
        self._reading = threading.Lock()

    def corpus(self) -> "Corpus":
        return Corpus(self, self.snapshot())

    def snapshot(self) -> Snapshot:
        with self._reading:
            if self._snapshot is None or time.monotonic() - self._snapshot.taken > SNAPSHOT_SECONDS:
                store = self.store
                self._snapshot = Snapshot(
                    taken=time.monotonic(),
                    sites=Sites(store.site_records.all(without="template")),
                    languages=tuple(store.pages.tally("stemmer")) or ("en",),
                    trodden=store.visits.trodden_queries(),
                    synonyms=Synonyms(store.settings.synonyms),
                )
            return self._snapshot

    def texts(self, versions: dict[str, str]) -> dict[str, Readable]:
        with self._lock:
            found = {
                url: text for url, version in versions.items() if (text := self._texts.get((url, version)))
            }
        for page in self.store.pages.shown(versions.keys() - found.keys()):
            found[page.url] = text = Readable(page)
            with self._lock:
                self._texts[page.url, page.version] = text
        return found


def _weight(text: Readable) -> int:
    return 2 * len(text.page.body) + len(text.page.rest) + 100 * len(text.starts) + 1000


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    site: str
    version: str
    cluster: str
    has_copies: bool
    score: float


class Corpus:
    def __init__(self, library: Library, snapshot: Snapshot) -> None:
        self._library, self.snapshot = library, snapshot
        self.store = library.store
        self.sites = snapshot.sites
        self.hidden_sites: tuple[str, ...] = ()
        self._visible = terms("site", [site.id for site in self.sites])

    def search(self, query: Json, **body: object) -> Json:
        return self.store.pages.search({"query": {"bool": {"must": query, "filter": self._visible}}, **body})

    def hits(self, query: Json, **body: object) -> tuple[list[Hit], Json]:
        """Read from columns alone: loading a long page's stored text costs more than finding it."""
        columns = ["url", "site", "version", "cluster", "has_copies"]
        answer = self.search(query, stored_fields="_none_", docvalue_fields=columns, **body)
        rows = ((hit["fields"], hit["_score"]) for hit in answer["hits"]["hits"])
        return [
            Hit(**{name: row[name][0] for name in columns}, score=score or 0.0) for row, score in rows
        ], answer

    def counts(self, queries: dict[str, Json]) -> dict[str, int]:
        if not queries:
            return {}
        either = {"bool": {"should": list(queries.values())}}
        answer = self.search(all_of(either), size=0, aggs={"each": {"filters": {"filters": queries}}})
        return {
            name: bucket["doc_count"] for name, bucket in answer["aggregations"]["each"]["buckets"].items()
        }

    def texts(self, hits: Iterable[Hit]) -> dict[str, Readable]:
        texts = self._library.texts({hit.url: hit.version for hit in hits})
        return {url: text for url, text in texts.items() if self.sites.get(text.page.site)}
