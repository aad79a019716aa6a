"""The sites that one crawl covers, as last read. Threads replace the catalog, and only the event loop the rest."""

import threading
import time
from dataclasses import replace

from config.credentials import ConfiguredSite
from config.site_url import site_url
from config.watching import SettingsWatcher, reloaded
from indexing.access.catalog import CatalogReader
from indexing.jobs.sites.adding import sync_sites
from indexing.records.site import Site, Sites, site_id
from indexing.records.url_state import Due
from indexing.store.store import Store
from indexing.urls import host_of


class Selection:
    def __init__(self, store: Store, due: Due, is_endless: bool) -> None:
        """An endless crawl takes every site, and each URL as it falls due."""
        self._store, self._due, self.is_endless = store, due, is_endless
        self._catalogs, self._watcher, self._lock = CatalogReader(store), SettingsWatcher(), threading.Lock()
        self.started, self.listed_only, self.max_depth = due.started, due.listed_only, due.max_depth
        self.ready: set[str] = set()  # prepared, and not being left alone
        self.began: dict[str, float] = {}  # when each pass that is under way did
        self._watcher.has_changed(store.settings)
        self._read_settings()
        self.catalog = self._catalogs.read()

    @property
    def sites(self) -> Sites:
        return self.catalog.sites

    def chosen(self) -> list[Site]:
        named = self._due.sites
        return [s for s in self.sites.crawled() if self.is_endless or s.id in named or s.discovered_by in named]

    def is_active(self, identifier: str) -> bool:
        """Whether requests may be made for a site at this moment."""
        site = self.sites.get(identifier) if identifier in self.ready else None
        return site is not None and not site.paused

    def due(self) -> Due:
        until = time.time() if self.is_endless else self._due.until
        return replace(self._due, until=until, sites=frozenset(filter(self.is_active, self.ready)))

    def is_forced(self, identifier: str) -> bool:
        return identifier in self._due.forced_sites

    def is_by_hand(self, identifier: str) -> bool:
        return identifier in self._due.sites_by_hand

    def end_by_hand(self, identifier: str) -> None:
        """A site that was named to an endless crawl has had its pass, and is scheduled from now on."""
        due = self._due
        self._due = replace(
            due, sites_by_hand=due.sites_by_hand - {identifier}, forced_sites=due.forced_sites - {identifier}
        )

    def has_depth_limit(self, identifier: str) -> bool:
        site = self.sites.get(identifier)
        return self.max_depth is not None or (site is not None and site.options.depth is not None)

    def is_named(self, host: str) -> bool:
        """Whether the operator named this host and port, which may then be on a private network."""
        return host in self._also_named or self.sites.is_named(host)

    def entries(self, identifier: str) -> list[ConfiguredSite]:
        """Where a site's credentials, CA and proxy come from: its own entry in the file, then those around it."""
        entries = self._entries
        site = self.sites.get(identifier) if entries else None
        around = (site, *self.sites.enclosing(site.url)) if site else ()
        return [entries[key] for key in dict.fromkeys(each.id for each in around) if key in entries]

    def adopt(self, site: Site) -> None:
        """A site that this process has just written."""
        with self._lock:
            self.catalog = replace(self.catalog, sites=self.sites.including(site))

    def reload(self) -> None:
        """Notice what the operator, or another worker, has changed meanwhile."""
        store = self._store
        with self._lock:
            saved = reloaded(store.settings) if self._watcher.has_changed(store.settings) else None
            if saved:
                store.settings = saved
                sync_sites(store)
            store.tables.refresh()
            self.catalog = self._catalogs.read()
            if saved:  # only now, so that no credentials are sent before their site is known to be private
                self._read_settings()

    def _read_settings(self) -> None:
        settings = self._store.settings
        # Those whose requests need more than the engine may know of them.
        special = (entry for entry in settings.site if entry.auth or entry.ca_file or entry.proxy or entry.proxy_env)
        self._entries = {site_id(entry.url): entry for entry in special}
        self._also_named = {host_of(site_url(host)) for host in settings.crawl.allow_private}
