"""The start of a crawl: which sites it takes, and what being started by hand lifts."""

import resource
import time
from collections.abc import Collection
from contextlib import suppress

from indexing.records.site import Site
from indexing.records.url_state import Due
from indexing.store.store import Store
from indexing.urls import host_of

OPEN_FILES = 16_384


def due_for(store: Store, named: Collection[Site], force: bool, listed_only: bool, max_depth: int | None) -> Due:
    """Whoever names a site after mending it should not wait for its next turn, nor for its host's back-off."""
    sites = store.sites()
    # Sites with the same folder, or one inside another's, own URLs that the named site links to.
    ids = {site.id for site in named}
    ids |= {o.id for s in named for o in sites.relatives(s) if o.url.startswith(s.prefixes)}
    ids |= {site.id for site in sites if site.discovered_by in ids}
    hosts = {host_of(prefix) for site in sites if site.id in ids for prefix in site.prefixes}
    store.tables.refresh()
    outages = [backoff.host for backoff in store.backoffs.all() if backoff.host in hosts and not backoff.asked]
    store.backoffs.change_many(outages, lambda _, backoff: backoff if backoff and backoff.asked else None)
    store.pages.refresh()
    forced = ids if force else ids - store.pages.per_site(ids).keys()
    now = time.time()
    return Due(now, now, frozenset(ids), frozenset(forced), frozenset(ids), listed_only, max_depth)


def allow_many_connections() -> None:
    """Each host keeps a connection open for a while, and the usual limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
