"""Why a URL is, or is not, in the results: for any URL, known or not."""

import time
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from indexing.access.catalog import read_catalog
from indexing.access.rules import AccessRules
from indexing.lifecycle.exclusions import objection_to
from indexing.lifecycle.transitions import skipped
from indexing.records.access import INHERITED, Access
from indexing.records.reasons import Reason
from indexing.records.site import ROWS, Site, Sites, Source
from indexing.records.url_state import FoundBy, Status, UrlState
from indexing.robots import Robots
from indexing.store.index import Json
from indexing.store.store import Store
from indexing.urls import digest, host_of, origin, with_fragment
from indexing.wording import failure_words, readers, reason_in_full

_SHOWN_CHARACTERS = 600
_UNLISTED = ("url", "reason", "indexed", "other_text", "code")
_LABELS = {"pagerank": "PageRank", "robots": "robots.txt", "access": "Who may see it"}
_FOUND = {
    FoundBy.OPERATOR: "named by the operator",
    FoundBy.LINK: "linked from {}",
    FoundBy.LISTING: "listed in {}",
    FoundBy.REDIRECT: "redirected to from {}",
    FoundBy.CANONICAL: "named as canonical by {}",
    FoundBy.GUESS: "tried as the usual place of a sitemap",
}


@dataclass
class Why:
    url: str
    indexed: bool
    reason: str
    site: str | None = None
    status: str = "unknown"
    code: str | None = None
    access: str | None = None
    found: str | None = None
    depth: int | None = None
    robots: str | None = None
    last_answer: str | None = None
    last_visit: str | None = None
    next_due: str | None = None
    duplicate_of: str | None = None
    redirects_to: str | None = None
    linked_from: list[str] = field(default_factory=list)
    title: str | None = None
    language: str | None = None
    published: str | None = None
    pagerank: float | None = None
    demotion: str | None = None
    near_duplicates: list[str] = field(default_factory=list)
    link_text: list[str] = field(default_factory=list)
    text: str | None = None
    other_text: str | None = None

    def json(self) -> Json:
        return asdict(self)

    def rows(self) -> list[tuple[str, str]]:
        """The facts that it has, labelled and cut to a readable length."""
        facts = {
            name: value for name, value in self.json().items() if name not in _UNLISTED and value not in (None, [], "")
        }
        return [
            (_LABELS.get(name, name.replace("_", " ").capitalize()), _shown(value)) for name, value in facts.items()
        ]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f} times the average"
    text = " ".join((", ".join(value) if isinstance(value, list) else str(value)).split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} …"


def why(store: Store, address: str) -> Why:
    catalog = read_catalog(store)
    sites, url = catalog.sites, with_fragment(address) or address
    stored = store.pages.read(url)
    if stored is None and "#" in url:  # only an imported row is known by its fragment
        url = url.partition("#")[0]
        stored = store.pages.read(url)
    is_row = stored is not None and bool(stored[0].row)
    state, site = (None, ROWS) if is_row else (_state(store, sites, url), sites.owner(url))
    store.links.refresh()
    answer = Why(url, stored is not None, "", site.url if site else None, linked_from=store.links.sources([url], 5))
    answer.robots = _robots(store, url)
    answer.reason = _reason(store, sites, url, state) if stored is None else _searchable(state, site)
    if is_row:
        answer.status = "imported"
    if stored or site:
        answer.access = _access(catalog.rules, url, stored[0].access if stored else INHERITED)
    if state:
        _add_state(answer, state)
    if stored:
        page, signals = stored
        answer.reason = " ".join(filter(None, (answer.reason, page.note)))
        if page.demotion:
            answer.reason += f" It is demoted for {page.demotion}, and its links do not count."
        answer.title, answer.text, answer.other_text = page.title, page.body, page.rest
        answer.language, answer.published = page.language or None, _time(page.published)
        answer.pagerank, answer.demotion = signals.pagerank, page.demotion or None
        answer.link_text = list(dict.fromkeys(signals.anchors))[:20]
        if signals.has_near_duplicates:
            answer.near_duplicates = [other for other in store.pages.in_cluster(signals.cluster) if other != url]
    return answer


def last_word(store: Store, sites: Sites, url: str) -> str:
    """Why a start URL gave no page, at the end of its redirects."""
    said = []
    for _ in range(12):
        state = store.urls.by_url([url]).get(url)
        said.append(_reason(store, sites, url, state))
        if state is None or state.status is not Status.REDIRECT or not state.alias_of:
            break
        url = state.alias_of
    return " ".join(dict.fromkeys(said[-2:]))


def _state(store: Store, sites: Sites, url: str) -> UrlState | None:
    ids = [digest(url), *(UrlState(url, site.id, is_listing=True).id for site in sites)]
    return next(iter(store.urls.by_id(ids).values()), None)


