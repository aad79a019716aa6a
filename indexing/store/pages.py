"""The searchable pages."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from indexing.records.access import INHERITED, Access
from indexing.records.page import Page, PageFacts, Section, Signals, checksum
from indexing.store.analysis import language_key
from indexing.store.index import MAX_BUCKETS, Index, Json, Write, all_of, term, terms
from indexing.store.names import home_keys, name_key, short_names
from indexing.store.readers import RESTRICTED_ROWS, read_access, reader_terms
from indexing.urls import digest, file_name, folder_of, host_of, hostname_of, path_of, scopes_of

_PLAIN_FIELDS = (
    *("url", "site", "description", "symbols", "file_type", "language", "is_home", "noarchive", "nosnippet"),
    *("note", "demotion", "content_hash", "text_hash", "minhash", "recipe", "version", "row"),
)
_FACT_FIELDS = ("url", "site", "content_hash", "text_hash", "version", "stemmer", "row")
_SIGNAL_FIELDS = ("pagerank", "cluster", "has_near_duplicates", "anchor_rules", "text.*.anchors")
_COLUMNS = ("url", "site", "stemmer", "content_hash", "minhash", "names", "pagerank", "signals_hash", "readers")
_SHOWN_FIELDS = (
    *("url", "site", "description", "file_type", "language", "noarchive", "nosnippet", "note", "version"),
    *("published", "written_in", "sections", "unquotable", "readers", "text.*.title", "text.*.body", "text.*.rest"),
)
_FOLDER_DEPTH = 6
_EXTENSION = re.compile(r"(?:/index)?\.[a-z]{2,5}$")


@dataclass(frozen=True, slots=True)
class Listed:
    """What the ranking job reads of each page, from columns and without loading its text."""

    url: str
    site: str
    stemmer: str
    content_hash: str
    revision: tuple[int, int]
    minhash: str = ""
    names: str = ""  # its title and its first heading, a line each
    pagerank: float | None = None
    signals_hash: str = ""
    access: Access = INHERITED


class Pages(Index):
    def saving(self, page: Page, stored: PageFacts | None) -> Write:
        """A write that keeps the ranking job's fields, and loses to any write made since `stored` was read."""
        if stored is None:
            return Write("create", self.name, digest(page.url), document(page, Signals()))
        signals = stored.signals
        if stored.text_hash != page.text_hash:
            signals = replace(signals, cluster="", has_near_duplicates=False)
        return Write("index", self.name, digest(page.url), document(page, signals), stored.revision)

    def signalling(self, page: Listed, signals: Signals) -> Write:
        """An update, so that it cannot bring back a page that was removed meanwhile."""
        fields = _signal_fields(signals) | {"text": {page.stemmer: {"anchors": signals.anchors}}}
        return Write("update", self.name, digest(page.url), fields, page.revision)

    def without_link_text(self, page: PageFacts) -> Write:
        fields = {"anchor_rules": (), "signals_hash": "", "text": {page.stemmer: {"anchors": ()}}}
        return Write("update", self.name, digest(page.url), fields)

    def restricting(self, url: str, access: Access) -> Write:
        return Write("update", self.name, digest(url), {"readers": reader_terms(access)})

    def present(self, urls: Iterable[str]) -> set[str]:
        """Far cheaper than `facts`, for which the engine unpacks each page."""
        by_id = {digest(url): url for url in urls}
        return {by_id[stored.id] for stored in self.get(by_id, fields=False)}

    def facts(self, urls: Iterable[str]) -> dict[str, PageFacts]:
        return self.facts_by_id(map(digest, urls))

    def facts_by_id(self, ids: Iterable[str]) -> dict[str, PageFacts]:
        found = {}
        for stored in self.get(ids, (*_FACT_FIELDS, *_SIGNAL_FIELDS, "readers")):
            source = stored.source
            found[source["url"]] = PageFacts(
                **{name: source[name] for name in _FACT_FIELDS},
                access=read_access(source["readers"]),
                signals=read_signals(source),
                revision=stored.revision,
            )
        return found

    def read(self, url: str) -> tuple[Page, Signals] | None:
        return next(((read_page(s.source), read_signals(s.source)) for s in self.get([digest(url)])), None)

    def shown(self, urls: Iterable[str]) -> Iterator[Page]:
        """With only the fields that a result needs."""
        return (read_page(stored.source) for stored in self.get(map(digest, urls), _SHOWN_FIELDS))

    def listed(self) -> Iterator[Listed]:
        for hit in self.scan(size=5000, _source=False, docvalue_fields=_COLUMNS, seq_no_primary_term=True):
            columns = {name: values[0] for name, values in hit["fields"].items()}
            columns |= {name: sys.intern(columns[name]) for name in ("site", "stemmer")}
            columns["access"] = read_access(hit["fields"]["readers"])
            del columns["readers"]
            yield Listed(**columns, revision=(hit["_seq_no"], hit["_primary_term"]))

    def urls(self, query: Json) -> Iterator[str]:
        return (hit["fields"]["url"][0] for hit in self.scan(query, 5000, _source=False, docvalue_fields=["url"]))

    def versions(self, query: Json) -> dict[str, str]:
        """By URL, the highest PageRank first."""
        hits = self.scan(query, 5000, _source=False, docvalue_fields=["url", "version", "pagerank"])
        rows = sorted(
            (-row.get("pagerank", [1])[0], row["url"][0], row["version"][0]) for row in (h["fields"] for h in hits)
        )
        return {url: version for _, url, version in rows}

    def totals(self, query: Json) -> tuple[int, int]:
        """How many pages there are, and the sum of their checksums."""
        body = {"query": query, "size": 0, "track_total_hits": True, "aggs": {"sum": {"sum": {"field": "checksum"}}}}
        answer = self.search(body)
        return answer["hits"]["total"]["value"], int(answer["aggregations"]["sum"]["value"])

    def restricted_rows(self) -> dict[str, Access]:
        hits = self.scan(RESTRICTED_ROWS, 5000, _source=False, docvalue_fields=["url", "readers"])
        return {hit["fields"]["url"][0]: read_access(hit["fields"]["readers"]) for hit in hits}

    def recipes(self, sites: Iterable[str]) -> dict[str, dict[str, int]]:
        """For each site, how many of its HTML pages were made by each recipe."""
        by_site = {"terms": {"field": "site", "size": MAX_BUCKETS}, "aggs": {"recipes": {"terms": {"field": "recipe"}}}}
        body = {"query": all_of(terms("site", sites), term("file_type", "html")), "size": 0, "aggs": {"sites": by_site}}
        rows = self.search(body)["aggregations"]["sites"]["buckets"]
        return {row["key"]: {r["key"]: r["doc_count"] for r in row["recipes"]["buckets"]} for row in rows}

    def made_otherwise(self, recipes: Mapping[str, str]) -> list[str]:
        """The HTML pages that were not made by their site's recipe, site by site."""
        query = all_of(terms("site", recipes), term("file_type", "html"))
        hits = self.scan(query, 5000, _source=False, docvalue_fields=["site", "url", "recipe"])
        rows = ((hit["fields"]["site"][0], hit["fields"]["url"][0], hit["fields"]["recipe"][0]) for hit in hits)
        return [url for _, url in sorted((site, url) for site, url, recipe in rows if recipe != recipes[site])]

    def in_cluster(self, cluster: str, limit: int = 30) -> list[str]:
        body = {
            "query": term("cluster", cluster),
            "size": limit,
            "_source": False,
            "docvalue_fields": ["url"],
        }
        return [hit["fields"]["url"][0] for hit in self.search(body)["hits"]["hits"]]

    def highest_ranked(self, site: str, limit: int) -> list[tuple[str, str, float]]:
        ranked = all_of(term("site", site), {"exists": {"field": "pagerank"}})
        body = {"query": ranked, "size": limit, "sort": [{"pagerank": "desc"}], "_source": False}
        rows = (
            hit["fields"]
            for hit in self.search(body | {"docvalue_fields": ["url", "names", "pagerank"]})["hits"]["hits"]
        )
        return [(row["url"][0], row["names"][0].partition("\n")[0], row["pagerank"][0]) for row in rows]

    def per_site(self, sites: Iterable[str] | None = None) -> dict[str, int]:
        return self.tally("site", None if sites is None else terms("site", sites))


