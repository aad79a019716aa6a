"""Storing sites, from the configuration file, from the operator and from links. Each one's rule goes first."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from config.credentials import ConfiguredSite
from config.errors import SilklineError
from config.sites import CrawlOptions, SiteOptions
from indexing.access.catalog import Catalog, read_catalog
from indexing.access.declaring import Declaration, declare, withdraw
from indexing.access.privacy import check_privacy
from indexing.jobs.sites.placing import home_of, may_be_folder, placed
from indexing.lifecycle.changes import request_ranking
from indexing.lifecycle.exclusions import apply_rules
from indexing.lifecycle.queue import request_visits, unfold
from indexing.records.access import INHERITED, SIGNED_IN, Access
from indexing.records.site import Site, Sites, Source, site_id
from indexing.store.index import all_of, term
from indexing.store.store import SNAPSHOT_SECONDS, Store


@dataclass(frozen=True)
class Added:
    sites: list[Site]  # those that were named, and those that the URLs below lie in
    urls: dict[str, Site]  # named, and inside a known site


def said(options: SiteOptions) -> Access:
    return Access.of(options.public, options.groups)


def sync_sites(store: Store) -> None:
    """Write the configuration file's sites and rules to the engine. Call it only with settings that were just read."""
    written = {site_id(entry.url): entry for entry in store.settings.site}
    before = read_catalog(store)
    _release(store, before, [site for site in before.sites if site.source is Source.FILE and site.id not in written])

    def apply(site: Site) -> Site:
        return _configured(site, written[site.id])

    stored = _store(store, before, written, apply, {key: said(entry) for key, entry in written.items()})
    if paused := [site for site in stored if site.paused]:  # a crawl does this for the others
        apply_rules(store, Sites((*before.sites, *stored)), paused)


def add_sites(store: Store, wanted: Iterable[SiteOptions]) -> Added:
    """Remember sites. Naming a known one again changes only the options that are given.

    A URL that comes with no options and lies inside a known site is a URL of that site.
    """
    before = read_catalog(store)
    given: dict[str, list[SiteOptions]] = {}
    for options in wanted:
        given.setdefault(site_id(options.url), []).append(options)
    inner = _inside_sites(store, before.sites, given)
    in_file = [site for key in given if (site := before.sites.get(key)) and site.source is Source.FILE]
    for site in in_file:
        if given[site.id][-1].model_fields_set - {"url", "sitemaps", "follow_links"}:
            raise SilklineError(f"{site.url} is in the configuration file, which alone sets its rules")
    for key in (*map(site_id, inner), *(site.id for site in in_file)):
        del given[key]
    statements = _statements(store, before, {key: each[-1] for key, each in given.items()})

    def apply(site: Site) -> Site:
        return replace(site, options=_merged(site.options, given[site.id]), source=Source.OPERATOR)

    stored = _store(store, before, {key: each[0] for key, each in given.items()}, apply, statements)
    sites = Sites((*before.sites, *stored))
    urls = {url: site for url in inner if (site := sites.owner(url))}
    apply_rules(store, sites, stored)
    request_visits(store, urls)
    if statements:
        time.sleep(SNAPSHOT_SECONDS)  # so that every web process goes by them when this returns
    return Added(list({site.id: site for site in (*stored, *in_file, *urls.values())}.values()), urls)


def add_discovered(store: Store, options: CrawlOptions, by: Site, found_on: str) -> Site:
    """A host that a link led to has the readers of the page that holds the link."""
    site = Site(options, Source.DISCOVERED, discovered_by=by.id)
    declare(store, [Declaration(site, found_on=found_on)])
    return store.site_records.change(site.id, lambda known: known or site) or site


def follow_redirect(store: Store, site: Site, url: str, target: str) -> Site:
    """Let a site learn its prefixes from a redirect. Where that narrows it to a folder, its rule moves there."""

    scope = site.following(url, target).scope
    if scope != site.scope:
        _copy_rule(store, site, site.following(url, target))
    moved = (
        store.site_records.change_many([site.id], lambda _, s: s and s.following(url, target), scope != site.scope)[
            site.id
        ]
        or site
    )
    is_vacated = scope != site.scope and all(other.scope != site.scope for other in store.sites())
    if is_vacated and _fits_within(store, site, scope):
        withdraw(store, site)
    return moved


def check_not_in_file(sites: Sites, site: Site) -> None:
    """Twins, such as a.org and www.a.org, share one rule, and the file's word on it stands."""
    for other in sites.enclosing(site.url):
        if other.source is Source.FILE and other.scope == site.scope:
            raise SilklineError(f"Who may see {site.scope} is set by {other.url} in the configuration file")


