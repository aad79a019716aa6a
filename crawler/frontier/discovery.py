"""Putting the URLs that visits turn up into the frontier."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import ValidationError

from config.sites import SiteOptions
from crawler.frontier.budget import OVER_BUDGET
from crawler.frontier.priority import priority
from crawler.frontier.traps import TRAP, malformation
from crawler.http.answers import UNSUPPORTED, is_never_text
from crawler.http.sign_in import signs_out
from indexing.lifecycle.exclusions import EXCLUDED, breach
from indexing.lifecycle.outcomes import Extracted, Listed, Verdict, Visit
from indexing.lifecycle.revisit import DAY
from indexing.records.site import Site, Sites, Source
from indexing.records.url_state import FOLDING_REASONS, FoundBy, Status, UrlState
from indexing.urls import folder_of, host_of, normalize, origin

if TYPE_CHECKING:
    from crawler.run.context import Crawl

FEEDS_WITHIN_DEPTH = 1  # deeper down, they are mostly the comment feeds of single posts
URGENT_SITEMAPS = 20  # the rest of a large index wait their turn among the pages
MAX_LISTING_DEPTH = 6
_REMEMBERED = 100_000


class Discovery:
    def __init__(self, crawl: "Crawl") -> None:
        self._crawl = crawl
        self._settled: set[str] = set()  # one more link to these changes nothing

    def seed(self, sites: Iterable[Site]) -> None:
        self._store(lead for site in sites for lead in _seeds(site))

    def fill_budgets(self, sites: Iterable[Site]) -> None:
        """Pages that have gone leave room for those that a site's budget kept out."""
        urls = self._crawl.store.urls
        if roomy := [site.id for site in sites if site.options.max_pages and self._crawl.budget.has_room(site)]:
            urls.write(urls.changing(state, _queued(state)) for state in urls.skipped_for(OVER_BUDGET, roomy))

    def follow(self, visits: Iterable[Visit]) -> None:
        if len(self._settled) > _REMEMBERED:
            self._settled.clear()
        self._store(lead for visit in visits for lead in self._leads(visit))

    def _leads(self, visit: Visit) -> Iterator[UrlState]:
        crawl, state, outcome = self._crawl, visit.state, visit.outcome
        if (site := crawl.sites.get(state.site)) is None:
            return
        onward = UrlState("", site.id, found_on=state.url, depth=state.depth + 1)
        if isinstance(outcome, Verdict) and outcome.target:
            yield from self._redirected(state, site, outcome.target)
        elif isinstance(outcome, Verdict) and state.is_listing and not site.options.follow_links:
            if state.found_by is FoundBy.OPERATOR:  # what was named is a site, not a sitemap
                yield replace(onward, url=f"{origin(state.url)}/robots.txt", is_listing=True, depth=0)
        elif isinstance(outcome, Listed):
            yield from self._listed(state, site, outcome, onward)
        if not site.options.follow_links or crawl.due.listed_only:
            return
        if isinstance(outcome, Extracted):
            page = outcome.extraction
            if crawl.novelty.is_repetitive(state.url, page.gist):
                onward = replace(onward, repeat_streak=state.repeat_streak + 1)
            if page.canonical and page.canonical != state.url:
                yield from self._page(page.canonical, replace(onward, found_by=FoundBy.CANONICAL), site)
            for feed in page.feeds if state.depth <= FEEDS_WITHIN_DEPTH else ():
                yield replace(onward, url=feed, is_listing=True, depth=1)
        # Counting links to queued URLs costs many writes, and pays only where the order matters.
        weighing = crawl.order_matters(site)
        onward = replace(onward, inlinks=1)
        for url in [url for url in visit.follow if url not in self._settled]:
            leads = list(self._page(url, onward, site))
            if not (leads and weighing) and not onward.repeat_streak and not site.options.discover_hosts:
                self._settled.add(url)
            yield from leads

    def _page(self, url: str, lead: UrlState, site: Site) -> Iterator[UrlState]:
        sites = self._crawl.sites
        owner = sites.owner(url)
        if owner is None and url.startswith("http:") and (owner := sites.owner(f"https{url[4:]}")):
            url = f"https{url[4:]}"  # an old link, from before the site moved to https
        if owner is None and site.options.discover_hosts and not sites.on_host(host_of(url)):
            owner = self._discover(url, site)
        if owner is None or (owner.id != site.id and not owner.options.follow_links):
            return
        depth = lead.depth if owner.id == site.id else max(1, _path_depth(url, owner))
        yield replace(lead, url=url, site=owner.id, depth=depth)

    def _discover(self, url: str, site: Site) -> Site | None:
        crawl = self._crawl
        if is_never_text(url) or sum(s.discovered_by == site.id for s in crawl.sites) >= site.options.discover_hosts:
            return None
        try:
            options = SiteOptions(url=f"{origin(url)}/", max_pages=site.options.discover_pages)
        except ValidationError:
            return None
        found = Site(options, Source.DISCOVERED, discovered_by=site.id)
        crawl.save_site(found.id, lambda known: known or found)
        self._store(_seeds(found))
        return found

    def _redirected(self, state: UrlState, site: Site, target: str) -> Iterator[UrlState]:
        if not state.is_listing and site.following(state.url, target) != site:
            site = self._crawl.save_site(site.id, lambda s: s and self._moved(s, state.url, target)) or site
            self._settled.clear()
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

    def _moved(self, site: Site, url: str, target: str) -> Site:
        """A site's own new prefix is no change of rules, which would have every page fetched again."""
        moved = site.following(url, target)
        rules = Sites([moved]).rules(moved)
        return replace(moved, applied_rules=rules) if site.applied_rules == Sites([site]).rules(site) else moved

    def _listed(self, state: UrlState, site: Site, listed: Listed, onward: UrlState) -> Iterator[UrlState]:
        onward = replace(onward, found_by=FoundBy.GUESS if listed.guessed else FoundBy.LISTING)
        for position, entry in enumerate(listed.entries):
            if (url := normalize(entry.url)) is None:
                continue
            modified = entry.modified.timestamp() if entry.modified else None
            # A date in the future would hide every true one after it.
            believable = modified is not None and modified < self._crawl.due.started + DAY
            dated = replace(onward, url=url, listed_modified=modified if believable else None)
            if not entry.is_listing:
                lead = replace(dated, listed=True, listed_priority=entry.priority)
                yield from self._page(url, replace(lead, depth=max(1, _path_depth(url, site))), site)
            elif state.depth < MAX_LISTING_DEPTH:
                urgent = position < URGENT_SITEMAPS and state.depth <= 1 and not state.listed
                depth = 1 if urgent else max(state.depth + 1, 2)
                yield replace(dated, is_listing=True, depth=depth, listed=not state.is_robots)

    def _store(self, leads: Iterable[UrlState]) -> None:
        crawl, urls = self._crawl, self._crawl.store.urls
        merged: dict[str, UrlState] = {}
        for lead in leads:
            key = lead.id
            merged[key] = _combined(merged[key], lead) if key in merged else lead
        while merged:
            known = urls.by_id(merged)
            writes = []
            for key, lead in merged.items():
                before = known.get(key)
                after = self._admitted(self._hinted(before, lead) if before else lead)
                if before is None:
                    writes.append(urls.adding(after))
                elif after != before:
                    writes.append(urls.changing(before, after))
                elif before.status is not Status.QUEUED and not before.repeat_streak and not crawl.has_depth_limit:
                    self._settled.add(before.url)
            merged = {write.id: merged[write.id] for write in urls.write(writes)}

    def _hinted(self, known: UrlState, lead: UrlState) -> UrlState:
        state = _combined(known, lead)
        if known.status is not Status.QUEUED:
            state = replace(state, inlinks=known.inlinks)
        if 0 < known.visited_at < self._crawl.due.started and known.status is not Status.SKIPPED:
            newer = (lead.listed_modified or 0) > (known.listed_modified or known.visited_at)
            returned = lead.listed and not known.listed and known.status is Status.GONE
            moved_here = lead.found_by is FoundBy.REDIRECT and known.status in (Status.GONE, Status.REDIRECT)
            if newer or returned or moved_here:
                state = replace(state, due_at=0.0)
        if known.status in FOLDING_REASONS and known.alias_of in lead.redirected_from:
            state = state.due_now()  # the page that it gave way to now redirects to it
        site = self._crawl.sites.get(known.site)
        if lead.depth < known.depth and site and site.options.depth is not None and not known.is_listing:
            state = state.due_now()  # the pages that it links to are nearer too
        return state

    def _admitted(self, state: UrlState) -> UrlState:
        """Queue a URL, or record the rule that keeps it out, for `silkline why`."""
        state = replace(state, priority=priority(state))
        site = self._crawl.sites.get(state.site)
        reconsidered = state.reason == EXCLUDED or (state.reason == TRAP and (state.listed or not state.repeat_streak))
        if site is None or not (state.status is Status.QUEUED or reconsidered):
            return state
        verdict = objection(site, state)
        if verdict is None:
            return _queued(state) if reconsidered else state
        if state.reason != verdict.reason:
            self._crawl.report.skipped_unseen(state.url, verdict)
        return replace(state, status=Status.SKIPPED, reason=verdict.reason, detail=verdict.detail, due_at=None)


