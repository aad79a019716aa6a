"""From a search request to its hits: by words and meaning, then by the likely spelling, then by any word."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from config.ranking import Weights
from indexing.search.query.parser import MAX_WORDS, AllOf, Word, parse, size, sought
from indexing.search.query.request import SearchRequest
from indexing.search.retrieval import facets
from indexing.search.retrieval.categories import category_filter
from indexing.search.retrieval.clicks import click_shares, query_key
from indexing.search.retrieval.fields import Fields, languages_for
from indexing.search.retrieval.matching import LONG_QUERY, Matcher
from indexing.search.retrieval.nearness import content_words, has_meaning, nearness
from indexing.search.retrieval.ranking import Ranking
from indexing.search.retrieval.spelling import corrected
from indexing.search.visibility.pages import Hit, VisiblePages
from indexing.store.index import Json, all_of, any_of, terms
from indexing.words import has_cjk

MAX_LINKING_PAGES = 5000
FEW_FOR_LONG_QUERY = 10  # a page that has every word of a sentence is luck, not the only answer
ANY_WORD_FROM = 3  # words, less stop words
_CAPPING_WINDOW = 60

Matched = Literal["all", "some", "meaning"]


@dataclass(frozen=True)
class Plan:
    """One reading of a query."""

    text: str
    query: AllOf
    matcher: Matcher
    ranking: Ranking
    matches: Json
    relaxed: bool = False
    is_fused: bool = False  # meaning has a say


@dataclass(frozen=True)
class Retrieved:
    plan: Plan
    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    answer: Json = field(default_factory=dict)
    matched: dict[str, Matched] = field(default_factory=dict)  # by URL
    capped_sites: dict[str, int] = field(default_factory=dict)  # the matches of the largest, where sites are capped


class Retriever:
    def __init__(self, visible: VisiblePages, weights: Weights | None = None) -> None:
        self._visible = visible
        self._weights = weights or visible.settings.ranking

    def retrieve(self, request: SearchRequest, among: Sequence[str] | None = None) -> Retrieved:
        filters = list(facets.chosen_filters(self._visible, request))
        filters += [category_filter(self._visible, request.category)] if request.category else []
        filters += [] if among is None else [terms("url", among)]
        found = self._attempt(request.q, request, filters)
        plan = found.plan
        has_every_word = "all" in found.matched.values() or (found.total and not plan.is_fused)
        if (
            not has_every_word
            and request.correct
            and (text := corrected(self._visible, plan.matcher, plan.text, plan.query))
        ):
            found = self._attempt(text, request, filters)
        found = self._widened(found, request, filters)
        if request.per_site and request.sort == "relevance" and len(facets.counts(found.answer, "site")) > 1:
            sites = facets.site_counts(self._visible, found.plan.matches, found.answer, request.per_site)
            most = max(Counter(hit.site for hit in found.hits).values(), default=0)
            is_within_cap = request.page == 1 and most <= request.per_site
            if not is_within_cap:
                hits = self._capped(found.plan, request)
                found = replace(found, hits=hits, matched=self._matched(found.plan, hits))
            return replace(found, capped_sites=sites)
        return found

    def plan(self, text: str) -> Plan:
        visible = self._visible
        query = visible.snapshot.synonyms.expand(parse(text))
        synonyms = [name for node in sought(query) if isinstance(node, Word) for name in node.synonyms]
        words = " ".join((text, *synonyms))
        languages = languages_for(
            words, visible.snapshot.languages, min(size(text), MAX_WORDS) + size(" ".join(synonyms))
        )
        fields = Fields(languages, visible.barred_tokens, visible.snapshot.is_multilingual and not has_cjk(text))
        matcher = Matcher(
            fields,
            linking_to=lambda urls: visible.linking_to(urls, MAX_LINKING_PAGES),
            in_category=lambda name: category_filter(visible, name),
        )
        shares = click_shares(visible.clicks(query_key(text)), time.time()) if self._weights.clicks else {}
        ranking = Ranking(query, fields, self._weights, datetime.now(UTC).date(), shares)
        return Plan(text, query, matcher, ranking, matcher.strict(query))

    def _attempt(self, text: str, request: SearchRequest, filters: list[Json]) -> Retrieved:
        plan = self.plan(text)
        if not self._weights.meaning or not has_meaning(self._visible, plan.query):
            return self._run(plan, request, filters)
        # The candidates are chosen before the filters, so that a filter gives as many results as its count said.
        found = self._run(self._fused(plan, request, []), request, filters)
        if filters and not found.total:
            found = self._run(self._fused(plan, request, filters), request, filters)
        return found

    def _fused(self, plan: Plan, request: SearchRequest, filters: list[Json]) -> Plan:
        """Pages with all the words, pages that are close in meaning and, for a longer query, pages with some."""
        fixed, loose = plan.matcher.fixed(plan.query), plan.matcher.loose(plan.query)
        by_words = plan.ranking.function_score(all_of(loose, *filters))
        near = nearness(self._visible, plan.query, by_words, [*fixed, *filters])
        if near is None:
            return plan
        is_loose = len(content_words(plan.query)) >= ANY_WORD_FROM and request.sort == "relevance"
        matches = any_of(loose if is_loose else plan.matches, terms("version", near.admitted))
        return replace(plan, ranking=replace(plan.ranking, nearness=near), matches=matches, is_fused=True)

    def _widened(self, found: Retrieved, request: SearchRequest, filters: list[Json]) -> Retrieved:
        plan = found.plan
        enough = FEW_FOR_LONG_QUERY if len(list(sought(plan.query))) >= LONG_QUERY else 1
        if found.total >= enough or (matches := plan.matcher.relaxed(plan.query)) is None:
            return found
        if plan.is_fused:
            matches = any_of(matches, terms("version", plan.ranking.nearness.admitted))
        wider = self._run(replace(plan, matches=matches, relaxed=True), request, filters)
        return wider if wider.total > found.total else found

    def _run(self, plan: Plan, request: SearchRequest, filters: list[Json]) -> Retrieved:
        if not plan.query.nodes:
            return Retrieved(plan)
        plan = replace(plan, matches=all_of(plan.matches, *filters)) if filters else plan
        body: Json = {"from": request.start, "size": request.size, "track_total_hits": True}
        if not request.similar:
            body["collapse"] = {"field": "cluster"}
        if request.sort == "date":
            body["sort"] = [{"published": {"order": "desc", "missing": "_last"}}, "_score"]
        query = plan.ranking.function_score(plan.matches)
        hits, answer = self._visible.hits(query, aggs=facets.aggregations(self._visible), **body)
        total = answer["hits"]["total"]["value"]
        if len(hits) < request.size and (hits or not request.start):  # the last page tells exactly
            total = request.start + len(hits)
        elif not request.similar:
            total = facets.folded(total, answer.get("aggregations", {}))
        return Retrieved(plan, hits, total, answer, self._matched(plan, hits))

    def _matched(self, plan: Plan, hits: list[Hit]) -> dict[str, Matched]:
        """Asked apart, since the longest query already has as many clauses as an engine takes."""
        if not (hits and (plan.relaxed or plan.is_fused)):
            return {hit.url: "all" for hit in hits}
        ways = {"all": plan.matcher.strict(plan.query), "some": plan.matcher.some(plan.query)}
        met = self._visible.meeting([hit.version for hit in hits], ways)
        has_some = met["some"] if plan.is_fused else {hit.version for hit in hits}
        return {
            hit.url: "all" if hit.version in met["all"] else "some" if hit.version in has_some else "meaning"
            for hit in hits
        }

    def _capped(self, plan: Plan, request: SearchRequest) -> list[Hit]:
        """Read on past the sites that have had their share, however many pages those have at the top."""
        kept: list[Hit] = []
        shown: Counter[str] = Counter()
        wanted = request.start + request.size
        while len(kept) < wanted:
            full = [site for site, count in shown.items() if count == request.per_site]
            rest = all_of(plan.matches, but=[terms("site", full), terms("cluster", [hit.cluster for hit in kept])])
            window = max(_CAPPING_WINDOW, wanted - len(kept))
            hits, _ = self._visible.hits(plan.ranking.function_score(rest), size=window, collapse={"field": "cluster"})
            for hit in hits:
                if shown[hit.site] < request.per_site:
                    shown[hit.site] += 1
                    kept.append(hit)
            if len(hits) < window:
                break
        return kept[request.start : wanted]
