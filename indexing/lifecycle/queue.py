"""Putting URLs into the frontier, and bringing their visits forward."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from indexing.lifecycle import transitions
from indexing.records.reasons import Reason
from indexing.records.site import Site
from indexing.records.url_state import FOLDED, FoundBy, Status, UrlState
from indexing.store.index import terms
from indexing.store.store import Store

# From a URL's stored state, if it has one, and a lead to it: the state that it should have, if any.
Admit = Callable[[UrlState | None, UrlState], UrlState | None]


def enqueue(store: Store, leads: Mapping[str, UrlState], admit: Admit) -> None:
    """`leads` are by id. One that loses a race to another process is admitted again, on top of the winner's."""
    urls = store.urls
    while leads:
        known, writes = urls.by_id(leads), []
        for key, lead in leads.items():
            before = known.get(key)
            after = admit(before, lead)
            if after and after != before:
                writes.append(urls.changing(before, after) if before else urls.adding(after))
        leads = {write.id: leads[write.id] for write in urls.write(writes)}


def request_visits(store: Store, named: Mapping[str, Site]) -> None:
    """URLs that the operator has named, each with the site that it lies in."""

    def admit(known: UrlState | None, lead: UrlState) -> UrlState:
        state = replace(known or lead, depth=min((known or lead).depth, lead.depth))
        return transitions.queued(state) if state.status is Status.SKIPPED else replace(state, due_at=0.0)

    leads = (UrlState(url, site.id, found_by=FoundBy.OPERATOR, depth=1) for url, site in named.items())
    enqueue(store, {lead.id: lead for lead in leads}, admit)


def note_actions(store: Store, signs: Mapping[str, str]) -> None:
    """Record what the links to known URLs showed of being commands."""
    states = store.urls.by_url(signs).values()
    store.urls.write(store.urls.changing(state, replace(state, action=signs[state.url])) for state in states)


def fetch_again(store: Store, states: Iterable[UrlState]) -> None:
    store.urls.write(store.urls.changing(state, transitions.due_now(state)) for state in states)


def make_due(store: Store, site: Site) -> None:
    states = (state for state in store.urls.of_site(site.id) if state.status is not Status.SKIPPED)
    store.urls.write(store.urls.changing(state, replace(state, due_at=0.0)) for state in states)


def requeue(store: Store, reason: Reason, sites: Iterable[str]) -> None:
    """Queue the URLs that were skipped for a reason that no longer holds."""
    skipped = store.urls.skipped_for(reason, sites)
    store.urls.write(store.urls.changing(state, transitions.queued(state)) for state in skipped)


def unfold(store: Store, are_alike: Callable[[str, str], bool]) -> None:
    """Fetch again each URL that was folded into one that is no longer for the same readers."""
    folded = store.urls.where(terms("status", FOLDED))
    fetch_again(store, (state for state in folded if not are_alike(state.url, state.alias_of or state.url)))
