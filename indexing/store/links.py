"""The link graph: one document for each page's links."""

from collections.abc import Iterable, Iterator

import orjson

from indexing.records.page import Links
from indexing.store.bulk import Unwritten
from indexing.store.index import Index, Json, Write, terms
from indexing.urls import digest

SHORTENED_BYTES = 512 * 1024


class LinkIndex(Index):
    def saving(self, links: Links) -> Write:
        document = {
            "url": links.url,
            "site": links.site,
            "targets": [*links.content, *links.template],
            "texts": list(links.content.values()),  # of the targets in the content, which come first
        }
        return Write("index", self.name, digest(links.url), document)

    def save_shortened(self, pages: Iterable[Links]) -> Unwritten:
        """For pages with more links than the engine takes: the first of them still count."""
        return self.offer(self.saving(_shortened(links)) for links in pages)

    def read(self, urls: Iterable[str]) -> Iterator[Links]:
        return (_read(stored.source) for stored in self.get(map(digest, urls)))

    def every(self) -> Iterator[Links]:
        return (_read(hit["_source"]) for hit in self.scan(size=500))

    def sources(self, targets: list[str], limit: int) -> list[str]:
        body = {"query": terms("targets", targets), "size": limit, "_source": ["url"], "sort": ["_doc"]}
        return [hit["_source"]["url"] for hit in self.search(body)["hits"]["hits"]]


def _shortened(links: Links) -> Links:
    content: dict[str, list[str]] = {}
    template: list[str] = []
    room = SHORTENED_BYTES
    for target in (*links.content, *links.template):
        room -= len(orjson.dumps((target, links.content.get(target))))
        if room < 0:
            break
        if target in links.content:
            content[target] = links.content[target]
        else:
            template.append(target)
    return Links(links.url, links.site, content, tuple(template))


def _read(source: Json) -> Links:
    targets, texts = source["targets"], source["texts"]
    return Links(source["url"], source["site"], dict(zip(targets, texts, strict=False)), tuple(targets[len(texts) :]))
