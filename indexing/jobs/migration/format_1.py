"""Format 1 to 2: access moves from sites to rules and rows, and reasons become codes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

from pydantic import TypeAdapter

from indexing.access.rules import AccessRules
from indexing.jobs.migration.format_1_reasons import coded
from indexing.jobs.sites.placing import placed
from indexing.lifecycle.changes import REQUEST
from indexing.records.access import INHERITED, Access, AccessRule
from indexing.records.host import Backoff
from indexing.records.site import IMPORTED, ROWS, Site, Sites, Source
from indexing.store.claims import row_claim, row_claim_id
from indexing.store.generations import Records
from indexing.store.index import Json
from indexing.store.readers import reader_terms
from indexing.store.schema import Kind
from indexing.store.store import ACCESS_RULES, SITES
from indexing.store.tables import entry
from indexing.urls import scopes_of

Record = tuple[str, Json]
_UNKNOWN_SOURCE = "format 1"  # no rule answers to it, so link text waits for the next ranking


def converted(records: Records) -> Records:
    return _Conversion(records).records


class _Conversion:
    def __init__(self, old: Records) -> None:
        self._old = old
        read = [_site(source["value"]) for _, source in old(Kind.TABLES) if source["kind"] == "site"]
        self._access = {site.id: access for site, access in read}
        self._row_sites = {site.id for site, _ in read if site.source is Source.IMPORT}
        self._sites, self._rules = _sites_and_rules([(s, access) for s, access in read if s.id not in self._row_sites])
        states = (source for _, source in old(Kind.URLS)) if self._row_sites else ()
        self._keys: dict[str, list[str]] = defaultdict(list)  # of the rows with ids, by URL
        for state in filter(_is_row_id, states):
            self._keys[state["found_on"]].append(state["url"])

    def records(self, kind: Kind) -> Iterator[Record]:
        match kind:
            case Kind.TABLES:
                yield from self._tables()
            case Kind.URLS:
                yield from ((key, _url_state(source)) for key, source in self._old(kind) if not _is_row_id(source))
            case Kind.PAGES:
                yield from ((key, self._page(source)) for key, source in self._old(kind))
            case Kind.CLAIMS:
                yield from self._old(kind)
                yield from ((row_claim_id(k), row_claim(k, url)) for url, keys in self._keys.items() for k in keys)
            case _:
                yield from ((key, self._refiled(source)) for key, source in self._old(kind))

    def _tables(self) -> Iterator[Record]:
        for key, source in self._old(Kind.TABLES):
            if source["kind"] == "rest":
                rest = source["value"]
                backoff = Backoff(rest["host"], rest["until"], coded(rest["reason"]), rest.get("asked", False))
                yield entry("backoff", backoff.host, backoff)
            elif source["kind"] != "site":
                yield key, source
        sites = (*self._sites, ROWS) if self._row_sites else self._sites
        yield from (entry(SITES, site.id, site) for site in sites)
        yield from (entry(ACCESS_RULES, rule.scope, rule) for rule in self._rules)
        yield entry("value", REQUEST, "migration")

    def _page(self, source: Json) -> Json:
        url, was = source["url"], self._access.get(source["site"], INHERITED)
        own, row = INHERITED, ""
        if source["site"] in self._row_sites:
            own = was if was.is_private else INHERITED
            # Where two ids shared a URL, nothing says whose the page is. It goes to the next that is imported.
            row = self._keys[url][0] if len(self._keys.get(url, ())) == 1 else url
        elif was.is_private and (now := self._rules.of_url(url)) != now.stricter(was):
            own = now.stricter(was)  # it was filed under a stricter site than the one that its URL lies in
        has_link_text = any(text.get("anchors") for text in source["text"].values())
        source = {name: value for name, value in source.items() if name != "anchor_sites"}
        source["has_near_duplicates"] = source.pop("has_copies")
        return self._refiled(source) | {
            "row": row,
            "readers": reader_terms(own),
            "scopes": scopes_of(url),
            "anchor_rules": [_UNKNOWN_SOURCE] if has_link_text else [],
            "signals_hash": "" if has_link_text else source["signals_hash"],
        }

    def _refiled(self, source: Json) -> Json:
        return source | {"site": ROWS.id} if source.get("site") in self._row_sites else source


def _site(value: Json) -> tuple[Site, Access]:
    options = dict(value["options"])
    groups, public = options.pop("groups", ()), options.pop("public", None)
    if public is None and value.get("signs_in"):
        public = False
    fields = value | {"options": options, "own_prefixes": value.get("learned_prefixes", ())}
    return TypeAdapter(Site).validate_python(fields), Access.of(public, groups)


def _sites_and_rules(read: list[tuple[Site, Access]]) -> tuple[Sites, AccessRules]:
    """Each rule covers what its site hid. A site that shared its folder with another now gives it up, too."""
    sites = Sites(site for site, _ in read)
    _, yielding = placed(sites, (site for site in sites if site.url.endswith("/")))
    access = {site.id: access for site, access in read}
    rules: dict[str, AccessRule] = {}
    for site in (*sites, *yielding):
        finder = sites.get(site.discovered_by)
        rule = rules.get(site.scope) or AccessRule(site.scope, site=site.id, found_on=finder.url if finder else "")
        rules[site.scope] = replace(rule, access=rule.access.stricter(access[site.id]))
    return Sites((*sites, *yielding)), AccessRules(rules.values())


def _is_row_id(state: Json) -> bool:
    return bool(state["url"].startswith(IMPORTED))


def _url_state(source: Json) -> Json:
    state = {"depth": 0, "read_at": source["visited_at"]} | source
    state["repeat_streak"] = state.pop("dull_run", 0)
    if state["status"] == "read":
        state["status"] = "listing"
    elif state["status"] == "refused":  # by a header, perhaps, that a 304 would hide the end of
        state |= {"etag": "", "last_modified": ""}
    if reason := state.pop("reason", ""):
        code = coded(reason, state.get("detail", ""))
        state |= {"reason": code.reason, "detail": code.detail}
    failure = state.pop("failure", "")
    return state | {"failure": asdict(coded(failure))} if failure else state
