"""Storing extracted pages: exact duplicates are dropped, and unchanged pages are not rewritten."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from indexing.jobs.ranking.job import request_ranking
from indexing.records.page import Capture, PageFacts
from indexing.records.url_state import Status, UrlState
from indexing.store.claims import Claim
from indexing.store.store import Store


@dataclass(frozen=True)
class Duplicates:
    keeper_of: dict[str, str] = field(default_factory=dict)  # a URL in hand -> the URL that holds its content
    displaced: list[tuple[UrlState, UrlState]] = field(default_factory=list)  # as they were, and are now


def find_duplicates(
    store: Store, captures: Sequence[Capture], deferring: Collection[str] = (), leaving: Collection[str] = ()
) -> Duplicates:
    """Of the URLs with the same content on one site, the plainest keeps it, in whatever order they came.

    `leaving` names pages that have just turned out to be gone, which their stored states do not say yet.
    """
    claims = [Claim(c.page.site, c.page.content_hash, c.page.url, c.page.url in deferring) for c in captures]
    in_hand = {claim.url for claim in claims}
    best: dict[str, Claim] = {}
    for claim in claims:
        if claim.id not in best or claim.beats(best[claim.id]):
            best[claim.id] = claim
    earlier = store.claims.stake(best)
    # A claim outlives its page, and a kill can leave one whose page was never written.
    holders = store.pages.facts(claim.url for claim in earlier.values() if claim.url not in in_hand)
    states = store.urls.by_url(holders)
    going = {*leaving, *(url for url, state in states.items() if state.leaving)}
    found, taken_over = Duplicates(), []
    for key, claim in earlier.items():
        page = None if claim.url in going else holders.get(claim.url)
        stands = page is not None and (page.site, page.content_hash) == (claim.site, claim.content_hash)
        if stands and claim.beats(best[key]):
            best[key] = claim
        elif claim != best[key]:
            taken_over.append(best[key])
            if stands and (state := states.get(claim.url)):
                found.displaced.append((state, state.folded_into(best[key].url, Status.DUPLICATE)))
    # The claims go last: after a kill, the old ones are all that leads to the displaced pages.
    store.urls.write(store.urls.changing(old, new) for old, new in found.displaced)
    store.claims.replace(taken_over)
    found.keeper_of.update({c.url: best[c.id].url for c in claims if best[c.id].url != c.url})
    return found


def save_pages(
    store: Store, captures: Sequence[Capture], stored: Mapping[str, PageFacts], only_existing: bool = False
) -> set[str]:
    """Return the URLs whose pages were new or different.

    A job passes `only_existing`: it then yields to a crawl that has rewritten or removed the page meanwhile.
    """
    changed = {c.page.url: c for c in captures if _version(stored.get(c.page.url)) != c.page.version}
    if not changed:
        return set()
    request_ranking(store)
    # The page goes last: its version is what says that the copy and the links need no writing.
    copies = () if only_existing else (store.copies.saving(c.copy) for c in changed.values())
    store.links.write(chain(copies, (store.links.saving(c.links) for c in changed.values())))
    pending = list(changed)
    while pending:
        writes = {url: store.pages.saving(changed[url].page, stored.get(url)) for url in pending}
        lost = {write.id for write in store.pages.write(writes.values())}
        pending = [url for url, write in writes.items() if write.id in lost and not only_existing]
        stored = store.pages.facts(pending)
    return set(changed)


def _version(facts: PageFacts | None) -> str:
    return facts.version if facts else ""