def access_changed(store: Store) -> None:
    """Link text, clusters and folded URLs were all made for the earlier readers."""
    request_ranking(store)
    unfold(store, read_catalog(store).same_readers)


def _store(
    store: Store,
    before: Catalog,
    named: Mapping[str, SiteOptions],
    apply: Callable[[Site], Site],
    statements: Mapping[str, Access],
) -> list[Site]:
    unknown = (Site(options.for_crawl()) for key, options in named.items() if before.sites.get(key) is None)
    new, yielding = placed(before.sites, unknown, {key for key, access in statements.items() if access.public})
    for narrowed in yielding:
        site = before.sites.get(narrowed.id) or narrowed
        _copy_rule(store, site, narrowed)
        if _gives_way(store, site):
            withdraw(store, site)
    store.site_records.change_many((site.id for site in yielding), lambda _, site: site and site.narrowed())
    latest = Sites((*before.sites, *new, *yielding))
    sites = {site.id: apply(site) for site in latest if site.id in named}
    for site in sites.values():
        if site.source is not Source.FILE and site.id in statements:
            check_not_in_file(latest, site)
    if declare(store, (Declaration(site, statements.get(key)) for key, site in sites.items())):
        access_changed(store)
    stored = store.site_records.change_many(sites, lambda key, site: apply(site) if site else sites[key])
    return list(filter(None, stored.values()))


def _release(store: Store, before: Catalog, dropped: list[Site]) -> None:
    """Sites that have left the file stay. Their restrictions stay too, but a `public = true` goes with its line."""
    granted = (site for site in dropped if (rule := before.rules.get(site.scope)) and rule.access.public)
    if declare(store, (Declaration(site, INHERITED) for site in granted)):
        access_changed(store)
    store.site_records.change_many(
        (s.id for s in dropped), lambda _, site: site and replace(site, source=Source.OPERATOR)
    )


def _statements(store: Store, before: Catalog, given: Mapping[str, SiteOptions]) -> dict[str, Access]:
    """What the operator says of each site's readers. Calling a site private leaves it the groups that it has."""
    statements = {}
    for key, options in given.items():
        site, access = before.sites.get(key), said(options)
        if access.is_private:
            check_privacy(store, options.url)
        if access != INHERITED and not (access == SIGNED_IN and site and before.access(site).groups):
            statements[key] = access
    return statements


def _fits_within(store: Store, site: Site, scope: str) -> bool:
    """Whether all of a site's pages lie under a narrower prefix than its own."""
    store.pages.refresh()
    return not store.pages.count(all_of(term("site", site.id), but=[term("scopes", scope)]))


def _copy_rule(store: Store, site: Site, narrowed: Site) -> None:
    rules = store.access_rules.get_many((site.scope, narrowed.scope))
    if narrowed.scope not in rules:
        declare(store, [Declaration(narrowed, rules[site.scope].access if site.scope in rules else INHERITED)])


def _configured(site: Site, entry: ConfiguredSite) -> Site:
    return replace(site, options=entry.for_crawl(), source=Source.FILE, signs_in=site.signs_in or bool(entry.auth))


def _inside_sites(store: Store, known: Sites, given: Mapping[str, list[SiteOptions]]) -> list[str]:
    """The URLs that come with no options, and lie inside a site that is known or is named beside them."""
    new = [Site(each[0].for_crawl()) for key, each in given.items() if known.get(key) is None]
    folders = Sites(site for site in new if site.url.endswith("/"))
    inner = []
    for site in new:
        is_bare = all(options == SiteOptions(url=options.url) for options in given[site.id])
        beside = (other for other in folders.enclosing(site.url) if other is not site)
        home = home_of(known, site.url)
        if home and home.scope == site.scope and site.url.endswith("/") and _gives_way(store, home):
            continue
        if is_bare and (home or home_of(Sites(beside), site.url)):
            inner.append(site.url)
    return inner


def _gives_way(store: Store, site: Site) -> bool:
    """a.org/hr has a.org/ only for want of a slash, unless its crawl has really gone there."""
    narrowed = site.narrowed()
    return may_be_folder(site) and narrowed.scope != site.scope and _fits_within(store, site, narrowed.scope)


def _merged(options: CrawlOptions, given: list[SiteOptions]) -> CrawlOptions:
    for each in given:
        changes = {name: getattr(each, name) for name in each.model_fields_set & CrawlOptions.model_fields.keys()}
        changes["sitemaps"] = tuple(dict.fromkeys((*options.sitemaps, *each.sitemaps)))
        options = options.model_copy(update=changes)
    return options
