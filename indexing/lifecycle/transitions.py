"""Every way in which a URL's status can change, as functions of their arguments."""

from dataclasses import replace

from indexing.lifecycle.outcomes import Extracted, Listed, NotModified, Verdict, Visit
from indexing.lifecycle.revisit import after_failure, after_visit
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import Status, UrlState
from indexing.urls import digest

_FOLDING_REASONS = {Status.DUPLICATE: Reason.DUPLICATE, Status.CANONICAL: Reason.CANONICAL}


def due_now(state: UrlState) -> UrlState:
    """Due for its whole body, not a 304."""
    return replace(state, due_at=0.0, etag="", last_modified="")


def queued(state: UrlState) -> UrlState:
    """A URL that our rules had kept out gets a fresh hearing."""
    return replace(due_now(state), status=Status.QUEUED, reason=Reason.NONE, detail="")


def skipped(state: UrlState, reason: Reason, detail: str) -> UrlState:
    """Kept out by our own rules, with no visit. Whoever calls this removes its page, if it has one."""
    state = replace(state, status=Status.SKIPPED, reason=reason, detail=detail, due_at=None)
    return replace(state, leaving=False, alias_of=None, failure=None, failures=0)


def admitted(state: UrlState, objection: Verdict | None) -> UrlState:
    """A URL that is queued or skipped, as our rules now have it."""
    if objection:
        return skipped(state, objection.reason, objection.detail)
    return queued(state) if state.status is Status.SKIPPED else state


def folded(state: UrlState, status: Status, keeper: str) -> UrlState:
    """Another URL is shown in its place."""
    return replace(state, status=status, reason=_FOLDING_REASONS[status], alias_of=keeper, leaving=True)


def removed(state: UrlState) -> UrlState:
    return replace(state, leaving=False)


def kept(state: UrlState) -> UrlState:
    """The operator has rejected its removal, so it counts as a page until its next visit."""
    state = replace(state, status=Status.INDEXED, reason=Reason.NONE, detail="", alias_of=None, leaving=False)
    return replace(state, etag="", last_modified="")


def with_page(state: UrlState, has_page: bool) -> UrlState:
    """Square a status with the index: a page that it rules out must leave, and one that is missing be fetched."""
    if state.status is Status.INDEXED and not has_page and not state.failure:
        state = due_now(state)
    return replace(state, leaving=has_page and state.status not in (Status.INDEXED, Status.QUEUED))


def visited(state: UrlState, visit: Visit, stored_text_hash: str, now: float) -> UrlState:
    outcome = visit.outcome
    if isinstance(outcome, Failure):
        return after_failure(state, outcome, now)
    state = replace(state, http_status=visit.http_status)
    match outcome:
        case NotModified():
            return after_visit(state, False, now)
        case Verdict():
            return _judged(state, outcome, now)
        case Listed():
            content_hash = digest(*(f"{entry.url} {entry.modified}" for entry in outcome.entries))
            state = after_visit(state, content_hash != state.content_hash, now)
            return _read(state, visit, Status.LISTING, content_hash)
        case Extracted():
            return _indexed(state, visit, outcome, stored_text_hash, now)
    raise TypeError(f"{type(outcome).__name__} is not the end of a visit")


def _judged(state: UrlState, verdict: Verdict, now: float) -> UrlState:
    state = after_visit(state, verdict.status is not state.status, now)
    return replace(
        state,
        status=verdict.status,
        reason=verdict.reason,
        detail=verdict.detail,
        alias_of=verdict.target,
        due_at=None if verdict.status is Status.SKIPPED else state.due_at,
        # What was said in a header, or by a date, can change while the body stays the same.
        etag="",
        last_modified="",
        content_hash=state.content_hash or "none",
    )


def _indexed(state: UrlState, visit: Visit, outcome: Extracted, stored_text_hash: str, now: float) -> UrlState:
    page = outcome.extraction.page
    if outcome.failure:
        named = _read(after_failure(state, outcome.failure, now), visit, Status.INDEXED, page.content_hash)
        return replace(named, etag="", last_modified="")
    changed = page.content_hash != state.content_hash and page.text_hash != stored_text_hash
    state = _read(after_visit(state, changed, now), visit, Status.INDEXED, page.content_hash)
    if page.expires is None:
        return state
    return replace(state, due_at=min(page.expires, state.due_at or page.expires), etag="", last_modified="")


def _read(state: UrlState, visit: Visit, status: Status, content_hash: str) -> UrlState:
    return replace(
        state,
        status=status,
        reason=Reason.NONE,
        detail="",
        alias_of=None,
        redirected_from=(),  # or a later redirect back the other way would look like a loop
        content_hash=content_hash,
        etag=visit.etag,
        last_modified=visit.last_modified,
        robots_header=visit.robots_header,
        read_at=state.visited_at,
    )
