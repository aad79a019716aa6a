"""Settling a site after its visits: fold canonicals, remove what has really gone, and let duplicates take over."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from indexing.access.catalog import Catalog
from indexing.lifecycle import transitions
from indexing.lifecycle.evidence import Losses, Ruling, is_detour
from indexing.lifecycle.pages import remove_pages
from indexing.lifecycle.queue import fetch_again
from indexing.records.page import PageFacts
from indexing.records.url_state import FOLDED, Status, UrlState
from indexing.store.index import all_of, term
from indexing.store.store import Store
from indexing.urls import digest


@dataclass
class Settled:
    lost: list[UrlState] = field(default_factory=list)  # removed, and not just moved
    held: Counter[str] = field(default_factory=Counter)  # by site
    folded: list[UrlState] = field(default_factory=list)
    requeued: set[str] = field(default_factory=set)  # the sites that have more to fetch, and then to settle


@dataclass(frozen=True)
class Span:
    """The visits that speak for a site's present state."""

    since: float
    lost: int = 0  # pages that were removed earlier in it
    goes_on: bool = False  # its URLs are still being visited


def settle(store: Store, catalog: Catalog, spans: Mapping[str, Span], confirmed: bool = False) -> Settled:
    settling = _Settling(store, catalog, spans, confirmed)
    states = list(store.urls.unsettled(spans))
    if settling.fold_canonicals([state for state in states if state.status is Status.INDEXED and state.canonical]):
        states = list(store.urls.unsettled(spans))
    now = time.time()
    settling.remove([state for state in states if state.leaving and not _may_be_in_hand(state, spans[state.site], now)])
    settling.requeue_orphans([state for state in states if state.status in FOLDED])
    held = settling.result.held
    store.site_records.change_many(spans, lambda key, site: site and replace(site, held=held[key]))
    return settling.result


def held_version(store: Store, site: str) -> str:
    """A name for the very removals that are held now, so that a decision on others is not applied to them."""
    return digest(*sorted(state.url for state in store.urls.where(all_of(term("site", site), term("leaving", True)))))


def keep_held(store: Store, site: str) -> int:
    held = list(store.urls.where(all_of(term("site", site), term("leaving", True))))
    store.urls.write(store.urls.changing(state, transitions.kept(state)) for state in held)
    store.site_records.change(site, lambda latest: latest and replace(latest, held=0))
    return len(held)


