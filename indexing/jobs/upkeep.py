"""What the scheduler asks between passes."""

from indexing.access.accounts import forget_expired
from indexing.jobs.sites.adding import sync_sites
from indexing.lifecycle.changes import ranking_requested
from indexing.records.url_state import Due
from indexing.store.store import Store

DAY = 86400.0


def work_is_due(store: Store, now: float) -> bool:
    sync_sites(store)
    sites = store.sites()
    if any(site.applied_rules != sites.rules_digest(site) for site in sites.crawled()):
        return True
    store.tables.refresh()
    leased = any(lease.is_live(now) for lease in store.lease_records.all())
    if ranking_requested(store) and not leased:  # whoever holds a lease will rank when it is done
        return True
    backing_off = {backoff.host for backoff in store.backoffs.all() if backoff.until > now}
    due = Due(now, now, frozenset(site.id for site in sites.crawled()))
    return bool({lane.host for lane in store.urls.due_lanes(due)} - backing_off)


def tidy(store: Store, now: float) -> None:
    """Forget what has expired. Doing it twice does no harm, so it needs no lease."""
    store.usage.forget_before(now - store.settings.web.log_days * DAY)
    forget_expired(store, now)
    store.progress.change_many([p.worker for p in store.progress.all() if p.at < now - 60], lambda *_: None)
