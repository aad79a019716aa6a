"""Whether a URL is to be fetched: asked when it is found, and again when its turn comes."""

import time
from collections.abc import Callable
from dataclasses import replace

from crawler.frontier.budget import Budget, Room
from crawler.frontier.priority import priority
from crawler.frontier.traps import Novelty, malformation
from crawler.http.answers import is_never_text
from crawler.selection import Selection
from indexing.content.html.actions import has_token
from indexing.lifecycle import transitions
from indexing.lifecycle.exclusions import objection_to
from indexing.lifecycle.outcomes import Verdict
from indexing.records.reasons import Reason
from indexing.records.site import Site
from indexing.records.url_state import FOLDED, FoundBy, Status, UrlState


class Admission:
    def __init__(
        self, selection: Selection, budget: Budget, novelty: Novelty, on_skip: Callable[[UrlState], None]
    ) -> None:
        self._selection, self._budget, self._novelty, self._on_skip = selection, budget, novelty, on_skip

    def admit(self, known: UrlState | None, lead: UrlState) -> UrlState | None:
        """Queue a URL, or record the rule that keeps it out, for `silkline why`."""
        state = self._hinted(known, lead) if known else lead
        state = replace(state, priority=priority(state))
        if state.status is not Status.QUEUED and not _may_have_lapsed(state):
            return state
        admitted = transitions.admitted(state, self._objection(state))
        if known is None and admitted.reason is Reason.ACTION and has_token(state.url):
            # The token is a secret, and the next session has another.
            self._on_skip(replace(admitted, url=state.url.partition("?")[0]))
            return None
        if admitted.status is Status.SKIPPED and admitted.reason != state.reason:
            self._on_skip(admitted)
        return admitted

    def reason_to_skip(self, state: UrlState) -> Verdict | None:
        """The rules may have changed, and traps come to light, since the URL was queued."""
        site = self._selection.sites.get(state.site)
        if site and state.depth and state.url.partition("?")[0] == self._login_url(site):
            return Verdict(Status.SKIPPED, Reason.SIGN_IN_PAGE)
        if site and state.status is not Status.INDEXED:
            if self._budget.room(state, site) is Room.SITE_FULL:
                return Verdict(Status.SKIPPED, Reason.OVER_BUDGET, f"max_pages = {site.options.max_pages}")
            if exhaustion := self._novelty.exhaustion(state):
                return Verdict(Status.SKIPPED, Reason.TRAP, exhaustion)
        return self._objection(state)

    def order_matters(self, site: Site) -> bool:
        limited = self._budget.is_limited or self._selection.max_depth is not None
        return limited or site.options.max_pages is not None or site.options.depth is not None

    def _objection(self, state: UrlState) -> Verdict | None:
        if objection := objection_to(self._selection.sites, state):
            return objection
        if state.is_listing or state.depth == 0:
            return None
        if is_never_text(state.url):
            return Verdict(Status.SKIPPED, Reason.NO_TEXT)
        fault = "" if state.listed else malformation(state.url)
        return Verdict(Status.SKIPPED, Reason.TRAP, fault) if fault else None

    def _login_url(self, site: Site) -> str | None:
        return next((entry.auth.login_url for entry in self._selection.entries(site.id) if entry.auth), None)

    def _hinted(self, known: UrlState, lead: UrlState) -> UrlState:
        """What one more way to a known URL says of it."""
        state = combined(known, lead)
        if known.status is not Status.QUEUED:
            state = replace(state, inlinks=known.inlinks)
        if known.status is Status.INDEXED:  # one link's word is not enough to remove a page
            state = replace(state, action=known.action)
        if known.visited_at and known.status is not Status.SKIPPED and self._has_changed(known, lead):
            state = replace(state, due_at=0.0)
        if known.status in FOLDED and known.alias_of in lead.redirected_from:
            state = transitions.due_now(state)  # the page that it gave way to now redirects to it
        if self._selection.has_depth_limit(known.site) and lead.depth < known.depth and not known.is_listing:
            state = transitions.due_now(state)  # the pages that it links to are nearer too
        return state

    def _has_changed(self, known: UrlState, lead: UrlState) -> bool:
        modified = lead.listed_modified or 0
        if known.visited_at >= self._pass_began(known.site):  # a pass can take days
            return max(known.visited_at, known.listed_modified or 0) < modified <= time.time()
        newer = modified > (known.listed_modified or known.visited_at)
        returned = lead.listed and not known.listed and known.status is Status.GONE
        moved_here = lead.found_by is FoundBy.REDIRECT and known.status in (Status.GONE, Status.REDIRECT)
        return newer or returned or moved_here

    def _pass_began(self, site: str) -> float:
        selection = self._selection
        return selection.began.get(site, time.time()) if selection.is_endless else selection.started


def combined(known: UrlState, lead: UrlState) -> UrlState:
    listing = lead if lead.listed and lead.found_by is not FoundBy.REDIRECT else known
    return replace(
        known,
        depth=min(known.depth, lead.depth),
        inlinks=known.inlinks + lead.inlinks,
        repeat_streak=min(known.repeat_streak, lead.repeat_streak),
        action=known.action or lead.action,
        listed=known.listed or lead.listed,
        listed_priority=known.listed_priority if listing.listed_priority is None else listing.listed_priority,
        listed_modified=max(filter(None, (known.listed_modified, lead.listed_modified)), default=None),
    )


def _may_have_lapsed(state: UrlState) -> bool:
    """Whether another way to a skipped URL could answer the objection to it."""
    if state.reason is Reason.TRAP:
        return state.listed or not state.repeat_streak
    return state.reason is Reason.EXCLUDED or (state.reason is Reason.ACTION and state.listed)
