"""What the operator does to sites."""

import time
from collections.abc import Iterable
from dataclasses import replace

from config.errors import SilklineError
from config.sites import SiteOptions
from indexing.jobs.ranking.job import request_ranking
from indexing.lifecycle.exclusions import apply_rules
from indexing.records.site import Site, Sites, Source, configured, site_id
from indexing.records.url_state import Status
from indexing.store.index import all_of, term
from indexing.store.store import SNAPSHOT_SECONDS, Store
from indexing.urls import host_of, origin


def check_privacy(store: Store, site: Site) -> None:
    if site.is_private and not store.settings.trust_this_machine and not store.is_secured:
        what = "A document with groups" if site.source is Source.IMPORT else site.url
        raise SilklineError(
            f"{what} is private, and the search engine has no password, so anyone who can reach its port could "
            "read it. Either name a secured cluster in SILKLINE_ELASTICSEARCH_URL, or, if you trust every user "
            f"of this machine, put trust_this_machine = true at the top of {store.settings.file}"
        )


def sync_sites(store: Store) -> Sites:
    """Write the configuration file's sites to the engine."""
    for entry in store.settings.site:
        check_privacy(store, configured(None, entry))
    written = {site_id(options.url): options for options in store.settings.site}
    before = store.sites()
    dropped = [site.id for site in before if site.source is Source.FILE and site.id not in written]

    def apply(identifier: str, site: Site | None) -> Site | None:
        if entry := written.get(identifier):
            return configured(site, entry)
        return site and replace(site, source=Source.OPERATOR)

    if not written and not dropped:
        return before
    after = Sites((*before, *filter(None, store.site_records.change_many([*written, *dropped], apply).values())))
    if any((now := after.get(site.id)) and now.access != site.access for site in before):
        _unfold(store)
    return after


def set_options(store: Store, site: Site, options: SiteOptions) -> None:
    """When this returns, every web process goes by the new options."""
    changed = replace(site, options=options)
    check_privacy(store, changed)
    store.site_records.change(site.id, lambda latest: latest and replace(latest, options=options))
    seen_by_all_at = time.monotonic() + SNAPSHOT_SECONDS
    sites = store.sites()
    apply_rules(store, sites, sites.get(site.id) or changed)
    if changed.access != site.access:
        _unfold(store)
        time.sleep(max(0, seen_by_all_at - time.monotonic()))


def _unfold(store: Store) -> None:
    """After a change of who may see what, no page may stay folded into one that its readers cannot see."""
    request_ranking(store)
    folded = store.urls.where(term("status", Status.CANONICAL))
    store.urls.write(store.urls.changing(state, state.due_now()) for state in folded)


def make_due(store: Store, site: Site) -> None:
    states = (state for state in store.urls.of_site(site.id) if state.status is not Status.SKIPPED)
    store.urls.write(store.urls.changing(state, replace(state, due_at=0.0)) for state in states)
    for prefix in site.prefixes:
        store.robots.change(origin(prefix), lambda file: file and replace(file, fetched_at=0))
        store.backoffs.change(host_of(prefix), lambda backoff: backoff if backoff and backoff.asked else None)


def keep_held(store: Store, site: str) -> int:
    """Reject held removals: the pages count as indexed again, until their next visit."""
    held = list(store.urls.where(all_of(term("site", site), term("leaving", True))))
    kept = {
        "status": Status.INDEXED,
        "leaving": False,
        "reason": "",
        "detail": "",
        "alias_of": None,
        "etag": "",
    }
    store.urls.write(store.urls.changing(state, replace(state, **kept)) for state in held)  # type: ignore[arg-type]
    store.site_records.change(site, lambda latest: latest and replace(latest, held=0))
    return len(held)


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
        check_privacy(store, site)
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
