"""The frontier, and the verdict on every URL that was ever in it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields, replace

from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import ALIASES, FOLDED, Due, FoundBy, Lane, Status, UrlState
from indexing.store.index import MAX_BUCKETS, Index, Json, Write, all_of, any_of, term, terms
from indexing.urls import digest, host_of

MAX_ALIAS_HOPS = 12
_FIELDS = tuple(field.name for field in fields(UrlState))


class UrlStates(Index):
    def adding(self, state: UrlState) -> Write:
        blank = UrlState("", "")
        kept = ("status", "due_at", "visited_at", "failures", "priority", "depth")  # the frontier filters on these
        document = {n: v for n in _FIELDS if (v := getattr(state, n)) != getattr(blank, n) or n in kept}
        return Write("create", self.name, state.id, document | {"host": host_of(state.url)})

    def changing(self, before: UrlState, after: UrlState) -> Write:
        """Only the fields that differ, so that finders and visitors do not undo each other."""
        changed = {name: value for name in _FIELDS if (value := getattr(after, name)) != getattr(before, name)}
        return Write("update", self.name, after.id, changed)

    def by_id(self, ids: Iterable[str]) -> dict[str, UrlState]:
        return {stored.id: _read(stored.source) for stored in self.get(ids)}

    def by_url(self, urls: Iterable[str]) -> dict[str, UrlState]:
        return {state.url: state for state in self.by_id(map(digest, urls)).values()}

    def resolved(self, urls: Iterable[str]) -> dict[str, UrlState]:
        """Where each URL ends up through redirects, canonicals and duplicates. Unknown ends are left out."""
        ends: dict[str, UrlState] = {}
        reached = {url: url for url in urls}
        for _ in range(MAX_ALIAS_HOPS):
            states = self.by_url(set(reached.values()))
            steps = {url: states[at] for url, at in reached.items() if at in states}
            reached = {url: state.alias_of for url, state in steps.items() if state.alias_of}
            ends |= {url: state for url, state in steps.items() if url not in reached}
        return ends

    def where(self, query: Json) -> Iterator[UrlState]:
        return (_read(hit["_source"]) for hit in self.scan(query, 2000))

    def of_site(self, site: str) -> Iterator[UrlState]:
        return self.where(term("site", site))

    def on_host(self, host: str) -> Iterator[UrlState]:
        return self.where(term("host", host))

    def skipped_for(self, reason: Reason, sites: Iterable[str]) -> Iterator[UrlState]:
        return self.where(all_of(terms("site", sites), term("status", Status.SKIPPED), term("reason", reason)))

    def unsettled(self, sites: Iterable[str]) -> Iterator[UrlState]:
        """Those whose standing hangs on another URL, or whose page is on its way out."""
        naming = all_of(term("status", Status.INDEXED), {"exists": {"field": "canonical"}})
        folded = terms("status", FOLDED)
        return self.where(all_of(terms("site", sites), any_of(naming, folded, term("leaving", True))))

    def healthy(self, site: str, limit: int, but: Collection[str]) -> list[UrlState]:
        """A site's pages whose last visit went well, the latest first."""
        well = (term("site", site), term("status", Status.INDEXED), term("failures", 0))
        query = all_of(*well, but=[{"ids": {"values": list(map(digest, but))}}])
        hits = self.search({"query": query, "size": limit, "sort": [{"visited_at": "desc"}]})["hits"]["hits"]
        return [_read(hit["_source"]) for hit in hits]

    def aliases(self) -> dict[str, str]:
        hits = self.scan(terms("status", ALIASES), 5000, _source=["url", "alias_of"])
        return {hit["_source"]["url"]: hit["_source"].get("alias_of") or "" for hit in hits}

    def due_lanes(self, due: Due) -> dict[Lane, int]:
        self.refresh()
        body = {"query": _is_due(due), "size": 0, "aggs": _by_lane(MAX_BUCKETS // 3, {})}
        return {lane: bucket["doc_count"] for lane, bucket in _lanes(self.search(body))}

    def next_due(
        self, due: Due, lanes: Collection[Lane], each: int, busy: Collection[str]
    ) -> dict[Lane, list[UrlState]]:
        """The most important due URLs of each lane."""
        due, hosts = replace(due, sites=frozenset(lane.site for lane in lanes)), {lane.host for lane in lanes}
        best = {"best": {"top_hits": {"size": each, "sort": [{"failures": "asc"}, {"priority": "desc"}]}}}
        query = all_of(_is_due(due), terms("host", hosts), but=[{"ids": {"values": list(busy)}}])
        answer = self.search({"query": query, "size": 0, "aggs": _by_lane(len(hosts), best)})
        hits = ((lane, bucket["best"]["hits"]["hits"]) for lane, bucket in _lanes(answer) if lane in lanes)
        return {lane: [_read(hit["_source"]) for hit in found] for lane, found in hits}


def _by_lane(hosts: int, within: Json) -> Json:
    by_site = {"terms": {"field": "site", "size": MAX_BUCKETS // 3, "execution_hint": "map"}, "aggs": within}
    return {"hosts": {"terms": {"field": "host", "size": hosts}, "aggs": {"sites": by_site}}}


def _lanes(answer: Json) -> Iterator[tuple[Lane, Json]]:
    for host in answer["aggregations"]["hosts"]["buckets"]:
        yield from ((Lane(site["key"], host["key"]), site) for site in host["sites"]["buckets"])


def _is_due(due: Due) -> Json:
    retried = any_of(term("is_listing", True), {"range": {"failures": {"gt": 0}}})
    again = any_of(
        terms("site", due.forced_sites & due.sites),
        all_of(terms("site", due.sites_by_hand & due.sites - due.forced_sites), retried),
    )
    early = all_of({"range": {"visited_at": {"lt": due.started}}}, again, but=[term("status", Status.SKIPPED)])
    clauses = [any_of(all_of({"range": {"due_at": {"lte": due.until}}}, terms("site", due.sites)), early)]
    if due.listed_only:
        clauses.append(any_of(term("listed", True), term("is_listing", True)))
    if due.max_depth is not None:
        clauses.append(any_of({"range": {"depth": {"lte": due.max_depth}}}, term("is_listing", True)))
    return all_of(*clauses)


def _read(source: Json) -> UrlState:
    source.pop("host")
    source["status"] = Status(source["status"])
    source["found_by"] = FoundBy(source.get("found_by", FoundBy.LINK))
    source["redirected_from"] = tuple(source.get("redirected_from", ()))
    source["reason"] = Reason(source.get("reason", ""))
    source["failure"] = _read_failure(source.get("failure"))
    return UrlState(**source)


def _read_failure(source: Json | None) -> Failure | None:
    return Failure(Reason(source["reason"]), source["detail"], _read_failure(source["cause"])) if source else None
