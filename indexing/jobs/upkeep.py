"""What the scheduler asks between passes."""

from indexing.jobs.rank import ranking_requested
from indexing.jobs.sites import sync_sites
from indexing.records.url_state import Due
from indexing.records.visit import KEPT_SECONDS
from indexing.store.store import Store


def work_is_due(store: Store, now: float) -> bool:
    sites = sync_sites(store)
    if any(site.applied_rules != sites.rules(site) for site in sites):
        return True
    leased = {lease.name for lease in store.lease_records.all() if lease.is_live(now)}
    if ranking_requested(store) and not leased:  # whoever holds a lease will rank when it is done
        return True
    resting = {rest.host for rest in store.rests.all() if rest.until > now}
    return bool(store.urls.due_hosts(Due(now, tuple(site.id for site in sites))).keys() - resting)


def tidy(store: Store, now: float) -> None:
    store.visits.forget_before(now - KEPT_SECONDS)