def _access(rules: AccessRules, url: str, own: Access) -> str:
    rule = rules.deciding(url)
    while rule and rule.access == INHERITED and (parent := rules.parent(rule)):
        rule = parent
    who = readers(rules.of_url(url, own))
    if own != INHERITED:
        return f"{who}, as its row says"
    if rule and rule.access != INHERITED:
        return f"{who}, by the rule on {rule.scope}"
    return f"{who}, as for {rule.found_on}, which led to its host" if rule and rule.found_on else who


def _add_state(answer: Why, state: UrlState) -> None:
    answer.status, answer.depth = state.status.value, state.depth
    answer.found = _FOUND[state.found_by].format(state.found_on)
    answer.code = (state.failure or state).reason.value or None
    answer.last_answer = f"HTTP {state.http_status}" if state.http_status else None
    if state.failure:
        answer.last_answer = failure_words(state.failure)
    answer.last_visit = _time(state.visited_at or None)
    answer.next_due = "now" if state.due_at == 0 else _time(state.due_at)
    answer.redirects_to = state.alias_of if state.status is Status.REDIRECT else None
    answer.duplicate_of = state.alias_of if state.status is not Status.REDIRECT else None


def _searchable(state: UrlState | None, site: Site | None) -> str:
    if state and state.leaving:
        verdict = f"It is still searchable, though its last visit found: {_verdict(state)}"
        if site and site.held:
            return f"{verdict} Its removal is held until `silkline site confirm {site.url}`."
        return f"{verdict} It goes at the end of a crawl, once there is evidence that it has gone."
    if state and state.failure:
        cause = failure_words(state.failure)
        return f"It is searchable as it was last seen. Its last visit failed ({cause}), which removes nothing."
    return "It is indexed and searchable."


def _reason(store: Store, sites: Sites, url: str, state: UrlState | None) -> str:
    site = sites.owner(url)
    if state and state.failure:
        return f"Its last visit failed: {failure_words(state.failure)}. It will be tried again."
    if state and state.status is not Status.QUEUED:
        line = _robots(store, url) if state.reason is Reason.ROBOTS else None
        return f"robots.txt keeps it out: {line}." if line else _verdict(state)
    if state is None and site is None:
        return f"{url} is outside the scope of every site. `silkline crawl {url}` adds it."
    if state is None and site and (rule := site.exclusion(url)):
        return f"It is excluded by the site's rule {rule}."
    if state is None and site and (objection := objection_to(sites, UrlState(url, site.id, depth=1))):
        return _verdict(skipped(UrlState(url, site.id), objection.reason, objection.detail))
    if state is None and site and site.source is Source.IMPORT:
        return "No imported row has this address."
    if (line := _robots(store, url)) and line.startswith("disallowed"):
        return f"robots.txt keeps it out: {line}."
    if site and site.paused:
        return "Its site is paused; resume it in /admin."
    if site and (fault := store.faults.get(site.id)) and fault.until > time.time():
        return f"Its site is being left alone until {_time(fault.until)}: {failure_words(fault.cause)}."
    if (backoff := store.backoffs.get(host_of(url))) and backoff.until > time.time():
        return f"Its host is being left alone until {_time(backoff.until)}: {failure_words(backoff.cause)}."
    if state:
        return "It is queued and has not been visited yet: a crawl is under way, was stopped, or met its page limit."
    return "It has not been found: no followed link, sitemap or feed leads to it."


def _verdict(state: UrlState) -> str:
    match state.status:
        case Status.DUPLICATE:
            return f"It is a duplicate of {state.alias_of}, which is shown in its place."
        case Status.CANONICAL:
            return f"It names {state.alias_of} as its canonical URL, which is shown in its place."
        case Status.REDIRECT:
            return f"It redirects to {state.alias_of}."
        case Status.LISTING:
            return "It is a sitemap, a feed or robots.txt: read for its URLs, and not a page itself."
        case Status.INDEXED:
            return "Its page is missing from the index, and the next visit puts it back."
    opening = {Status.GONE: "The site answered", Status.REFUSED: "It is kept out"}.get(state.status, "It was skipped")
    verdict = f"{opening}: {reason_in_full(state.reason, state.detail)}."
    if state.reason is Reason.ACTION:
        return f"{verdict} If it only shows a page, add its path to the site's allow_actions."
    return verdict


def _robots(store: Store, url: str) -> str | None:
    if (file := store.robots.get(origin(url))) is None:
        return None
    robots = Robots(file.text)
    return "allowed" if robots.allows(url) else f"disallowed by {robots.forbidding_line(url)}"


def _time(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")
