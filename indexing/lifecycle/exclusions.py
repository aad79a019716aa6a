"""Keeping stored URLs in line with their site's rules."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from indexing.content.html.actions import action_in_url
from indexing.lifecycle import transitions
from indexing.lifecycle.outcomes import Verdict
from indexing.lifecycle.pages import refile_pages, remove_pages
from indexing.records.reasons import Reason
from indexing.records.site import Site, Sites
from indexing.records.url_state import Status, UrlState
from indexing.store.index import all_of, term
from indexing.store.store import Store
from indexing.urls import host_of


def objection_to(sites: Sites, state: UrlState) -> Verdict | None:
    """The rule of its site that keeps a URL out. The start page is always visited, for its links."""
    site = sites.get(state.site)
    if site is None or not (state.is_listing or sites.owner(state.url)):
        return Verdict(Status.SKIPPED, Reason.OUTSIDE, site.url if site else "")
    if state.is_listing or (state.depth == 0 and not state.listed):
        is_named = state.url == site.url or state.url in site.options.sitemaps
        return None if is_named else _action(sites, site, state)
    if site.options.depth is not None and state.depth > site.options.depth:
        return Verdict(Status.SKIPPED, Reason.EXCLUDED, f"depth = {site.options.depth}")
    if rule := site.exclusion(state.url):
        return Verdict(Status.SKIPPED, Reason.EXCLUDED, rule)
    return _action(sites, site, state)


def _action(sites: Sites, site: Site, state: UrlState) -> Verdict | None:
    if sites.signs_in(site) and not site.allows_action(state.url):
        # A sitemap vouches for a page against what one link says, but not against its URL.
        is_vouched_for = state.listed or state.depth == 0
        sign = action_in_url(state.url) or ("" if is_vouched_for else state.action)
        return Verdict(Status.SKIPPED, Reason.ACTION, sign) if sign else None
    return None


def would_drop(store: Store, sites: Sites, site: Site) -> list[str]:
    """The pages that `apply_rules` would remove, were the site as given."""
    dropped = _dropped(list(_rejudged(store, sites.including(site), [site])))
    return sorted(url for url, page in store.pages.facts(dropped).items() if not page.row)


def apply_rules(store: Store, sites: Sites, chosen: Iterable[Site]) -> None:
    """After a change of rules, drop the pages now excluded and give everything else a fresh hearing."""
    outdated = {site.id: rules for site in chosen if (rules := sites.rules_digest(site)) != site.applied_rules}
    changed = filter(None, map(sites.get, outdated))
    rejudge(store, sites, [site for site in changed if site.applied_rules or sites.relatives(site)])
    store.site_records.change_many(outdated, lambda key, site: site and replace(site, applied_rules=outdated[key]))


def rejudge(store: Store, sites: Sites, chosen: Collection[Site]) -> None:
    changes = list(_rejudged(store, sites, chosen))
    remove_pages(store, _dropped(changes))
    refile_pages(store, {new.url: new.site for old, new in changes if new.site != old.site})
    store.urls.write((store.urls.changing(before, after) for before, after in changes), refresh=True)
    for site in (site for site in chosen if site.held):
        leaving = store.urls.count(all_of(term("site", site.id), term("leaving", True)))
        store.site_records.change(site.id, partial(_holding_at_most, leaving))


def _holding_at_most(count: int, site: Site | None) -> Site | None:
    return site and replace(site, held=min(site.held, count))


def _dropped(changes: list[tuple[UrlState, UrlState]]) -> list[str]:
    return [after.url for _, after in changes if after.status is Status.SKIPPED and not after.is_listing]


def _rejudged(store: Store, sites: Sites, chosen: Collection[Site]) -> Iterator[tuple[UrlState, UrlState]]:
    identifiers = {site.id for site in chosen}
    for host in {host_of(prefix) for site in chosen for prefix in site.prefixes}:
        for before in store.urls.on_host(host):
            owner = sites.get(before.site) if before.is_listing else sites.owner(before.url)
            if identifiers.isdisjoint((before.site, owner and owner.id)):
                continue
            state = replace(before, site=owner.id) if owner else before
            state = transitions.admitted(state, objection_to(sites, state))
            yield before, state if state.status is Status.SKIPPED else transitions.due_now(state)
