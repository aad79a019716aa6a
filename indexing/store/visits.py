"""What visitors searched for and clicked. Nothing here says who they were."""

from collections.abc import Iterator

from indexing.records.visit import Click
from indexing.store.index import Index, Write, all_of, term
from indexing.urls import digest

MAX_CLICKS_READ = 1000
MAX_TRAILS = 10_000


class Visits(Index):
    def add_click(self, click: Click) -> None:
        """A visitor's second click on the same result for the same query is not recorded."""
        document = {"kind": "click", "query": click.query, "url": click.url, "at": click.at}
        document |= {"position": click.position, "visitor": click.visitor}
        self.write([Write("create", self.name, digest(click.query, click.url, click.visitor), document)])

    def clicks(self, query: str) -> Iterator[Click]:
        wanted = all_of(term("kind", "click"), term("query", query))
        for hit in self.search({"query": wanted, "size": MAX_CLICKS_READ, "sort": [{"at": "desc"}]})["hits"][
            "hits"
        ]:
            source = hit["_source"]
            yield Click(query, source["url"], source["position"], source["visitor"], source["at"])

    def trodden_queries(self) -> frozenset[str]:
        """Those with more than one click, so that the others need no look-up."""
        busiest = {"terms": {"field": "query", "size": MAX_TRAILS, "min_doc_count": 2}}
        answer = self.search({"query": term("kind", "click"), "size": 0, "aggs": {"queries": busiest}})
        return frozenset(bucket["key"] for bucket in answer["aggregations"]["queries"]["buckets"])

    def forget_before(self, moment: float) -> None:
        self.delete_where({"range": {"at": {"lt": moment}}})
