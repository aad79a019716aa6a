"""Getting sites ready to be crawled, at the start and whenever the operator changes one."""

import asyncio

from config.errors import SilklineError
from crawler.frontier.budget import Budget
from crawler.frontier.discovery import Discovery
from crawler.http.credentials import Credentials
from crawler.http.hosts import Hosts
from crawler.run.faults import Faults, failure_of, stops_everything
from crawler.selection import Selection
from indexing.access.catalog import Catalog
from indexing.access.privacy import check_privacy
from indexing.jobs.vetting import vet_links
from indexing.lifecycle.exclusions import apply_rules
from indexing.lifecycle.queue import requeue
from indexing.records.reasons import Reason
from indexing.records.site import Site
from indexing.store.store import Store
from indexing.urls import host_of
from indexing.workers import Workers


class Preparing:
    def __init__(
        self,
        store: Store,
        selection: Selection,
        faults: Faults,
        credentials: Credentials,
        discovery: Discovery,
        budget: Budget,
        hosts: Hosts,
        workers: Workers,
    ) -> None:
        self._store, self._selection, self._faults, self._credentials = store, selection, faults, credentials
        self._discovery, self._budget, self._hosts, self._workers = discovery, budget, hosts, workers
        self._seen: dict[str, tuple[Site, object]] = {}  # each site, and all that its preparation went by
        self._catalog: Catalog | None = None
        self._settings = store.settings

    def changed(self) -> list[Site]:
        """The sites that are new or different since the last call, with their relatives, whose URLs may move."""
        selection, settings = self._selection, self._store.settings
        if selection.catalog is self._catalog and settings is self._settings:
            return []
        self._catalog, self._settings = selection.catalog, settings
        before, self._seen = self._seen, {site.id: (site, self._signature(site)) for site in selection.chosen()}
        gone = [site for key, (site, _) in before.items() if selection.sites.get(key) is None]
        new = [
            site for key, (site, signature) in self._seen.items() if key not in before or before[key][1] != signature
        ]
        selection.ready -= before.keys() - self._seen.keys()
        relatives = (other.id for site in (*gone, *new) for other in selection.sites.relatives(site))
        return [self._seen[key][0] for key in dict.fromkeys((*(s.id for s in new), *relatives)) if key in self._seen]

    def check(self, site: Site) -> bool:
        """Whether a site can be crawled at all. If not, that is its fault and no other's."""
        selection = self._selection
        self._faults.lift(site.id)
        try:
            if selection.catalog.access(site).is_private:
                check_privacy(self._store, site.url)
            self._credentials.check(selection.entries(site.id))
        except SilklineError as error:
            if stops_everything(error):
                raise
            self._faults.fail(site.id, failure_of(error))
            return False
        if self._needs_vetting(site):
            selection.ready.discard(site.id)
        return True

    async def prepare(self, sites: list[Site]) -> None:
        for site in sites:
            if self._needs_vetting(site):
                await vet_links(self._store, self._workers, site)
        await asyncio.to_thread(self._store_seeds, sites)
        for host in {host_of(prefix) for site in sites for prefix in site.prefixes}:
            self._hosts.reset_pace(host)
        self._selection.ready.update(site.id for site in sites if site.id not in self._faults.causes)

    def fill_budgets(self, sites: list[Site]) -> None:
        """Pages that have gone leave room for those that a site's budget kept out."""
        if limited := [site for site in sites if site.options.max_pages]:
            self._store.pages.refresh()
            sizes = self._store.pages.per_site(site.id for site in limited)
            self._budget.recount({site.id: sizes.get(site.id, 0) for site in limited})
            requeue(self._store, Reason.OVER_BUDGET, [site.id for site in limited if self._budget.has_room(site)])

    def apply_rules(self, sites: list[Site]) -> list[Site]:
        """This needs no request, so it is done for a failing site too. Return the sites as they are stored."""
        # As stored now, so that rules which the operator's command has just applied are not applied again.
        latest = self._store.site_records.get_many(site.id for site in sites)
        for site in sites:
            if site.id in latest and latest[site.id].options != site.options:
                self._selection.adopt(latest[site.id])
        apply_rules(self._store, self._selection.sites, latest.values())
        return list(latest.values())

    def _store_seeds(self, sites: list[Site]) -> None:
        latest = self.apply_rules(sites)
        for site in sites:
            self._discovery.forget(site.id)
        self._discovery.seed(latest)
        self.fill_budgets(sites)

    def _needs_vetting(self, site: Site) -> bool:
        return not site.links_vetted and self._selection.sites.signs_in(site)

    def _signature(self, site: Site) -> object:
        is_allowed = self._store.settings.trust_this_machine or not self._selection.catalog.access(site).is_private
        return site.options, site.signs_in, site.source, is_allowed, self._selection.entries(site.id)