def written_in(languages: Sequence[str]) -> Json:
    """With the pages that are too short to tell. No languages means all."""
    return terms("written_in", ["", *languages]) if languages else {"match_all": {}}


def document(page: Page, signals: Signals) -> Json:
    key = language_key(page.stemmer)
    hostname = hostname_of(page.url)
    labels = hostname.split(".")
    folders = path_of(folder_of(page.url)).split("/")[:-1]
    headings = [section.heading for section in page.sections if section.heading]
    text = {
        "title": page.title,
        "headings": headings,
        "terms": page.terms.split("\n"),
        "body": page.body,
        "rest": f"{page.rest}\n{page.description}",
        "anchors": signals.anchors,
    }
    return {
        **{name: getattr(page, name) for name in _PLAIN_FIELDS},
        **_signal_fields(signals),
        "cluster": signals.cluster or page.content_hash,
        "checksum": checksum(page.version),
        "scopes": scopes_of(page.url),
        "readers": reader_terms(page.access),
        "host": host_of(page.url),
        "domains": [host_of(page.url), *(".".join(labels[i:]) for i in range(len(labels)))],
        "place": path_of(page.url),
        "folders": ["/".join(folders[:depth]) + "/" for depth in range(2, min(len(folders), _FOLDER_DEPTH) + 1)],
        "path": " ".join((hostname if page.is_home else "", _EXTENSION.sub("", unquote(path_of(page.url))))),
        "fragments": [section.anchor for section in page.sections if section.heading and section.anchor],
        "title_key": name_key(page.title),
        "short_names": short_names(page.title, file_name(page.url)),
        "heading_keys": list({name_key(heading.partition("(")[0]) for heading in headings}),
        "home_keys": home_keys(page.title, hostname) if page.is_home else [],
        "names": "\n".join((page.title, *headings[:1])),
        "stemmer": key,
        "written_in": page.stemmer,
        "published": None if page.published is None else int(page.published),
        "demoted": bool(page.demotion),
        "sections": page.sections,
        "unquotable": page.unquotable,
        "expires": page.expires,
        "text": {key: text},
    }


