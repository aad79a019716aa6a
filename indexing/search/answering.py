"""A question in, a whole answer out: results with snippets, filters, pins, and what the peers found."""

import time
from dataclasses import replace
from datetime import UTC, datetime

from indexing.search.features.federation import Federation, merged
from indexing.search.features.pins import pinned
from indexing.search.features.topics import topics
from indexing.search.query.request import MAX_PAGE_SIZE, Question
from indexing.search.results.answer import Answer
from indexing.search.results.presenting import present
from indexing.search.retrieval import facets
from indexing.search.retrieval.retriever import Finder
from indexing.search.visibility.pages import Corpus


def search(corpus: Corpus, question: Question, federation: Federation | None = None) -> Answer:
    started = time.perf_counter()
    depth = question.start + question.size
    # Peers know nothing of this index's filters or dates.
    is_plain = question.q.strip() and not question.is_filtered and question.sort == "relevance"
    if federation and corpus.settings.peer and question.federate and is_plain:
        asked = federation.ask(corpus.settings, question.q, min(depth, MAX_PAGE_SIZE))
        local = _local(corpus, question.but(page=1, size=depth))
        answer = merged(local, question, asked())
    else:
        answer = _local(corpus, question)
    pins = pinned(corpus, answer.text, datetime.now(UTC).date()) if question.page == 1 else []
    return replace(answer, pinned=pins, seconds=time.perf_counter() - started)


def _local(corpus: Corpus, question: Question) -> Answer:
    members = None
    if question.topic:
        members = next((topic.urls for topic in topics(corpus, question) if topic.label == question.topic), ())
    found = Finder(corpus).find(question, members)
    shares = [min(count, question.per_site) for count in found.capped_sites.values()]
    return Answer(
        question,
        total=found.total,
        reachable=min(sum(shares), found.total) if shares else found.total,
        results=present(corpus, found, question),
        corrected=found.plan.text if found.plan.text != question.q else None,
        relaxed=found.plan.relaxed,
        facets=facets.choices(corpus, found.answer),
    )