class _Settling:
    def __init__(self, store: Store, catalog: Catalog, spans: Mapping[str, Span], confirmed: bool) -> None:
        self._store, self._catalog, self._spans, self._confirmed = store, catalog, spans, confirmed
        self.result = Settled()

    def fold_canonicals(self, naming: list[UrlState]) -> bool:
        """A canonical counts only once its target is indexed, so a wrong one loses no page."""
        urls = self._store.urls
        ends = urls.resolved(state.canonical or "" for state in naming)
        folded: dict[str, UrlState] = {}
        for state in naming:
            end = ends.get(state.canonical or "")
            if end is None or end.status is not Status.INDEXED or end.url == state.url or end.url in folded:
                continue
            if self._catalog.same_readers(state.url, end.url):
                folded[state.url] = transitions.folded(state, Status.CANONICAL, end.url)
        urls.write(urls.changing(state, folded[state.url]) for state in naming if state.url in folded)
        self.result.folded = list(folded.values())
        return bool(folded)

    def remove(self, leaving: list[UrlState]) -> None:
        if not leaving:
            return
        store = self._store
        resolved = store.urls.resolved(state.alias_of for state in leaving if state.alias_of)
        ends = {state.url: resolved[state.alias_of] for state in leaving if state.alias_of in resolved}
        # A page that has moved stays until its new URL has been fetched.
        leaving = [state for state in leaving if state.url not in ends or ends[state.url].status is not Status.QUEUED]
        losses = self._losses(leaving, ends)
        staying = set() if self._confirmed else self._doubted(losses, ends)
        going = [state for state in leaving if state.url not in staying]
        remove_pages(store, [state.url for state in going])
        store.urls.write(store.urls.changing(state, transitions.removed(state)) for state in going)
        self.result.lost = [state for state in losses if state.url not in staying]

    def requeue_orphans(self, folded: list[UrlState]) -> None:
        """Visit again each duplicate whose keeper has gone or changed."""
        ends = self._store.urls.resolved(state.alias_of or "" for state in folded)
        pages = self._store.pages.facts({*(end.url for end in ends.values()), *(s.alias_of or "" for s in folded)})
        orphans = []
        for state in folded:
            end = ends.get(state.alias_of or "")
            keepers = [pages[url] for url in (state.alias_of, end and end.url) if url in pages]
            if state.status is Status.DUPLICATE:
                keepers = [page for page in keepers if page.content_hash == state.content_hash]
            if not keepers and not state.failures:
                orphans.append(state)
        self._requeue(orphans)

    def _losses(self, leaving: list[UrlState], ends: Mapping[str, UrlState]) -> list[UrlState]:
        heirs = {url: end.url for url, end in ends.items() if end.status is Status.INDEXED}
        pages = self._store.pages.facts({*heirs.values(), *(state.url for state in leaving)})
        inheritances = Counter(heirs.values())
        present = (state for state in leaving if state.url in pages and not pages[state.url].row)
        return [state for state in present if not _lives_on(state, heirs.get(state.url), pages, inheritances)]

    def _doubted(self, losses: list[UrlState], ends: Mapping[str, UrlState]) -> set[str]:
        """The URLs whose pages stay for now. What our own rules keep out needs no evidence."""
        by_site: dict[str, list[UrlState]] = defaultdict(list)
        for state in losses:
            if state.status is not Status.SKIPPED:
                by_site[state.site].append(state)
        if not by_site:
            return set()
        self._store.pages.refresh()
        sizes = self._store.pages.per_site(by_site)
        staying = set()
        for site, states in by_site.items():
            ruling = self._ruling(site, states, sizes.get(site, 0), ends)
            held = [s for s in states if ruling is Ruling.HOLD or is_detour(s, ends.get(s.url))]
            self.result.held[site] = len(held)
            staying |= {state.url for state in (states if ruling is Ruling.CHECK else held)}
        return staying

    def _ruling(self, identifier: str, states: list[UrlState], size: int, ends: Mapping[str, UrlState]) -> Ruling:
        site = self._catalog.sites.get(identifier)
        span = self._spans[identifier]
        losses = Losses(states, size, span.lost, site is not None and self._catalog.sites.signs_in(site))
        # A page that the lost ones now lead to may be the site's error page.
        heirs = {ends[state.url].url for state in states if state.url in ends}
        # As many witnesses as losses, so that each round of checks doubles what is known of a site that is gone.
        wanted = min(len(states), 100)
        witnesses = losses.witnesses(self._store.urls.healthy(identifier, wanted + 2, but=heirs))[:wanted]
        ruling = losses.ruling(witnesses, span.since)
        if ruling is Ruling.CHECK:
            self._requeue(witnesses)
        return ruling

    def _requeue(self, states: list[UrlState]) -> None:
        fetch_again(self._store, states)
        self.result.requeued.update(state.site for state in states)


def _may_be_in_hand(state: UrlState, span: Span, now: float) -> bool:
    """If so it may be coming back at this very moment."""
    is_due = state.due_at is not None and state.due_at <= now
    return span.goes_on and (is_due or state.visited_at < span.since)


def _lives_on(state: UrlState, heir: str | None, pages: Mapping[str, PageFacts], shared: Counter[str]) -> bool:
    """Whether the page has only moved. Many pages that now lead to one other page have not."""
    if heir is None or heir not in pages:
        return False
    if pages[heir].text_hash == pages[state.url].text_hash or state.status is Status.CANONICAL:
        return True
    return state.status is Status.REDIRECT and shared[heir] == 1
