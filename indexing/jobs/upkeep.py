"""A worker's hourly housekeeping."""

from indexing.access.accounts import forget_expired
from indexing.jobs.sites.editing import sweep
from indexing.store.store import Store

DAY = 86400.0


def tidy(store: Store, now: float) -> None:
    """Forget what has expired, and what removed sites left. Doing it twice does no harm, so it needs no lease."""
    store.usage.forget_before(now - store.settings.web.log_days * DAY)
    forget_expired(store, now)
    store.progress.change_many([p.worker for p in store.progress.all() if p.at < now - 60], lambda *_: None)
    sweep(store)
