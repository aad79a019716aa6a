"""The end of a pass: fold canonicals, let duplicates take over, and remove what has really gone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from indexing.jobs.ranking.job import request_ranking
from indexing.records.page import PageFacts
from indexing.records.url_state import Status, UrlState
from indexing.store.store import Store

HOLD_ABOVE_PAGES = 10
HOLD_ABOVE_SHARE = 0.2
TEMPORARY_REDIRECTS = (302, 303, 307)


@dataclass
class Settled:
    removed: Counter[str] = field(default_factory=Counter)  # by reason
    held: dict[str, int] = field(default_factory=dict)  # by site
    folded: list[UrlState] = field(default_factory=list)
    requeued: int = 0


def settle(store: Store, sites: Iterable[str], confirmed: bool = False) -> Settled:
    sites, settled = list(sites), Settled()
    _fold_canonicals(store, list(store.urls.unsettled(sites)), settled)
    states = list(store.urls.unsettled(sites))
    _remove(store, [state for state in states if state.leaving], confirmed, settled)
    store.site_records.change_many(sites, lambda key, site: site and replace(site, held=settled.held.get(key, 0)))
    _wake_orphans(store, [s for s in states if s.status in (Status.DUPLICATE, Status.CANONICAL)], settled)
    return settled


def _fold_canonicals(store: Store, states: list[UrlState], settled: Settled) -> None:
    """A canonical counts only once its target is indexed, so a wrong one loses no page."""
    naming = [state for state in states if state.status is Status.INDEXED and state.canonical]
    ends = store.urls.resolved(state.canonical or "" for state in naming)
    folded: dict[str, UrlState] = {}
    for state in naming:
        end = ends.get(state.canonical or "")
        if end and end.status is Status.INDEXED and end.url != state.url and end.url not in folded:
            folded[state.url] = state.folded_into(end.url)
    store.urls.write(store.urls.changing(state, folded[state.url]) for state in naming if state.url in folded)
    settled.folded = list(folded.values())


def _remove(store: Store, leaving: list[UrlState], confirmed: bool, settled: Settled) -> None:
    if not leaving:
        return
    ends = store.urls.resolved(state.alias_of for state in leaving if state.alias_of)
    heirs = {s.url: end.url for s in leaving if (end := ends.get(s.alias_of or "")) and end.status is Status.INDEXED}
    pages = store.pages.facts({*heirs.values(), *(state.url for state in leaving)})
    # A page that has moved stays until its new URL has been fetched.
    leaving = [s for s in leaving if _end_status(s, ends) is not Status.QUEUED]
    inheritances = Counter(heirs.values())
    losses = [s for s in leaving if s.url in pages and not _lives_on(s, heirs.get(s.url), pages, inheritances)]
    store.pages.refresh()
    sizes = store.pages.per_site()
    counts = Counter(state.site for state in losses)
    emptied = {s for s, n in counts.items() if n > HOLD_ABOVE_PAGES and n > HOLD_ABOVE_SHARE * sizes.get(s, 0)}
    held = [] if confirmed else [s for s in losses if s.site in emptied or _is_detour(s, ends)]
    settled.held = Counter(state.site for state in held)
    kept = {state.url for state in held}
    going = [state for state in leaving if state.url not in kept]
    if going:
        request_ranking(store)
        store.remove_pages([state.url for state in going])
        store.urls.write(store.urls.changing(state, replace(state, leaving=False)) for state in going)
    settled.removed.update(state.reason for state in losses if state.url not in kept)


def _end_status(state: UrlState, ends: Mapping[str, UrlState]) -> Status | None:
    end = ends.get(state.alias_of or "")
    return end.status if end else None


def _is_detour(state: UrlState, ends: Mapping[str, UrlState]) -> bool:
    """A temporary redirect to a sign-in or a maintenance page is no evidence that the page has gone."""
    is_temporary = state.status is Status.REDIRECT and state.http_status in TEMPORARY_REDIRECTS
    return is_temporary and _end_status(state, ends) is not Status.GONE


def _lives_on(state: UrlState, heir: str | None, pages: Mapping[str, PageFacts], shared: Counter[str]) -> bool:
    """Whether the page has only moved. Many pages that now lead to one other page have not."""
    if heir is None or heir not in pages:
        return False
    if pages[heir].text_hash == pages[state.url].text_hash or state.status is Status.CANONICAL:
        return True
    return state.status is Status.REDIRECT and shared[heir] == 1


def _wake_orphans(store: Store, folded: list[UrlState], settled: Settled) -> None:
    """Visit again each duplicate whose keeper has gone or changed."""
    ends = store.urls.resolved(state.alias_of or "" for state in folded)
    pages = store.pages.facts({*(end.url for end in ends.values()), *(s.alias_of or "" for s in folded)})
    orphans = []
    for state in folded:
        end = ends.get(state.alias_of or "")
        keepers = [pages[url] for url in (state.alias_of, end and end.url) if url in pages]
        if state.status is Status.DUPLICATE:
            keepers = [page for page in keepers if page.content_hash == state.content_hash]
        if not keepers and not state.failures:
            orphans.append(state)
    store.urls.write(store.urls.changing(state, state.due_now()) for state in orphans)
    settled.requeued = len(orphans)
