"""Changing, recrawling and removing a known site."""

import time
from dataclasses import replace

from config.errors import SilklineError
from config.sites import SiteOptions
from indexing.access.catalog import Catalog, read_catalog
from indexing.access.declaring import Declaration, declare, retire
from indexing.access.privacy import check_privacy
from indexing.jobs.sites.adding import access_changed, check_not_in_file, said
from indexing.lifecycle.exclusions import apply_rules
from indexing.lifecycle.pages import purge_site
from indexing.lifecycle.queue import make_due
from indexing.records.access import INHERITED
from indexing.records.site import Site, Sites, Source, site_id
from indexing.store.index import term
from indexing.store.store import SNAPSHOT_SECONDS, Store
from indexing.urls import digest, host_of, origin


class StaleEdit(SilklineError):
    pass


def named_site(sites: Sites, url: str) -> Site:
    site = sites.get(site_id(url)) or sites.get(site_id(f"{url}/"))
    site = site or next((site for site in sites if url in site.prefixes), None)
    if site is None:
        raise SilklineError(f"{url} is not one of the sites; `silkline site list` shows them")
    return site


def options_of(catalog: Catalog, site: Site) -> SiteOptions:
    """Its options, with what its own rule says."""
    rule = catalog.rules.get(site.scope)
    access = rule.access if rule else INHERITED
    public = None if access.groups else access.public
    return SiteOptions.model_construct(**dict(site.options), groups=access.groups, public=public)


def version_of(options: SiteOptions) -> str:
    return digest(options.model_dump_json())[:16]


def check_edit(present: SiteOptions, options: SiteOptions, version: str | None) -> None:
    """`version` is that of the options that were edited."""
    if version not in (None, version_of(present)):
        raise StaleEdit("Nothing was saved: this site has been changed since the form was opened.")
    if said(options) == INHERITED and said(present).is_private:
        raise SilklineError("This site is private. Name its groups, or choose who may see it.")


def set_options(store: Store, site: Site, options: SiteOptions, version: str | None) -> None:
    """When this returns, every web process goes by the new."""
    with store.leases().holding(f"edit {site.id}"):
        catalog = read_catalog(store)
        site = named_site(catalog.sites, site.url)
        present, access = options_of(catalog, site), said(options)
        check_edit(present, options, version)
        if access != said(present):
            check_not_in_file(catalog.sites, site)
        if access.is_private and access != said(present):
            check_privacy(store, site.url)
        is_new_access = declare(store, [Declaration(site, access)])
        seen_by_all_at = time.monotonic() + SNAPSHOT_SECONDS
        store.site_records.change(site.id, lambda latest: latest and replace(latest, options=options.for_crawl()))
    sites = store.sites()
    apply_rules(store, sites, [sites.get(site.id) or site])
    if is_new_access:
        access_changed(store)
        time.sleep(max(0, seen_by_all_at - time.monotonic()))


def recrawl(store: Store, site: Site) -> None:
    make_due(store, site)
    store.faults.delete(site.id)
    for prefix in site.prefixes:
        store.robots.change(origin(prefix), lambda file: file and replace(file, fetched_at=0))
        store.backoffs.change(host_of(prefix), lambda backoff: backoff if backoff and backoff.asked else None)


def remove_site(store: Store, site: Site) -> int:
    """Remove a site, the sites that it discovered, and their pages. Return the number of pages."""
    if site.source is Source.FILE:
        raise SilklineError(f"{site.url} is in the configuration file: take it out of there first")
    found = [s for s in store.sites() if s.discovered_by == site.id and s.source is Source.DISCOVERED]
    removed = sum(remove_site(store, other) for other in found)
    store.pages.refresh()
    removed += store.pages.count(term("site", site.id))
    # The record goes first, so that a running crawl stops; `sweep` finishes what a kill leaves.
    store.site_records.delete(site.id)
    catalog = read_catalog(store)
    if all(other.scope != site.scope for other in catalog.sites):
        retire(store, catalog.rules, [site.scope])
    store.faults.delete(site.id)
    purge_site(store, site.id)
    return removed


def sweep(store: Store) -> None:
    """Delete the records of sites that are no more."""
    store.urls.refresh()
    named = {*store.urls.tally("site"), *store.pages.per_site()}
    for identifier in named - {site.id for site in store.sites()}:
        if store.site_records.get(identifier) is None:
            purge_site(store, identifier)
