"""Keeping stored URLs in line with their site's rules."""

from collections.abc import Iterator
from dataclasses import replace

from indexing.jobs.ranking.job import request_ranking
from indexing.records.site import Site, Sites
from indexing.records.url_state import Status, UrlState
from indexing.store.index import all_of, term
from indexing.store.store import Store
from indexing.urls import host_of

EXCLUDED = "excluded by a rule"
OUTSIDE = "outside the site"


def would_drop(store: Store, site: Site) -> list[str]:
    """The indexed pages that the site's rules, as given, keep out."""
    indexed = store.urls.where(all_of(term("site", site.id), term("status", Status.INDEXED)))
    return sorted(state.url for state in indexed if breach(site, state))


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
                yield state, replace(state.due_now(), site=owner.id, status=status)
