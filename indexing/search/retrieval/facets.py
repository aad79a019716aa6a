"""Filters, and the counts beside them. Near-duplicates count once, as they are shown once."""

from collections import Counter
from collections.abc import Iterator

from indexing.search.query.request import PERIODS, Question
from indexing.search.results.answer import Choice
from indexing.search.retrieval.matching import within
from indexing.search.visibility.pages import Corpus
from indexing.store.index import Json, term, terms

MAX_CHOICES = 1000
_FIELDS = {"site": "site", "type": "file_type", "lang": "language"}
# Counting clusters is slow, and only the few pages that have copies need it.
_CLUSTERS = {"cardinality": {"field": "cluster", "precision_threshold": 10_000}}
FOLDING = {"copied": {"filter": term("has_copies", True), "aggs": {"clusters": _CLUSTERS}}}


def chosen_filters(corpus: Corpus, question: Question) -> Iterator[Json]:
    if question.site:
        named = [site.id for site in corpus.sites if site.label == question.site]
        yield terms("site", named) if named else within(question.site)
    if question.type:
        yield term("file_type", question.type.lower())
    if question.lang:
        yield term("language", question.lang.lower())
    if question.date:
        yield _published_within(question.date)
    if question.similar:
        yield term("cluster", question.similar)


def aggregations(corpus: Corpus) -> Json:
    varied = corpus.snapshot.varied
    wanted = {name: {"terms": {"field": f, "size": MAX_CHOICES}} for name, f in _FIELDS.items() if f in varied}
    if "published" in varied:
        wanted["date"] = {"filters": {"filters": {period: _published_within(period) for period in PERIODS}}}
    if "has_copies" not in varied:
        return wanted
    return FOLDING | {name: aggregation | {"aggs": FOLDING} for name, aggregation in wanted.items()}


def folded(count: int, bucket: Json) -> int:
    copied = bucket.get("copied")
    return int(count - copied["doc_count"] + copied["clusters"]["value"]) if copied else count


def counts(answer: Json, name: str) -> dict[str, int]:
    buckets = answer.get("aggregations", {}).get(name, {}).get("buckets", [])
    keyed = buckets if isinstance(buckets, dict) else {bucket["key"]: bucket for bucket in buckets}
    return {key: folded(row["doc_count"], row) for key, row in keyed.items() if key and row["doc_count"]}


def choices(corpus: Corpus, answer: Json) -> dict[str, list[Choice]]:
    by_label: Counter[str] = Counter()
    for identifier, count in counts(answer, "site").items():
        if site := corpus.sites.get(identifier):
            by_label[site.label] += count
    dates = counts(answer, "date")
    found = {
        "site": by_label.most_common(30),
        "type": Counter(counts(answer, "type")).most_common(),
        "lang": Counter(counts(answer, "lang")).most_common(30),
        "date": [(period, dates[period]) for period in PERIODS if period in dates],
    }
    return {name: [Choice(*pair) for pair in pairs] for name, pairs in found.items() if pairs}


def _published_within(period: str) -> Json:
    return {"range": {"published": {"gte": f"now-{PERIODS[period]}d/d"}}}
