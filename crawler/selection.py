"""The sites that one crawl covers, as last read. The event loop and the writer's thread both replace them."""

import time
from dataclasses import replace

from config.credentials import ConfiguredSite
from config.site_url import site_url
from indexing.access.catalog import Catalog, read_catalog
from indexing.records.site import Site, Sites, Source, site_id
from indexing.records.url_state import Due
from indexing.store.store import Store
from indexing.urls import host_of

RELOAD_SECONDS = 5.0


class Selection:
    def __init__(self, store: Store, due: Due) -> None:
        self._store, self.due = store, due
        # Those whose requests need more than the engine may know of them.
        self._entries = {
            site_id(entry.url): entry
            for entry in store.settings.site
            if entry.auth or entry.ca_file or entry.proxy or entry.proxy_env
        }
        self._also_named = {host_of(site_url(host)) for host in store.settings.crawl.allow_private}
        self._use(read_catalog(store))

    @property
    def sites(self) -> Sites:
        return self.catalog.sites

    def chosen(self) -> list[Site]:
        return [site for key in self.due.sites if (site := self.sites.get(key))]

    def is_named(self, host: str) -> bool:
        """Whether the operator named this host and port, which may then be on a private network."""
        sources = (site.source for site in self.sites.on_host(host))
        return host in self._also_named or any(source in (Source.FILE, Source.OPERATOR) for source in sources)

    def entries(self, identifier: str) -> list[ConfiguredSite]:
        """Where a site's credentials, CA and proxy come from: its own entry in the file, then those around it."""
        site = self.sites.get(identifier) if self._entries else None
        around = (site, *self.sites.enclosing(site.url)) if site else ()
        return [self._entries[key] for key in dict.fromkeys(each.id for each in around) if key in self._entries]

    def adopt(self, site: Site) -> None:
        self._use(replace(self.catalog, sites=Sites((*self.sites, site))))

    def reload(self) -> None:
        """Notice what the operator, or another worker, has changed meanwhile."""
        known, latest = self.catalog, read_catalog(self._store)
        if self.catalog is known:
            self._use(latest)

    def reload_if_old(self) -> None:
        if time.monotonic() - self._loaded_at > RELOAD_SECONDS:
            self.reload()

    def _use(self, catalog: Catalog) -> None:
        sites, chosen = catalog.sites, set(self.due.sites)
        chosen |= {site.id for site in sites if site.discovered_by in chosen}
        self.due = replace(self.due, sites=tuple(site.id for site in sites.crawled() if site.id in chosen))
        self.catalog, self._loaded_at = catalog, time.monotonic()
        self.has_depth_limit = self.due.max_depth is not None or any(s.options.depth is not None for s in sites)
