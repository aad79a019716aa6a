"""The sites and the access rules, as of one moment."""

from dataclasses import dataclass, replace

from indexing.access.rules import AccessRules
from indexing.records.access import Access
from indexing.records.site import Site, Sites
from indexing.store.mirror import fingerprints
from indexing.store.store import Store


@dataclass(frozen=True, eq=False)
class Catalog:
    sites: Sites
    rules: AccessRules

    def access(self, site: Site) -> Access:
        return self.rules.of_url(site.prefixes[0])

    def same_readers(self, url: str, other: str) -> bool:
        return self.rules.of_url(url) == self.rules.of_url(other)


def read_catalog(store: Store) -> Catalog:
    # A rule is written before its site, so in this order no site is seen without its rule.
    sites = store.sites()
    return Catalog(sites, AccessRules(store.access_rules.all()))


class CatalogReader:
    """For a process that looks every second. While nothing changes, it gives the very same catalog."""

    def __init__(self, store: Store, without: str = "") -> None:
        self._tables = store.tables
        self._sites, self._rules = store.site_records.mirror(without), store.access_rules.mirror()
        self._catalog = Catalog(Sites(()), AccessRules(()))

    def read(self) -> Catalog:
        latest = fingerprints(self._tables, (self._sites.kind, self._rules.kind))
        if self._sites.update(latest):
            self._catalog = replace(self._catalog, sites=Sites(self._sites.records()))
            latest = fingerprints(self._tables, [self._rules.kind])  # the sites may be newer than the first look
        if self._rules.update(latest):
            self._catalog = replace(self._catalog, rules=AccessRules(self._rules.records()))
        return self._catalog
