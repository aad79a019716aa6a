"""A question in, an answer out: all the words, then their likely spelling, then any of them."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from config.ranking import Weights
from indexing.search.corpus import Corpus, Hit
from indexing.search.fields import Fields, languages_for
from indexing.search.matching import LONG_QUERY, Matcher
from indexing.search.query import AllOf, Word, parse, sought
from indexing.search.ranking import Ranking
from indexing.search.results import Answer, Question, Result
from indexing.search.snippets import Highlighter
from indexing.search.spelling import corrected
from indexing.search.trails import strengths, trail_key
from indexing.search.words import WORD
from indexing.store.index import Json, all_of, term, terms

MAX_LINKING_PAGES = 5000
FEW_FOR_LONG_QUERY = 10  # a page that has every word of a sentence is luck, not the only answer


@dataclass(frozen=True)
class Plan:
    """One reading of a query."""

    text: str
    query: AllOf
    matcher: Matcher
    ranking: Ranking
    matches: Json
    relaxed: bool = False


@dataclass(frozen=True)
class Found:
    plan: Plan
    hits: list[Hit]
    total: int


class Searcher:
    def __init__(self, corpus: Corpus, weights: Weights | None = None) -> None:
        self.corpus = corpus
        self._weights = weights or corpus.store.settings.ranking

    def search(self, question: Question) -> Answer:
        started = time.perf_counter()
        found = self.find(question)
        plan = found.plan
        return Answer(
            question,
            found.total,
            self._results(found, question),
            corrected=plan.text if plan.text != question.text else None,
            relaxed=plan.relaxed,
            seconds=time.perf_counter() - started,
        )

    def find(self, question: Question) -> Found:
        found = self._run(self.plan(question.text), question)
        if not found.total and question.correct:
            plan = found.plan
            if text := corrected(self.corpus, plan.matcher, plan.text, plan.query):
                found = self._run(self.plan(text), question)
        plan = found.plan
        enough = FEW_FOR_LONG_QUERY if len(list(sought(plan.query))) >= LONG_QUERY else 1
        if found.total < enough and (matches := plan.matcher.relaxed(plan.query)):
            wider = self._run(replace(plan, matches=matches, relaxed=True), question)
            return wider if wider.total > found.total else found
        return found

    def plan(self, text: str) -> Plan:
        corpus = self.corpus
        query = corpus.snapshot.synonyms.expand(parse(text))
        synonyms = [name for node in sought(query) if isinstance(node, Word) for name in node.synonyms]
        words = len(WORD.findall(text)) + len(synonyms)
        fields = Fields(
            languages_for(" ".join((text, *synonyms)), corpus.snapshot.languages, words), corpus.hidden_sites
        )
        matcher = Matcher(fields, lambda urls: corpus.store.links.sources(urls, MAX_LINKING_PAGES))
        trodden = trail_key(text) in corpus.snapshot.trodden and self._weights.clicks
        trails = strengths(corpus.store.visits.clicks(trail_key(text)), time.time()) if trodden else {}
        ranking = Ranking(query, fields, self._weights, datetime.now(UTC).date(), trails)
        return Plan(text, query, matcher, ranking, matcher.strict(query))

    def _run(self, plan: Plan, question: Question) -> Found:
        if not plan.query.nodes:
            return Found(plan, [], 0)
        # Counting clusters is slow, and only the few pages that have copies need it.
        clusters = {"clusters": {"cardinality": {"field": "cluster", "precision_threshold": 10_000}}}
        hits, answer = self.corpus.hits(
            plan.ranking.function_score(plan.matches),
            **{"from": (question.page - 1) * question.size},
            size=question.size,
            collapse={"field": "cluster"},
            track_total_hits=True,
            aggs={"copied": {"filter": term("has_copies", True), "aggs": clusters}},
        )
        copied = answer["aggregations"]["copied"]
        return Found(
            plan, hits, answer["hits"]["total"]["value"] - copied["doc_count"] + copied["clusters"]["value"]
        )

    def _results(self, found: Found, question: Question) -> list[Result]:
        texts, similar = self.corpus.texts(found.hits), self._similar(found)
        highlighter = cache(lambda language: Highlighter(found.plan.query, language))
        results = []
        for position, hit in enumerate(found.hits, (question.page - 1) * question.size + 1):
            if text := texts.get(hit.url):  # or it was removed a moment ago
                marker = highlighter(text.page.stemmer)
                excerpt = marker.excerpt(text)
                results.append(
                    Result(
                        page=text.page,
                        title=marker.mark(text.page.title),
                        snippet=excerpt.snippet,
                        position=position,
                        score=hit.score,
                        anchor=excerpt.anchor,
                        sections=excerpt.sections,
                        cluster=hit.cluster,
                        similar=max(0, similar.get(hit.cluster, 1) - 1),
                    )
                )
        return results

    def _similar(self, found: Found) -> dict[str, int]:
        clusters = [hit.cluster for hit in found.hits if hit.has_copies]
        if not clusters:
            return {}
        sizes = {"terms": {"field": "cluster", "size": len(clusters), "execution_hint": "map"}}
        answer = self.corpus.search(
            all_of(found.plan.matches, terms("cluster", clusters)), size=0, aggs={"sizes": sizes}
        )
        return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["sizes"]["buckets"]}
