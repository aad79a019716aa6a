"""Adding and removing sites, and keeping stored URLs in line with their rules."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from config.errors import SilklineError
from config.sites import SiteOptions
from indexing.jobs.rank import request_ranking
from indexing.records.site import Site, Sites, Source, site_id
from indexing.records.url_state import Status, UrlState
from indexing.store.index import term
from indexing.store.store import Store
from indexing.urls import host_of

EXCLUDED = "excluded by a rule"
OUTSIDE = "outside the site"


def sync_sites(store: Store) -> Sites:
    """Write the configuration file's sites to the engine. For a site that it names, the file wins."""
    written = {site_id(options.url): options for options in store.settings.site}
    dropped = [site.id for site in store.sites() if site.source is Source.FILE and site.id not in written]

    def apply(identifier: str, site: Site | None) -> Site | None:
        if options := written.get(identifier):
            return replace(site or Site(options), options=options, source=Source.FILE)
        return site and replace(site, source=Source.OPERATOR)

    store.site_records.change_many([*written, *dropped], apply)
    return store.sites()


def add_sites(store: Store, wanted: Iterable[SiteOptions]) -> list[Site]:
    """Remember sites. Naming a known one again changes only the options that are given."""
    given: dict[str, list[SiteOptions]] = {}
    for options in wanted:
        given.setdefault(site_id(options.url), []).append(options)

    def apply(identifier: str, site: Site | None) -> Site:
        if site and site.source is Source.FILE:
            return site
        site = site or Site(given[identifier][0])
        for options in given[identifier]:
            changes = {name: getattr(options, name) for name in options.model_fields_set}
            changes["sitemaps"] = tuple(dict.fromkeys((*site.options.sitemaps, *options.sitemaps)))
            site = replace(site, options=site.options.model_copy(update=changes), source=Source.OPERATOR)
        return site

    return list(filter(None, store.site_records.change_many(given, apply).values()))


def named_site(sites: Sites, url: str) -> Site:
    site = sites.get(site_id(url)) or sites.get(site_id(f"{url}/"))
    site = site or next((site for site in sites if url in site.prefixes), None)
    if site is None:
        raise SilklineError(f"{url} is not one of the sites; `silkline site list` shows them")
    return site


def remove_site(store: Store, site: Site) -> int:
    """Remove a site, the sites that it discovered, and their pages. Return the number of pages."""
    if site.source is Source.FILE:
        raise SilklineError(f"{site.url} is in the configuration file: take it out of there first")
    found = [s for s in store.sites() if s.discovered_by == site.id and s.source is Source.DISCOVERED]
    removed = sum(remove_site(store, other) for other in found)
    store.pages.refresh()
    removed += store.pages.count(term("site", site.id))
    request_ranking(store)
    # The record goes first, so that a running crawl stops; `sweep` finishes what a kill leaves.
    store.site_records.delete(site.id)
    _purge(store, site.id)
    return removed


def sweep(store: Store) -> None:
    """Delete the records of sites that are no more."""
    store.urls.refresh()
    named = {*store.urls.tally("site"), *store.pages.per_site()}
    for identifier in named - {site.id for site in store.sites()}:
        if store.site_records.get(identifier) is None:
            _purge(store, identifier)


def _purge(store: Store, site: str) -> None:
    for index in (store.pages, store.links, store.copies, store.claims, store.urls):
        index.delete_where(term("site", site))


def apply_rules(store: Store, sites: Sites, site: Site) -> None:
    """After a change of rules, drop the pages now excluded and give everything else a fresh hearing."""
    rules = sites.rules(site)
    if site.applied_rules == rules:
        return
    if site.applied_rules or _shares_host(sites, site):
        changes = list(_rejudged(store, sites, site))
        dropped = [after.url for _, after in changes if after.status is Status.SKIPPED]
        request_ranking(store)
        store.remove_pages(dropped)
        store.urls.write((store.urls.changing(before, after) for before, after in changes), refresh=True)
    store.site_records.change(site.id, lambda latest: latest and replace(latest, applied_rules=rules))


def breach(site: Site, state: UrlState) -> str:
    """The rule of the site that a URL breaks. The start page is always visited, for its links."""
    depth = site.options.depth
    if state.is_listing or (state.depth == 0 and not state.listed):
        return ""
    if depth is not None and state.depth > depth:
        return f"depth = {depth}"
    return site.exclusion(state.url)


def _shares_host(sites: Sites, site: Site) -> bool:
    return any(other is not site for other in sites.on_host(host_of(site.url)))


def _rejudged(store: Store, sites: Sites, site: Site) -> Iterator[tuple[UrlState, UrlState]]:
    for host in {host_of(prefix) for prefix in site.prefixes}:
        for state in store.urls.on_host(host):
            owner = sites.get(state.site) if state.is_listing else sites.owner(state.url)
            if site.id not in (state.site, owner and owner.id):
                continue
            if rule := breach(owner, state) if owner else site.url:
                reason = EXCLUDED if owner else OUTSIDE
                after = replace(state, status=Status.SKIPPED, reason=reason, detail=rule, due_at=None)
                yield state, replace(after, leaving=False, alias_of=None)
            elif owner:
                status = Status.QUEUED if state.status is Status.SKIPPED else state.status
                yield state, replace(state.woken(), site=owner.id, status=status)
