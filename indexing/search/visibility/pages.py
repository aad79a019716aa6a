"""The pages that one visitor may see. Whatever a visitor is shown of the index is read through here."""

from collections.abc import Iterable
from dataclasses import dataclass

from indexing.records.access import Audience
from indexing.records.page import Copy
from indexing.records.site import Site, Sites
from indexing.records.usage import Click
from indexing.search.visibility.cache import SearchCache
from indexing.search.visibility.folded import FoldedPage
from indexing.store.index import Json, all_of, any_of, term, terms

_COLUMNS = ("url", "site", "version", "cluster", "has_copies")


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    site: str
    version: str
    cluster: str
    has_copies: bool
    score: float


class VisiblePages:
    def __init__(self, cache: SearchCache, audience: Audience) -> None:
        self._cache, self._store = cache, cache.store
        self.settings = cache.store.settings
        self.snapshot = cache.snapshot()
        self._hidden = [site for site in self.snapshot.sites if not audience.may_see(site)]
        self.sites = Sites(filter(audience.may_see, self.snapshot.sites)) if self._hidden else self.snapshot.sites
        self.hidden_sites = tuple(site.id for site in self._hidden)
        self._visible = all_of(terms("site", [site.id for site in self.sites]), but=self._not_yet_refiled())

    def _not_yet_refiled(self) -> list[Json]:
        """A new private folder's pages carry the enclosing site's id until they are crawled again."""

        def around(site: Site) -> list[str]:
            return [other.id for other in self.sites if site.prefixes[0].startswith(other.prefixes)]

        return [
            all_of(terms("site", outer), any_of(*({"prefix": {"url": prefix}} for prefix in site.prefixes)))
            for site in self._hidden
            if (outer := around(site))
        ]

    def search(self, query: Json, **body: object) -> Json:
        return self._store.pages.search({"query": {"bool": {"must": query, "filter": self._visible}}, **body})

    def hits(self, query: Json, **body: object) -> tuple[list[Hit], Json]:
        """Read from columns alone: loading a long page's stored text costs more than finding it."""
        answer = self.search(query, stored_fields="_none_", docvalue_fields=_COLUMNS, **body)
        rows = ((hit["fields"], hit["_score"]) for hit in answer["hits"]["hits"])
        return [Hit(**{name: row[name][0] for name in _COLUMNS}, score=score or 0.0) for row, score in rows], answer

    def counts(self, queries: dict[str, Json]) -> dict[str, int]:
        if not queries:
            return {}
        each = {"each": {"filters": {"filters": queries}}}
        answer = self.search(all_of(any_of(*queries.values())), size=0, aggs=each)
        return {name: bucket["doc_count"] for name, bucket in answer["aggregations"]["each"]["buckets"].items()}

    def pages_per_site(self) -> dict[str, int]:
        answer = self.search({"match_all": {}}, size=0, aggs={"sites": {"terms": {"field": "site", "size": 60_000}}})
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["sites"]["buckets"]}

    def is_being_crawled(self) -> bool:
        return any(self.sites.get(site) for site in self.snapshot.being_crawled)

    def texts(self, hits: Iterable[Hit]) -> dict[str, FoldedPage]:
        texts = self._cache.texts({hit.url: hit.version for hit in hits})
        return {url: text for url, text in texts.items() if self.sites.get(text.page.site)}

    def text(self, url: str) -> FoldedPage | None:
        return self.texts(self.hits(term("url", url), size=1)[0]).get(url)

    def copy(self, url: str) -> tuple[FoldedPage, Copy] | None:
        text = self.text(url)
        copy = next(self._store.copies.read([url]), None) if text and not text.page.noarchive else None
        return (text, copy) if text and copy and self.sites.get(copy.site) else None

    def may_mention(self, url: str) -> bool:
        """For a URL that did not come from a search, such as a pin's."""
        if not self._hidden:
            return True
        owner, stored = self.snapshot.sites.owner(url), self._store.pages.facts([url]).get(url)
        return all(self.sites.get(site) for site in (owner and owner.id, stored and stored.site) if site)

    def linking_to(self, urls: list[str], limit: int) -> list[str]:
        """Only for use inside a query, which then filters them."""
        return self._store.links.sources(urls, limit)

    def clicks(self, query: str) -> Iterable[Click]:
        return self._store.usage.clicks(query) if query in self.snapshot.clicked_queries else ()