def _signal_fields(signals: Signals) -> Json:
    return {name: getattr(signals, name) for name in _SIGNAL_FIELDS[:-1]} | {
        "signals_hash": signals_hash(signals),
        "authority": None if signals.pagerank is None else authority(signals.pagerank),
    }


def authority(pagerank: float) -> float:
    """PageRank squeezed below 1: the average page has 1/3, and one with ten times its rank has 5/6."""
    return pagerank / (pagerank + 2)


def signals_hash(signals: Signals) -> str:
    """Of all but PageRank, which may drift a little without being written."""
    return digest(signals.cluster, str(signals.has_near_duplicates), *signals.anchor_rules, *signals.anchors)[:16]


def read_page(source: Json) -> Page:
    """Fields that a search left out keep their defaults."""
    (text,) = source["text"].values()
    return Page(
        **{name: source[name] for name in _PLAIN_FIELDS if name in source and name != "symbols"},
        title=text["title"],
        body=text.get("body", ""),
        rest=text.get("rest", "").rpartition("\n")[0],
        terms="\n".join(text.get("terms", ())),
        symbols=tuple(source.get("symbols", ())),
        sections=tuple(map(Section._make, source.get("sections", ()))),
        stemmer=source.get("written_in", ""),
        published=source.get("published"),
        unquotable=tuple(map(tuple, source.get("unquotable", ()))),
        expires=source.get("expires"),
        access=read_access(source["readers"]),
    )


def read_signals(source: Json) -> Signals:
    anchors = [anchor for text in source.get("text", {}).values() for anchor in text.get("anchors", ())]
    return Signals(
        source.get("pagerank"),
        tuple(anchors),
        source["cluster"],
        source["has_near_duplicates"],
        tuple(source["anchor_rules"]),
    )
