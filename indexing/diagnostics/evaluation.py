"""Scoring the ranking on judged queries, and what each signal adds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import ir_measures

from config.ranking import Weights
from indexing.diagnostics.judgments import Judgments
from indexing.records.access import OPERATOR
from indexing.search.query.request import parse_request
from indexing.search.retrieval.retriever import Retriever
from indexing.search.visibility.cache import SearchCache
from indexing.search.visibility.pages import VisiblePages
from indexing.store.store import Store
from indexing.urls import file_name, normalize, path_of

DEPTH = 10


@dataclass(frozen=True)
class Scores:
    mrr: float
    ndcg: float


class Evaluation:
    def __init__(self, store: Store, judged: Judgments) -> None:
        self._visible = VisiblePages(SearchCache(store), OPERATOR)
        urls = _urls(store, {page for pages in judged.values() for page in pages})
        self.unknown_pages = sorted(page for page, url in urls.items() if url is None)
        self._grades = {
            query: {urls[page] or page: grade for page, grade in sorted(pages.items(), key=lambda p: p[1])}
            for query, pages in judged.items()
            if max(pages.values()) > 0
        }
        self.queries = len(self._grades)

    def scores(self, weights: Weights | None = None) -> Scores:
        retriever, measures = (
            Retriever(self._visible, weights),
            (ir_measures.RR @ DEPTH, ir_measures.nDCG @ DEPTH),
        )
        grades = {str(number): pages for number, pages in enumerate(self._grades.values())}
        run = {
            # By rank, since the scorer would break tied scores otherwise than the page does.
            str(number): {
                hit.url: -float(rank) for rank, hit in enumerate(retriever.retrieve(parse_request(q=query)).hits)
            }
            for number, query in enumerate(self._grades)
        }
        totals = dict.fromkeys(measures, 0.0)
        for metric in ir_measures.iter_calc(measures, grades, {key: hits for key, hits in run.items() if hits}):
            totals[metric.measure] += metric.value
        return Scores(*(totals[measure] / self.queries for measure in measures))

    def without_each_signal(self) -> Iterator[tuple[str, Scores]]:
        weights = self._visible.settings.ranking
        for signal in Weights.model_fields:
            if getattr(weights, signal):
                yield signal, self.scores(weights.model_copy(update={signal: 0}))


def _urls(store: Store, pages: set[str]) -> dict[str, str | None]:
    """A page may be named by its URL, one that leads to it, its path, or its file's name if that is unique."""
    stored = set(store.pages.urls({"match_all": {}}))
    named: dict[str, set[str]] = {}
    for url in stored:
        path, name = path_of(url), file_name(url)
        for key in {url.partition("://")[2], path, path[1:], name, re.sub(r"\.\w+$", "", name)}:
            named.setdefault(key, set()).add(url)
    given = {page: normalize(page) or page for page in pages if "://" in page}
    ends = store.urls.resolved(given.values())
    found: dict[str, str | None] = {}
    for page in pages:
        url = given.get(page, "")
        options = {ends[url].url if url in ends else url} & stored or named.get(page.partition("#")[0], set())
        found[page] = min(options) if len(options) == 1 else None
    return found
