"""Hits as results: snippets, folded copies, and a site's second result under its first."""

from dataclasses import replace
from functools import cache

from indexing.search.query.request import SearchRequest
from indexing.search.results.answer import Result
from indexing.search.results.quoting import answering_passage
from indexing.search.results.snippets import Highlighter
from indexing.search.retrieval.retriever import Retrieved
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import all_of, terms


def present(visible: VisiblePages, found: Retrieved, request: SearchRequest) -> list[Result]:
    texts = visible.texts(found.hits)
    copies = {} if request.similar else _cluster_sizes(visible, found)
    highlighter = cache(lambda language: Highlighter(found.plan.query, language))
    hits = [hit for hit in found.hits if hit.url in texts]  # the others were removed a moment ago
    if found.capped_sites:
        order = list(dict.fromkeys(hit.site for hit in hits))
        hits.sort(key=lambda hit: order.index(hit.site))
    results = []
    for position, hit in enumerate(hits, request.start + 1):
        text, site = texts[hit.url], visible.sites.get(hit.site)
        marker = highlighter(text.page.stemmer)
        matched, near = found.matched[hit.url], found.plan.ranking.nearness.pages.get(text.page.version)
        excerpt = marker.excerpt_at(text, near.start) if near and matched != "all" else marker.excerpt(text)
        is_nearest = near is not None and near.version == next(iter(found.plan.ranking.nearness.pages))
        is_first = position == 1 and request.sort == "relevance"
        results.append(
            Result(
                page=text.page,
                title=marker.mark(text.page.title),
                snippet=excerpt.snippet,
                position=position,
                score=hit.score,
                matched=matched,
                quote=answering_passage(found.plan.text, text, near) if near and is_nearest and is_first else None,
                snippet_is_main=excerpt.is_main,
                anchor=excerpt.anchor,
                sections=excerpt.sections,
                site=site.label if site else "",
                cluster=hit.cluster,
                similar=max(0, copies.get(hit.cluster, 1) - 1),
            )
        )
    return _grouped(results, found.capped_sites, request.per_site) if found.capped_sites else results


def _grouped(results: list[Result], matches: dict[str, int], per_site: int) -> list[Result]:
    sites = [None, *(result.page.site for result in results), None]
    return [
        replace(
            result,
            indented=before == result.page.site,
            more_on_site=0 if after == result.page.site else max(0, matches.get(result.page.site, 0) - per_site),
        )
        for before, result, after in zip(sites, results, sites[2:], strict=False)
    ]


def _cluster_sizes(visible: VisiblePages, found: Retrieved) -> dict[str, int]:
    clusters = [hit.cluster for hit in found.hits if hit.has_near_duplicates]
    if not clusters:
        return {}
    sizes = {"terms": {"field": "cluster", "size": len(clusters), "execution_hint": "map"}}
    answer = visible.search(all_of(found.plan.matches, terms("cluster", clusters)), size=0, aggs={"sizes": sizes})
    return {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["sizes"]["buckets"]}
