"""Exact duplicates: of the URLs with the same content on one site, the plainest keeps it, in any order of arrival."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from indexing.access.catalog import Catalog
from indexing.lifecycle.transitions import folded
from indexing.records.page import Page
from indexing.records.url_state import Status, UrlState
from indexing.store.claims import Claim
from indexing.store.store import Store


@dataclass(frozen=True)
class Duplicates:
    keeper_of: dict[str, str] = field(default_factory=dict)  # a URL in hand -> the URL that holds its content
    displaced: list[tuple[UrlState, UrlState]] = field(default_factory=list)  # as they were, and are now


def find_duplicates(
    store: Store, catalog: Catalog, pages: Sequence[Page], deferring: Collection[str], leaving: Collection[str]
) -> Duplicates:
    """`leaving` names pages that have just turned out to be gone, which their stored states do not say yet.

    A page never gives way to one that its readers may not see.
    """
    claims = [Claim(page.site, page.content_hash, page.url, page.url in deferring) for page in pages]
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
            if stands and claim.url in states and catalog.same_readers(claim.url, best[key].url):
                found.displaced.append((states[claim.url], folded(states[claim.url], Status.DUPLICATE, best[key].url)))
    # The claims go last: after a kill, the old ones are all that leads to the displaced pages.
    store.urls.write(store.urls.changing(old, new) for old, new in found.displaced)
    store.claims.replace(taken_over)
    for claim in claims:
        keeper = best[claim.id].url
        if keeper != claim.url and catalog.same_readers(claim.url, keeper):
            found.keeper_of[claim.url] = keeper
    return found
