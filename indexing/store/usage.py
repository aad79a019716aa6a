"""The log of searches and clicks."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from indexing.records.usage import Click, QueryCount, Search
from indexing.store.index import Index, Json, Write, all_of, term
from indexing.urls import digest

MAX_CLICKS_READ = 1000
MAX_CLICKED_QUERIES = 10_000
_SEARCH, _CLICK, _PIN_CLICK = (term("kind", kind) for kind in ("search", "click", "pin click"))


class Usage(Index):
    def add_searches(self, searches: Iterable[Search]) -> None:
        self.write(Write("index", self.name, uuid.uuid4().hex, {"kind": "search", **asdict(s)}) for s in searches)

    def add_click(self, click: Click) -> None:
        """A visitor's second click on the same result for the same query is not recorded."""
        kind = "click" if click.position else "pin click"
        identifier = digest(kind, click.query, click.url, click.visitor)
        self.write([Write("create", self.name, identifier, {"kind": kind, **asdict(click)})])

    def clicks(self, query: str) -> Iterator[Click]:
        body = {
            "query": all_of(_CLICK, term("query", query)),
            "size": MAX_CLICKS_READ,
            "sort": [{"at": "desc"}],
        }
        for hit in self.search(body)["hits"]["hits"]:
            yield Click(**{name: value for name, value in hit["_source"].items() if name != "kind"})

    def clicked_queries(self) -> frozenset[str]:
        """Those with more than one click, so that the others need no look-up."""
        busiest = {"terms": {"field": "query", "size": MAX_CLICKED_QUERIES, "min_doc_count": 2}}
        return frozenset(bucket["key"] for bucket in self._aggregate(_CLICK, busiest)["buckets"])

    def pin_clicks(self) -> dict[str, int]:
        return self.tally("url", _PIN_CLICK)

    def top_queries(self, size: int, fruitless: bool = False) -> list[QueryCount]:
        among = all_of(_SEARCH, term("total", 0)) if fruitless else _SEARCH
        top = {"terms": {"field": "query", "size": size}, "aggs": {"results": {"max": {"field": "total"}}}}
        clicks = self.tally("query", all_of(but=[_SEARCH]))
        return [
            QueryCount(row["key"], row["doc_count"], clicks.get(row["key"], 0), int(row["results"]["value"]))
            for row in self._aggregate(among, top)["buckets"]
        ]

    def timings(self, since: float) -> tuple[int, dict[str, float | None]]:
        """How many searches there were, and their seconds at each percentile."""
        recent = all_of(_SEARCH, {"range": {"at": {"gte": since}}})
        percentiles = {"percentiles": {"field": "seconds", "percents": [50, 95, 99]}}
        return self.count(recent), self._aggregate(recent, percentiles)["values"]

    def forget_before(self, moment: float) -> None:
        self.delete_where({"range": {"at": {"lt": moment}}})

    def _aggregate(self, query: Json, aggregation: Json) -> Json:
        found: Json = self.search({"query": query, "size": 0, "aggs": {"it": aggregation}})["aggregations"]["it"]
        return found
