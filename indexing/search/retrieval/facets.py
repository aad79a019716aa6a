"""Filters, and the counts beside them. Near-duplicates count once, as they are shown once."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from indexing.search.query.request import PERIODS, SearchRequest
from indexing.search.retrieval.matching import within
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import Json, term, terms

SHOWN_CHOICES = 30
COUNTED_CHOICES = 60  # several sites may share a label
MAX_CAPPED_SITES = 1000
_FIELDS = {"site": "site", "type": "file_type", "lang": "language"}
# Counting clusters is slow, and only the few pages that have copies need it.
_CLUSTERS = {"cardinality": {"field": "cluster", "precision_threshold": 10_000}}
FOLDING = {"copied": {"filter": term("has_near_duplicates", True), "aggs": {"clusters": _CLUSTERS}}}


@dataclass(frozen=True)
class Choice:
    value: str
    count: int


def chosen_filters(visible: VisiblePages, request: SearchRequest) -> Iterator[Json]:
    if request.site:
        named = [site.id for site in visible.sites if site.label == request.site]
        yield terms("site", named) if named else within(request.site)
    if request.type:
        yield term("file_type", request.type.lower())
    if request.lang:
        yield term("language", request.lang.lower())
    if request.date:
        yield _published_within(request.date)
    if request.similar:
        yield term("cluster", request.similar)


def aggregations(visible: VisiblePages) -> Json:
    varied = visible.snapshot.varied
    wanted = {name: {"terms": {"field": f, "size": COUNTED_CHOICES}} for name, f in _FIELDS.items() if f in varied}
    if "published" in varied:
        wanted["date"] = {"filters": {"filters": {period: _published_within(period) for period in PERIODS}}}
    if "has_near_duplicates" not in varied:
        return wanted
    return FOLDING | {name: aggregation | {"aggs": FOLDING} for name, aggregation in wanted.items()}


def folded(count: int, bucket: Json) -> int:
    copied = bucket.get("copied")
    return int(count - copied["doc_count"] + copied["clusters"]["value"]) if copied else count


def counts(answer: Json, name: str) -> dict[str, int]:
    buckets = answer.get("aggregations", {}).get(name, {}).get("buckets", [])
    keyed = buckets if isinstance(buckets, dict) else {bucket["key"]: bucket for bucket in buckets}
    return {key: folded(row["doc_count"], row) for key, row in keyed.items() if key and row["doc_count"]}


def site_counts(visible: VisiblePages, matches: Json, answer: Json, above: int) -> dict[str, int]:
    """The sites with the most matches: at least all those that have more than `above`."""
    buckets = answer.get("aggregations", {}).get("site", {}).get("buckets", [])
    if len(buckets) == COUNTED_CHOICES and buckets[-1]["doc_count"] > above:
        wanted = aggregations(visible)["site"] | {"terms": {"field": "site", "size": MAX_CAPPED_SITES}}
        answer = visible.search(matches, size=0, aggs={"site": wanted})
    return counts(answer, "site")


def choices(visible: VisiblePages, answer: Json) -> dict[str, list[Choice]]:
    by_label: Counter[str] = Counter()
    for identifier, count in counts(answer, "site").items():
        if site := visible.sites.get(identifier):
            by_label[site.label] += count
    dates = counts(answer, "date")
    found = {
        "site": by_label.most_common(SHOWN_CHOICES),
        "type": Counter(counts(answer, "type")).most_common(),
        "lang": Counter(counts(answer, "lang")).most_common(SHOWN_CHOICES),
        "date": [(period, dates[period]) for period in PERIODS if period in dates],
    }
    return {name: [Choice(*pair) for pair in pairs] for name, pairs in found.items() if pairs}


def _published_within(period: str) -> Json:
    return {"range": {"published": {"gte": f"now-{PERIODS[period]}d/d"}}}
