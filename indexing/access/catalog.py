"""The sites and the access rules, as of one moment."""

from dataclasses import dataclass

from indexing.access.rules import AccessRules
from indexing.records.access import Access
from indexing.records.site import Site, Sites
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
