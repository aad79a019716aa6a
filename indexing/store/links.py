"""The link graph: one document for each page's links."""

from collections.abc import Iterable, Iterator

from indexing.records.page import Links
from indexing.store.index import Index, Json, Write, terms
from indexing.urls import digest


class LinkIndex(Index):
    def saving(self, links: Links) -> Write:
        document = {
            "url": links.url,
            "site": links.site,
            "targets": [*links.content, *links.template],
            "texts": list(links.content.values()),  # of the targets in the content, which come first
        }
        return Write("index", self.name, digest(links.url), document)

    def read(self, urls: Iterable[str]) -> Iterator[Links]:
        return (_read(stored.source) for stored in self.get(map(digest, urls)))

    def every(self) -> Iterator[Links]:
        return (_read(hit["_source"]) for hit in self.scan(size=500))

    def sources(self, targets: list[str], limit: int) -> list[str]:
        body = {"query": terms("targets", targets), "size": limit, "_source": ["url"], "sort": ["_doc"]}
        return [hit["_source"]["url"] for hit in self.search(body)["hits"]["hits"]]


def _read(source: Json) -> Links:
    targets, texts = source["targets"], source["texts"]
    return Links(source["url"], source["site"], dict(zip(targets, texts, strict=False)), tuple(targets[len(texts) :]))
