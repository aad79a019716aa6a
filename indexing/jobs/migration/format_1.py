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
from indexing.records.page import checksum
from indexing.records.site import IMPORTED, ROWS, Site, Sites, Source
from indexing.store.claims import row_claim, row_claim_id
from indexing.store.generations import Records
from indexing.store.index import Json
from indexing.store.readers import reader_terms
from indexing.store.schema import Kind
from indexing.store.store import ACCESS_RULES, SITES
from indexing.store.tables import entry
from indexing.urls import digest, host_of, scopes_of

Record = tuple[str, Json]
RETIRED_FIELD = "has_copies"  # every page of format 1 has it, so an index that refuses it takes none of them
# Format 1 reads its sites before it searches, crawls or imports, and fails on this one. A process of it that is
# still running would otherwise go on, knowing nothing of what is private.
STOP_RECORD: Record = ("format 1 ends here", {"kind": "site", "value": "Silkline was upgraded: restart this process"})


def converted(records: Records) -> Records:
    return _Conversion(records).records


class _Conversion:
    def __init__(self, old: Records) -> None:
        self._old = old
        read = [_site(source["value"]) for _, source in old(Kind.TABLES) if source["kind"] == "site"]
        self._access = {site.id: access for site, access in read}
        self._row_sites = {site.id for site, _ in read if site.source is Source.IMPORT}
        crawled = Sites(site for site, _ in read if site.id not in self._row_sites)
        self._old_sites, self._sites = crawled, _placed(crawled)
        self._rules = _rules((*crawled, *self._sites), self._access)
        states = (source for _, source in old(Kind.URLS)) if self._row_sites else ()
        self._keys: dict[tuple[str, str], list[str]] = defaultdict(list)  # of the rows with ids, by URL and site
        for state in filter(_is_row_id, states):
            self._keys[state["found_on"], state["site"]].append(state["url"])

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
                for (url, _), keys in self._keys.items():
                    yield from ((row_claim_id(key), row_claim(key, url)) for key in keys)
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
        yield STOP_RECORD

    def _page(self, source: Json) -> Json:
        url, site = source["url"], source["site"]
        was = self._earlier_access(url, site)
        own, row = INHERITED, ""
        if site in self._row_sites:
            own = was if was.is_private else INHERITED
            # Where two ids shared a URL, nothing says whose the page is. It goes to the next that is imported.
            keys = self._keys.get((url, site), [])
            row = keys[0] if len(keys) == 1 else url
        elif was.is_private and (now := self._rules.of_url(url)) != now.stricter(was):
            own = now.stricter(was)  # a stricter site hid it than the one that its URL lies in
        source = {name: value for name, value in source.items() if name != "anchor_sites"}
        source["has_near_duplicates"] = source.pop(RETIRED_FIELD)
        fields = {"row": row, "readers": reader_terms(own), "scopes": scopes_of(url), "anchor_rules": []}
        source["checksum"] = checksum(source["version"])
        # Nothing says which rules its link text came from, so that waits for the next ranking.
        return without_link_text(self._refiled(source) | fields)

    def _earlier_access(self, url: str, filed_under: str) -> Access:
        """That of its site, and of each site inside that one whose folder it lay in."""
        access = self._access.get(filed_under, INHERITED)
        if outer := self._old_sites.get(filed_under):
            for site in self._old_sites.on_host(host_of(url)):
                if url.startswith(site.prefixes) and site.prefixes[0].startswith(outer.prefixes):
                    access = access.stricter(self._access[site.id])
        return access

    def _refiled(self, source: Json) -> Json:
        return source | {"site": ROWS.id} if source.get("site") in self._row_sites else source


def _site(value: Json) -> tuple[Site, Access]:
    options = dict(value["options"])
    groups, public = options.pop("groups", ()), options.pop("public", None)
    if public is None and value.get("signs_in"):
        public = False
    fields = value | {"options": options, "own_prefixes": value.get("learned_prefixes", ())}
    return TypeAdapter(Site).validate_python(fields), Access.of(public, groups)


def without_link_text(page: Json) -> Json:
    if not any(text.get("anchors") for text in page["text"].values()):
        return page
    texts = {language: text | {"anchors": []} for language, text in page["text"].items()}
    return page | {"text": texts, "anchor_rules": [], "signals_hash": ""}


def _placed(old: Sites) -> Sites:
    """A site that shared its folder with another gives it up. That is no change of rules, which would refetch."""
    _, yielding = placed(old, (site for site in old if site.url.endswith("/")))
    sites = Sites((*old, *yielding))
    settled = {site.id for site in old if site.applied_rules == _earlier_rules(old, site)}
    return Sites(
        replace(site, applied_rules=sites.rules_digest(site)) if site.id in settled else site for site in sites
    )


def _earlier_rules(sites: Sites, site: Site) -> str:
    """What format 1 stored as `applied_rules` once a site's URLs had been judged by its options."""
    names = {"include", "exclude", "depth", "max_pages", "follow_links", "discover_hosts", "render"}
    hosts = set(map(host_of, site.prefixes))
    prefixes = (prefix for host in hosts for other in sites.on_host(host) for prefix in other.prefixes)
    neighbours = {prefix for prefix in prefixes if host_of(prefix) in hosts}
    return digest(site.options.model_dump_json(include=names), str(site.signs_in), *sorted(neighbours))


def _rules(sites: tuple[Site, ...], access: dict[str, Access]) -> AccessRules:
    """`sites` are each as it was and as it is, since a rule must cover all that its site hid."""
    urls = {site.id: site.url for site in sites}
    rules: dict[str, AccessRule] = {}
    for site in sorted(sites, key=lambda site: not site.url.endswith("/")):
        rule = rules.get(site.scope) or AccessRule(site.scope, site=site.id, found_on=urls.get(site.discovered_by, ""))
        rules[site.scope] = replace(rule, access=rule.access.stricter(access[site.id]))
    return AccessRules(rules.values())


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
