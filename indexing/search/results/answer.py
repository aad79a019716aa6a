"""What a search answers."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from indexing.records.page import Page, Section
from indexing.records.site import IMPORTED
from indexing.search.query.request import SearchRequest
from indexing.search.results.quoting import Quote
from indexing.search.results.snippets import Marked
from indexing.search.retrieval.facets import Choice
from indexing.search.retrieval.retriever import Matched
from indexing.store.index import Json

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?%"


@dataclass(frozen=True)
class Result:
    page: Page
    title: Marked
    snippet: Marked
    position: int
    score: float = 0.0
    matched: Matched | None = None  # a peer does not say
    quote: Quote | None = None  # its passage that answers the question
    anchor: str = ""
    sections: tuple[Section, ...] = ()
    site: str = ""
    cluster: str = ""
    similar: int = 0  # near-duplicates that also match, folded under this one
    snippet_is_main: bool = True
    indented: bool = False
    more_on_site: int = 0
    source: str = ""  # the peer that it came from

    @property
    def url(self) -> str:
        return link(self.page.url, self.anchor)

    @property
    def has_no_page(self) -> bool:
        """An imported row with no URL of its own opens as its stored copy."""
        return self.page.url.startswith(IMPORTED)

    @property
    def is_cached(self) -> bool:
        return not self.source and not self.page.noarchive

    @property
    def published(self) -> datetime | None:
        return None if self.page.published is None else datetime.fromtimestamp(self.page.published, UTC)

    def json(self) -> Json:
        page = self.page
        return {
            "url": self.url,
            "title": page.title,
            "snippet": self.snippet.html(),
            "page_url": page.url,
            "position": self.position,
            "score": self.score,
            "matched": self.matched,
            "site": self.site,
            "type": page.file_type,
            "language": page.language or None,
            "published": self.published and self.published.isoformat(),
            "sections": [{"title": s.heading or s.anchor, "url": link(page.url, s.anchor)} for s in self.sections],
            "cached": self.is_cached,
            "cluster": self.cluster,
            "similar": self.similar,
            "more_on_site": self.more_on_site,
            "source": self.source or None,
        }


@dataclass(frozen=True)
class Pinned:
    url: str
    title: str
    description: str
    sponsor: str


@dataclass(frozen=True)
class Answer:
    request: SearchRequest
    total: int = 0
    reachable: int = 0  # by paging; fewer than the total where sites are capped
    results: list[Result] = field(default_factory=list)
    corrected: str | None = None  # the query that these results are for, where it is not the one typed
    relaxed: bool = False  # few or no pages have all of the words
    facets: dict[str, list[Choice]] = field(default_factory=dict)
    pinned: list[Pinned] = field(default_factory=list)
    silent_peers: dict[str, str] = field(default_factory=dict)  # name -> what went wrong
    seconds: float = 0.0

    @property
    def text(self) -> str:
        return self.corrected or self.request.q

    @property
    def answering(self) -> Result | None:
        """The first result, if one of its passages clearly answers the question."""
        return next((result for result in self.results[:1] if result.quote), None)

    def json(self) -> Json:
        first = self.answering
        return {
            "query": self.request.q,
            "total": self.total,
            "page": self.request.page,
            "size": self.request.size,
            "corrected": self.corrected,
            "relaxed": self.relaxed,
            "answer": first
            and first.quote
            and {"text": first.quote.text, "title": first.page.title, "url": link(first.page.url, first.quote.anchor)},
            "results": [result.json() for result in self.results],
            "pinned": list(map(asdict, self.pinned)),
            "facets": {name: [vars(choice) for choice in choices] for name, choices in self.facets.items()},
            "silent_peers": self.silent_peers,
        }


def link(url: str, anchor: str) -> str:
    """An imported row's URL may have a fragment of its own, which stays."""
    return f"{url}#{quote(anchor, safe=_FRAGMENT_SAFE)}" if anchor and "#" not in url else url
