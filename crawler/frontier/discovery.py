"""Putting the URLs that visits turn up into the frontier."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from pydantic import ValidationError

from config.sites import CrawlOptions
from crawler.frontier.admission import Admission, combined
from crawler.frontier.traps import Novelty
from crawler.http.answers import is_never_text
from crawler.http.hosts import Hosts
from crawler.selection import Selection
from indexing.jobs.sites.adding import add_discovered, follow_redirect
from indexing.lifecycle.outcomes import Extracted, Listed, Verdict, Visit
from indexing.lifecycle.queue import enqueue
from indexing.lifecycle.revisit import DAY
from indexing.records.site import Site
from indexing.records.url_state import FoundBy, Status, UrlState
from indexing.store.store import Store
from indexing.urls import folder_of, host_of, normalize, origin

FEEDS_WITHIN_DEPTH = 1  # deeper down, they are mostly the comment feeds of single posts
URGENT_SITEMAPS = 20  # the rest of a large index wait their turn among the pages
MAX_LISTING_DEPTH = 6
_REMEMBERED = 100_000


class Discovery:
    def __init__(
        self, store: Store, selection: Selection, admission: Admission, hosts: Hosts, novelty: Novelty
    ) -> None:
        self._store, self._selection, self._admission = store, selection, admission
        self._hosts, self._novelty = hosts, novelty
        self._known: dict[str, set[str]] = defaultdict(set)  # by site: one more link from it to these changes nothing

    def seed(self, sites: Iterable[Site]) -> None:
        self._enqueue(lead for site in sites for lead in _seeds(site))

    def forget(self, site: str) -> None:
        """Its pass is over, or its rules have changed."""
        self._known.pop(site, None)

    def follow(self, visits: Iterable[Visit]) -> None:
        if sum(map(len, list(self._known.values()))) > _REMEMBERED:
            self._known.clear()
        self._enqueue(lead for visit in visits for lead in self._leads(visit))

    def _leads(self, visit: Visit) -> Iterator[UrlState]:
        selection, state, outcome = self._selection, visit.state, visit.outcome
        if (site := selection.sites.get(state.site)) is None:
            return
        onward = UrlState("", site.id, found_on=state.url, depth=state.depth + 1)
        if isinstance(outcome, Verdict) and outcome.target:
            yield from self._redirected(state, site, outcome.target)
        elif isinstance(outcome, Verdict) and state.is_listing and not site.options.follow_links:
            if state.found_by is FoundBy.OPERATOR:  # what was named is a site, not a sitemap
                yield replace(onward, url=f"{origin(state.url)}/robots.txt", is_listing=True, depth=0)
        elif isinstance(outcome, Listed):
            yield from self._listed(state, site, outcome, onward)
        if not site.options.follow_links or selection.listed_only:
            return
        if isinstance(outcome, Extracted):
            page = outcome.extraction
            if self._novelty.is_repetitive(state, page.gist):
                onward = replace(onward, repeat_streak=state.repeat_streak + 1)
            if page.canonical and page.canonical != state.url:
                yield from self._page(page.canonical, replace(onward, found_by=FoundBy.CANONICAL), site)
            for feed in page.feeds if state.depth <= FEEDS_WITHIN_DEPTH else ():
                yield replace(onward, url=feed, is_listing=True, depth=1)
        # Counting links to queued URLs costs many writes, and pays only where the order matters.
        weighing = self._admission.order_matters(site) or self._hosts.pace(host_of(site.url)).delay > 0
        onward, known = replace(onward, inlinks=1), self._known[site.id]
        for url in [url for url in visit.follow if url not in known or url in visit.actions]:
            lead = replace(onward, action=visit.actions[url]) if url in visit.actions else onward
            leads = list(self._page(url, lead, site))
            if not (leads and weighing) and not onward.repeat_streak and not site.options.discover_hosts:
                known.add(url)
            yield from leads

    def _page(self, url: str, lead: UrlState, site: Site) -> Iterator[UrlState]:
        sites = self._selection.sites
        owner = sites.owner(url)
        if owner is None and url.startswith("http:") and (owner := sites.owner(f"https{url[4:]}")):
            url = f"https{url[4:]}"  # an old link, from before the site moved to https
        if owner is None and site.options.discover_hosts and not sites.on_host(host_of(url)):
            owner = self._discover(url, site, lead.found_on)
        if owner is None or (owner.id != site.id and not owner.options.follow_links):
            return
        depth = lead.depth if owner.id == site.id else max(1, _path_depth(url, owner))
        yield replace(lead, url=url, site=owner.id, depth=depth)

    def _discover(self, url: str, site: Site, found_on: str) -> Site | None:
        so_far = sum(other.discovered_by == site.id for other in self._selection.sites)
        if is_never_text(url) or so_far >= site.options.discover_hosts:
            return None
        try:
            options = CrawlOptions(url=f"{origin(url)}/", max_pages=site.options.discover_pages)
        except ValidationError:
            return None
        found = add_discovered(self._store, options, site, found_on)
        self._selection.adopt(found)
        return found

    def _redirected(self, state: UrlState, site: Site, target: str) -> Iterator[UrlState]:
        if not state.is_listing and site.following(state.url, target) != site:
            site = follow_redirect(self._store, site, state.url, target)
            self._selection.adopt(site)
            self.forget(site.id)
            yield from _seeds(site)
        lead = replace(
            UrlState(target, site.id, state.is_listing, FoundBy.REDIRECT, state.url, state.depth, state.inlinks),
            listed=state.listed,
            listed_priority=state.listed_priority,
            redirected_from=(*state.redirected_from, state.url),
            repeat_streak=state.repeat_streak,
        )
        if state.is_listing:
            yield replace(lead, found_by=state.found_by)
        else:
            yield from (found for found in self._page(target, lead, site) if found.url == target)

    def _listed(self, state: UrlState, site: Site, listed: Listed, onward: UrlState) -> Iterator[UrlState]:
        onward = replace(onward, found_by=FoundBy.GUESS if listed.guessed else FoundBy.LISTING)
        for position, entry in enumerate(listed.entries):
            if (url := normalize(entry.url)) is None:
                continue
            modified = entry.modified.timestamp() if entry.modified else None
            # A date in the future would hide every true one after it.
            believable = modified is not None and modified < time.time() + DAY
            dated = replace(onward, url=url, listed_modified=modified if believable else None)
            if not entry.is_listing:
                lead = replace(dated, listed=True, listed_priority=entry.priority)
                yield from self._page(url, replace(lead, depth=max(1, _path_depth(url, site))), site)
            elif state.depth < MAX_LISTING_DEPTH:
                urgent = position < URGENT_SITEMAPS and state.depth <= 1 and not state.listed
                depth = 1 if urgent else max(state.depth + 1, 2)
                yield replace(dated, is_listing=True, depth=depth, listed=not state.is_robots)

    def _enqueue(self, leads: Iterable[UrlState]) -> None:
        merged: dict[str, UrlState] = {}
        for lead in leads:
            key = lead.id
            merged[key] = combined(merged[key], lead) if key in merged else lead
        enqueue(self._store, merged, self._admit)

    def _admit(self, known: UrlState | None, lead: UrlState) -> UrlState | None:
        state = self._admission.admit(known, lead)
        is_done = state is None or (state == known and state.status is not Status.QUEUED and not state.repeat_streak)
        if is_done and not self._selection.has_depth_limit(lead.site):
            self._known[lead.site].add(lead.url)
        return state


def _seeds(site: Site) -> Iterator[UrlState]:
    seed = UrlState(site.url, site.id, found_by=FoundBy.OPERATOR)
    if site.options.follow_links:
        yield seed
    yield from (replace(seed, url=url, is_listing=True) for url in site.options.sitemaps)
    # robots.txt is the listing that lists a site's sitemaps.
    if site.options.follow_links or not site.options.sitemaps:
        yield from (replace(seed, url=f"{origin(p)}/robots.txt", is_listing=True) for p in site.prefixes)


def _path_depth(url: str, site: Site) -> int:
    """For a page that no chain of links has reached, its folders stand in for clicks."""
    return url.partition("?")[0].rstrip("/").count("/") - folder_of(site.prefixes[0]).count("/") + 1
