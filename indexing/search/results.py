"""What a search is asked, and what it answers."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from indexing.records.page import Page, Section
from indexing.search.snippets import Marked
from indexing.store.index import Json

MAX_PAGE_SIZE = 100
MAX_RESULTS = 10_000  # how deep paging goes
_FRAGMENT_SAFE = "!$&'()*+,;=:@/?%"


@dataclass(frozen=True)
class Question:
    text: str
    page: int = 1
    size: int = 10
    correct: bool = True


@dataclass(frozen=True)
class Result:
    page: Page
    title: Marked
    snippet: Marked
    position: int
    score: float
    anchor: str = ""
    sections: tuple[Section, ...] = ()
    cluster: str = ""
    similar: int = 0  # near-duplicates that also match, folded under this one

    @property
    def url(self) -> str:
        return link(self.page.url, self.anchor)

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
            "type": page.file_type,
            "language": page.language or None,
            "published": self.published and self.published.isoformat(),
            "sections": [
                {"title": s.heading or s.anchor, "url": link(page.url, s.anchor)} for s in self.sections
            ],
            "similar": self.similar,
        }


@dataclass(frozen=True)
class Answer:
    question: Question
    total: int = 0
    results: list[Result] = field(default_factory=list)
    corrected: str | None = None  # the query that these results are for, where it is not the one typed
    relaxed: bool = False  # some results lack some of the words
    seconds: float = 0.0

    @property
    def text(self) -> str:
        return self.corrected or self.question.text

    def json(self) -> Json:
        return {
            "query": self.question.text,
            "total": self.total,
            "page": self.question.page,
            "size": self.question.size,
            "corrected": self.corrected,
            "relaxed": self.relaxed,
            "took_ms": round(self.seconds * 1000, 1),
            "results": [result.json() for result in self.results],
        }


def link(url: str, anchor: str) -> str:
    return f"{url}#{quote(anchor, safe=_FRAGMENT_SAFE)}" if anchor else url
