"""A search request in, a whole answer out: results with snippets, filters, pins, and what the peers found."""

import time
from dataclasses import replace
from datetime import UTC, datetime

from indexing.search.features.federation import Federation, merged
from indexing.search.features.pins import pinned
from indexing.search.features.topics import topics
from indexing.search.query.request import MAX_PAGE_SIZE, SearchRequest
from indexing.search.results.answer import Answer
from indexing.search.results.presenting import present
from indexing.search.retrieval import facets
from indexing.search.retrieval.retriever import Retriever
from indexing.search.visibility.pages import VisiblePages


def search(visible: VisiblePages, request: SearchRequest, federation: Federation | None = None) -> Answer:
    started = time.perf_counter()
    depth = request.start + request.size
    # Peers know nothing of this index's filters or dates.
    is_plain = request.q.strip() and not request.is_filtered and request.sort == "relevance"
    if federation and visible.settings.peer and request.federate and is_plain:
        asked = federation.ask(visible.settings, request.q, min(depth, MAX_PAGE_SIZE))
        local = _local(visible, request.but(page=1, size=depth))
        answer = merged(local, request, asked())
    else:
        answer = _local(visible, request)
    pins = pinned(visible, answer.text, datetime.now(UTC).date()) if request.page == 1 else []
    return replace(answer, pinned=pins, seconds=time.perf_counter() - started)


def _local(visible: VisiblePages, request: SearchRequest) -> Answer:
    members = None
    if request.topic:
        members = next((topic.urls for topic in topics(visible, request) if topic.label == request.topic), ())
    found = Retriever(visible).retrieve(request, members)
    matched = set(found.matched.values())
    held_back = sum(max(0, count - request.per_site) for count in found.capped_sites.values())
    shown = sum(min(count, request.per_site) for count in found.capped_sites.values())
    return Answer(
        request,
        total=found.total,
        reachable=min(max(found.total - held_back, shown), found.total),
        results=present(visible, found, request),
        corrected=found.plan.text if found.plan.text != request.q else None,
        relaxed=found.plan.relaxed or (request.page == 1 and bool(matched) and "all" not in matched),
        facets=facets.choices(visible, found.answer),
    )
