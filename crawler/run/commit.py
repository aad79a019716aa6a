"""Storing a batch of visits. Pages and new URLs go first, so a URL is done only once nothing can be lost."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from crawler.run.report import Result
from indexing.lifecycle.outcomes import Extracted, Failure, Listed, NotModified, Verdict, Visit
from indexing.lifecycle.pages import find_duplicates, save_pages
from indexing.lifecycle.revisit import after_failure, after_visit
from indexing.records.page import Capture, PageFacts
from indexing.records.site import Sites, Source
from indexing.records.url_state import FOLDING_REASONS, Status, UrlState
from indexing.urls import digest, path_of

if TYPE_CHECKING:
    from crawler.run.context import Crawl


def commit(crawl: "Crawl", visits: list[Visit]) -> None:
    store = crawl.store
    # Read again: others may have written since the frontier was read, or removed the site.
    before = store.urls.by_id(visit.state.id for visit in visits)
    visits = [visit for visit in visits if visit.state.id in before]
    unmodified = (before[visit.state.id] for visit in visits if isinstance(visit.outcome, NotModified))
    intact = store.pages.present(state.url for state in unmodified if state.status is Status.INDEXED)
    stored = store.pages.facts(v.state.url for v in visits if not v.state.is_listing and v.state.url not in intact)
    read = {visit.state.url: visit.outcome for visit in visits if isinstance(visit.outcome, Extracted)}
    canonicals = {url: target for url, page in read.items() if (target := _canonical(crawl.sites, page))}
    leaving = {v.state.url for v in visits if isinstance(v.outcome, Verdict) and not v.state.is_listing}
    ends = store.urls.resolved(canonicals.values())
    folded = {
        url: end.url
        for url, target in canonicals.items()
        # Where the two name each other and are both in hand, the end of the pass decides.
        if (end := ends.get(target)) and end.status is Status.INDEXED and end.url not in canonicals
        if end.url not in leaving
    }
    captures = [Capture(r.extraction.page, r.extraction.links, r.copy) for u, r in read.items() if u not in folded]
    duplicates = find_duplicates(store, captures, canonicals, leaving)
    written = save_pages(store, [c for c in captures if c.page.url not in duplicates.keeper_of], stored)
    for old, new in duplicates.displaced:
        crawl.budget.count(old, new, visited=False)
        crawl.report.refiled(new)
        before[new.id] = new
    before |= _follow(crawl, visits)

    now, changes = time.time(), []
    for visit in visits:
        url, old = visit.state.url, before[visit.state.id]
        page = None if old.is_listing else stored.get(url)
        if page and (holder := crawl.sites.get(page.site)) and holder.source is Source.IMPORT:
            page = None  # an imported document does not go when its URL refuses the crawler
        has_page = page is not None or url in intact
        new = _visited(old, visit, page, now)
        if new.status is Status.INDEXED and isinstance(visit.outcome, NotModified) and not has_page:
            new = new.due_now()
        if isinstance(visit.outcome, Extracted):
            new = replace(new, canonical=canonicals.get(url))
            if url in folded:
                new = new.folded_into(folded[url])
            elif url in duplicates.keeper_of:
                new = new.folded_into(duplicates.keeper_of[url], Status.DUPLICATE)
        new = replace(new, leaving=has_page and new.status not in (Status.INDEXED, Status.QUEUED))
        changes.append((old, new))
        crawl.budget.count(old, new, visited=True)
        crawl.report.record(new, _result(new, url in written))
        visit.state = new
    store.urls.write(store.urls.changing(old, new) for old, new in changes)


def _follow(crawl: "Crawl", visits: list[Visit]) -> dict[str, UrlState]:
    """Under a depth limit, a shorter way to a page in hand brings its links nearer too.

    Return the states that were read again for that.
    """
    latest: dict[str, UrlState] = {}
    while visits:
        crawl.discovery.follow(visits)
        if not crawl.has_depth_limit:
            break
        bodies = [visit for visit in visits if not isinstance(visit.outcome, NotModified)]
        latest |= crawl.store.urls.by_id(visit.state.id for visit in bodies)
        visits = [v for v in bodies if latest.get(v.state.id, v.state).depth < v.state.depth]
        for visit in visits:
            visit.state = replace(visit.state, depth=latest[visit.state.id].depth)
    return latest


def _canonical(sites: Sites, read: Extracted) -> str | None:
    """A theme that names the home page as every page's canonical would otherwise empty the site."""
    target, page = read.extraction.canonical, read.extraction.page
    if target is None or target == page.url:
        return None
    mine, theirs = sites.get(page.site), sites.owner(target)
    if mine and theirs and mine.access != theirs.access:  # its readers might not see the other page
        return None
    same_path = path_of(target).partition("?")[0] == path_of(page.url).partition("?")[0]
    return target if same_path or page.is_home or not read.extraction.canonical_is_home else None


def _visited(state: UrlState, visit: Visit, stored: PageFacts | None, now: float) -> UrlState:
    outcome = visit.outcome
    if not isinstance(outcome, Failure):
        state = replace(state, http_status=visit.http_status)
    if isinstance(outcome, Failure):
        return after_failure(state, outcome.reason, now)
    if isinstance(outcome, NotModified):
        return after_visit(state, False, now)
    status, content_hash, changed = Status.LISTING, state.content_hash, False
    if isinstance(outcome, Verdict):
        state = after_visit(state, outcome.status is not state.status, now)
        return replace(
            state,
            status=outcome.status,
            reason=outcome.reason,
            detail=outcome.detail,
            alias_of=outcome.target,
            due_at=None if outcome.status is Status.SKIPPED else state.due_at,
            etag=visit.etag,
            last_modified=visit.last_modified,
            content_hash=state.content_hash or "none",
        )
    if isinstance(outcome, Extracted):
        page = outcome.extraction.page
        status, content_hash = Status.INDEXED, page.content_hash
        changed = content_hash != state.content_hash and (stored is None or stored.text_hash != page.text_hash)
    elif isinstance(outcome, Listed):
        content_hash = digest(*(f"{entry.url} {entry.modified}" for entry in outcome.entries))
        changed = content_hash != state.content_hash
    return replace(
        after_visit(state, changed, now),
        status=status,
        reason="",
        detail="",
        alias_of=None,
        redirected_from=(),  # or a later redirect back the other way would look like a loop
        content_hash=content_hash,
        etag=visit.etag,
        last_modified=visit.last_modified,
    )


def _result(state: UrlState, written: bool) -> Result:
    if state.failures or state.status is Status.GONE:
        return Result.FAILED
    if state.status in FOLDING_REASONS:
        return Result.DUPLICATE
    if state.status in (Status.INDEXED, Status.LISTING):
        return Result.INDEXED if written else Result.UNCHANGED
    return Result.SKIPPED
