"""The pages that one visitor may see. Whatever a visitor is shown of the index is read through here."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from indexing.meaning.model import model_key
from indexing.records.access import INHERITED, Audience
from indexing.records.page import Copy
from indexing.records.site import IMPORTED, ROWS
from indexing.records.usage import Click
from indexing.search.visibility.cache import SearchCache
from indexing.search.visibility.folded import FoldedPage
from indexing.search.visibility.matrix import Matrix, Near
from indexing.store.index import MAX_BUCKETS, Json, all_of, any_of, term, terms

_COLUMNS = ("url", "site", "version", "cluster", "has_near_duplicates")


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    site: str
    version: str
    cluster: str
    has_near_duplicates: bool
    score: float


class VisiblePages:
    def __init__(self, cache: SearchCache, audience: Audience) -> None:
        self._cache, self._store = cache, cache.store
        self.settings = cache.store.settings
        self.snapshot = cache.snapshot()
        self._audience, self._view = audience, cache.view(self.snapshot.catalog, audience)
        self.sites = self._view.sites
        self.barred_tokens = self._view.barred_tokens(self.snapshot.anchor_rules)
        self._visible = self._view.filter
        if "expires" in self.snapshot.varied:
            self._visible = all_of(self._visible, but=[{"range": {"expires": {"lte": int(time.time())}}}])

    @property
    def hides_pages(self) -> bool:
        """Whether signing in might show more."""
        return self._view.hides_rules or (self.snapshot.has_private_rows and not self._audience.is_admin)

    @property
    def has_outdated_vectors(self) -> bool:
        return self._cache.meaning.is_behind(self.snapshot.checksum)

    def search(self, query: Json, **body: object) -> Json:
        return self._store.pages.search({"query": {"bool": {"must": query, "filter": self._visible}}, **body})

    def hits(self, query: Json, **body: object) -> tuple[list[Hit], Json]:
        """Read from columns alone: loading a long page's stored text costs more than finding it."""
        answer = self.search(query, stored_fields="_none_", docvalue_fields=_COLUMNS, **body)
        rows = ((hit["fields"], hit["_score"]) for hit in answer["hits"]["hits"])
        return [Hit(**{name: row[name][0] for name in _COLUMNS}, score=score or 0.0) for row, score in rows], answer

    def meeting(self, versions: list[str], queries: dict[str, Json]) -> dict[str, set[str]]:
        """For each query, those of these versions of pages that match it."""
        listed = {"versions": {"terms": {"field": "version", "size": len(versions), "execution_hint": "map"}}}
        each = {name: {"filter": query, "aggs": listed} for name, query in queries.items()}
        found = self.search(terms("version", versions), size=0, aggs=each)["aggregations"]
        return {name: {row["key"] for row in found[name]["versions"]["buckets"]} for name in queries}

    def near(self, text: str, at_least: float, by_words: Json, rescored: int) -> Iterator[Near] | None:
        """The nearest first, of all pages: only for use inside a query, which then filters them.

        Where there are too many to scan, they are only of the best that `by_words` finds. None without a model.
        """
        meaning = self._cache.meaning.current(self.snapshot.vectors)
        if meaning is None:
            return None
        matrix = meaning.matrix
        if matrix is None:
            made = self._store.vectors.read(hit.url for hit in self.hits(by_words, size=rescored)[0])
            pages = [page for page in made if page.model == model_key(meaning.settings) and len(page.passages)]
            matrix = Matrix.of(pages) if pages else None
        return matrix.nearest(meaning.model.embed([text])[0], at_least) if matrix else iter(())

    def counts(self, queries: dict[str, Json]) -> dict[str, int]:
        if not queries:
            return {}
        each = {"each": {"filters": {"filters": queries}}}
        answer = self.search(all_of(any_of(*queries.values())), size=0, aggs=each)
        return {name: bucket["doc_count"] for name, bucket in answer["aggregations"]["each"]["buckets"].items()}

    def pages_per_site(self) -> dict[str, int]:
        answer = self.search(
            {"match_all": {}}, size=0, aggs={"sites": {"terms": {"field": "site", "size": MAX_BUCKETS}}}
        )
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["sites"]["buckets"]}

    def is_being_crawled(self) -> bool:
        return any(self.sites.get(site) for site in self.snapshot.being_crawled)

    def texts(self, hits: Iterable[Hit]) -> dict[str, FoldedPage]:
        """A page is read after it is found, and may have been replaced by a private one meanwhile."""
        versions = {hit.url: hit.version for hit in hits}
        texts = self._cache.texts(versions).items()
        return {
            url: text for url, text in texts if text.page.version == versions[url] or self._view.may_read(text.page)
        }

    def text(self, url: str) -> FoldedPage | None:
        return self.texts(self.hits(term("url", url), size=1)[0]).get(url)

    def copy(self, url: str) -> tuple[FoldedPage, Copy] | None:
        # Read before the page is checked: a row is hidden before its private text is written.
        copy = next(self._store.copies.read([url]), None)
        text = self.text(url) if copy else None
        if copy is None or text is None or text.page.noarchive:
            return None
        return (text, copy) if (copy.site == ROWS.id) == (text.page.site == ROWS.id) else None

    def may_mention(self, url: str) -> bool:
        """For a URL that did not come from a search, such as a pin's. It may be a private page that has gone."""
        if self.hits(term("url", url), size=1)[0]:
            return True
        if url.startswith(IMPORTED):
            return False
        end = self._store.urls.resolved([url]).get(url)
        forms = {url, url.partition("#")[0], end.url if end else url}
        own = {row.url: row.access for row in self._store.deleted_rows.get_many(forms).values()}
        own |= {page.url: page.access for page in self._store.pages.facts(forms).values()}
        rules = self.snapshot.catalog.rules
        return all(self._audience.may_read(rules.of_url(form, own.get(form, INHERITED))) for form in forms)

    def linking_to(self, urls: list[str], limit: int) -> list[str]:
        """Only for use inside a query, which then filters them."""
        return self._store.links.sources(urls, limit)

    def clicks(self, query: str) -> Iterable[Click]:
        return self._store.usage.clicks(query) if query in self.snapshot.clicked_queries else ()
