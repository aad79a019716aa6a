"""Recording a batch of visits. Pages and new URLs go first, so a URL is done only once nothing can be lost."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from indexing.access.catalog import Catalog
from indexing.lifecycle import transitions
from indexing.lifecycle.duplicates import Duplicates, find_duplicates
from indexing.lifecycle.exclusions import objection_to
from indexing.lifecycle.outcomes import Extracted, NotModified, Verdict, Visit
from indexing.lifecycle.pages import Saved, save_pages
from indexing.records.page import Capture, PageFacts
from indexing.records.reasons import Reason
from indexing.records.url_state import Status, UrlState
from indexing.store.store import Store
from indexing.urls import path_of

# Queues what the visits lead to, and returns any of their own states that it changed, by id.
Follow = Callable[[list[Visit]], Mapping[str, UrlState]]


@dataclass(frozen=True, slots=True)
class Change:
    before: UrlState
    after: UrlState
    visited: bool = True  # or else it gave way to a page that was
    written: bool = False


def record_visits(store: Store, catalog: Catalog, visits: list[Visit], follow: Follow, now: float) -> list[Change]:
    batch = _Batch(store, catalog, visits)
    batch.read_what_is_stored()
    batch.overrule_outcomes()
    batch.fold_canonicals()
    batch.fold_duplicates()
    batch.store_pages()
    batch.queue_links(follow)
    return batch.mark_done(now)


class _Batch:
    def __init__(self, store: Store, catalog: Catalog, visits: list[Visit]) -> None:
        self._store, self._catalog, self._visits = store, catalog, visits
        self._states: dict[str, UrlState] = {}  # by id
        self._stored: dict[str, PageFacts] = {}
        self._intact: set[str] = set()  # unmodified, and in the index
        self._canonicals: dict[str, str] = {}  # as the pages name them
        self._folded: dict[str, str] = {}  # those of them that hold, followed to their ends
        self._duplicates = Duplicates()
        self._saved = Saved()

    def read_what_is_stored(self) -> None:
        """Others may have written since the visits began. A URL that has left its site is not recorded."""
        states = self._states = self._store.urls.by_id(visit.state.id for visit in self._visits)
        self._visits = [v for v in self._visits if v.state.id in states and states[v.state.id].site == v.state.site]
        unmodified = (states[visit.state.id] for visit in self._visits if isinstance(visit.outcome, NotModified))
        self._intact = self._store.pages.present(state.url for state in unmodified if state.status is Status.INDEXED)
        others = (visit.state for visit in self._visits if visit.state.url not in self._intact)
        self._stored = self._store.pages.facts(state.url for state in others if not state.is_listing)

    def overrule_outcomes(self) -> None:
        """What was fetched does not count against a newer rule, a row that holds the URL, or a better page."""
        for visit in self._visits:
            outcome, stored = visit.outcome, self._stored.get(visit.state.url)
            if objection := objection_to(self._catalog.sites, self._states[visit.state.id]):
                visit.outcome, visit.follow = objection, ()
            elif isinstance(outcome, Extracted) and stored and stored.row:
                visit.outcome = Verdict(Status.REFUSED, Reason.IMPORTED_ROW)
            elif isinstance(outcome, Extracted) and stored and outcome.failure:
                visit.outcome = outcome.failure

    def fold_canonicals(self) -> None:
        named = ((url, self._canonical(outcome)) for url, outcome in self._extracted().items())
        self._canonicals = {url: target for url, target in named if target}
        ends = self._store.urls.resolved(self._canonicals.values())
        # Where two pages name each other and are both in hand, settling decides.
        unsure = {*self._canonicals, *self._leaving()}
        for url, target in self._canonicals.items():
            end = ends.get(target)
            holds = end is not None and end.status is Status.INDEXED and end.url not in unsure
            if end and holds and self._catalog.same_readers(url, end.url):
                self._folded[url] = end.url

    def fold_duplicates(self) -> None:
        pages = [outcome.extraction.page for url, outcome in self._extracted().items() if url not in self._folded]
        self._duplicates = find_duplicates(self._store, self._catalog, pages, self._canonicals, self._leaving())
        self._states |= {after.id: after for _, after in self._duplicates.displaced}

    def store_pages(self) -> None:
        captures = [
            Capture(outcome.extraction.page, outcome.extraction.links, outcome.copy)
            for url, outcome in self._extracted().items()
            if url not in self._folded and url not in self._duplicates.keeper_of
        ]
        self._saved = save_pages(self._store, captures, self._stored)

    def queue_links(self, follow: Follow) -> None:
        self._states |= follow(self._visits)

    def mark_done(self, now: float) -> list[Change]:
        changes = []
        for visit in self._visits:
            if isinstance(visit.outcome, Extracted):
                visit.outcome = self._saved.refused.get(visit.state.url, visit.outcome)
            before = self._states[visit.state.id]
            visit.state = self._next_state(before, visit, now)
            changes.append(Change(before, visit.state, written=before.url in self._saved.written))
        self._store.urls.write(self._store.urls.changing(change.before, change.after) for change in changes)
        return [*(Change(old, new, visited=False) for old, new in self._duplicates.displaced), *changes]

    def _next_state(self, before: UrlState, visit: Visit, now: float) -> UrlState:
        url = before.url
        stored = None if before.is_listing else self._stored.get(url)
        state = transitions.visited(before, visit, stored.text_hash if stored else "", now)
        if isinstance(visit.outcome, Extracted):
            state = replace(state, canonical=self._canonicals.get(url))
            if url in self._folded:
                state = transitions.folded(state, Status.CANONICAL, self._folded[url])
            elif url in self._duplicates.keeper_of:
                state = transitions.folded(state, Status.DUPLICATE, self._duplicates.keeper_of[url])
        has_page = bool(stored and not stored.row) or url in self._intact or url in self._saved.written
        return transitions.with_page(state, has_page and not before.is_listing)

    def _extracted(self) -> dict[str, Extracted]:
        return {visit.state.url: visit.outcome for visit in self._visits if isinstance(visit.outcome, Extracted)}

    def _leaving(self) -> set[str]:
        return {v.state.url for v in self._visits if isinstance(v.outcome, Verdict) and not v.state.is_listing}

    def _canonical(self, outcome: Extracted) -> str | None:
        """A theme that names the home page as every page's canonical would otherwise empty the site."""
        target, page = outcome.extraction.canonical, outcome.extraction.page
        if target is None or target == page.url:
            return None
        same_path = path_of(target).partition("?")[0] == path_of(page.url).partition("?")[0]
        return target if same_path or page.is_home or not outcome.extraction.canonical_is_home else None