def objection(site: Site, state: UrlState) -> Verdict | None:
    if rule := breach(site, state):
        return Verdict(Status.SKIPPED, EXCLUDED, rule)
    if state.is_listing or state.depth == 0:
        return None
    if site.signs_in and signs_out(state.url):
        return Verdict(Status.SKIPPED, "it would sign the crawler out")
    if is_never_text(state.url):
        return replace(UNSUPPORTED, status=Status.SKIPPED)
    fault = "" if state.listed else malformation(state.url)
    return Verdict(Status.SKIPPED, TRAP, fault) if fault else None


def _queued(state: UrlState) -> UrlState:
    return replace(state.due_now(), status=Status.QUEUED, reason="", detail="")


def _seeds(site: Site) -> Iterator[UrlState]:
    seed = UrlState(site.url, site.id, found_by=FoundBy.OPERATOR)
    if site.options.follow_links:
        yield seed
    yield from (replace(seed, url=url, is_listing=True) for url in site.options.sitemaps)
    # robots.txt is the listing that lists a site's sitemaps.
    if site.options.follow_links or not site.options.sitemaps:
        yield from (replace(seed, url=f"{origin(p)}/robots.txt", is_listing=True) for p in site.prefixes)


def _combined(known: UrlState, lead: UrlState) -> UrlState:
    listing = lead if lead.listed and lead.found_by is not FoundBy.REDIRECT else known
    return replace(
        known,
        depth=min(known.depth, lead.depth),
        inlinks=known.inlinks + lead.inlinks,
        repeat_streak=min(known.repeat_streak, lead.repeat_streak),
        listed=known.listed or lead.listed,
        listed_priority=known.listed_priority if listing.listed_priority is None else listing.listed_priority,
        listed_modified=max(filter(None, (known.listed_modified, lead.listed_modified)), default=None),
    )


def _path_depth(url: str, site: Site) -> int:
    """For a page that no chain of links has reached, its folders stand in for clicks."""
    return url.partition("?")[0].rstrip("/").count("/") - folder_of(site.prefixes[0]).count("/") + 1
