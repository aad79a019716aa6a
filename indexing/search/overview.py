"""The state of the whole index, for the operator."""

import time
from dataclasses import asdict, dataclass

from indexing.records.url_state import Status
from indexing.store.index import Json, all_of, term
from indexing.store.store import Store


@dataclass(frozen=True)
class SiteOverview:
    id: str
    url: str
    source: str
    pages: int
    queued: int
    failing: int
    held: int


@dataclass(frozen=True)
class Overview:
    pages: int
    urls: dict[str, int]
    sites: list[SiteOverview]
    crawling: bool
    warnings: list[str]
    engine: str
    engine_url: str
    index: str

    def json(self) -> Json:
        return asdict(self)


def overview(store: Store) -> Overview:
    for index in (store.pages, store.urls, store.ledger):
        index.refresh()
    now, pages = time.time(), store.pages.per_site()
    queued = store.urls.tally("site", all_of(term("status", Status.QUEUED), term("failures", 0)))
    failing = store.urls.tally("site", {"range": {"failures": {"gt": 0}}})
    sites = [
        SiteOverview(
            s.id, s.url, s.source, pages.get(s.id, 0), queued.get(s.id, 0), failing.get(s.id, 0), s.held
        )
        for s in sorted(store.sites(), key=lambda site: site.url)
    ]
    warnings = [
        f"{s.held:,} removals are held. To make them: silkline site confirm {s.url}" for s in sites if s.held
    ]
    warnings += [
        f"{rest.host} is being left alone: {rest.reason}" for rest in store.rests.all() if rest.until > now
    ]
    return Overview(
        pages=sum(site.pages for site in sites),
        urls=store.urls.tally("status", all_of(but=[term("is_listing", True)])),
        sites=sites,
        crawling=any(lease.is_live(now) for lease in store.lease_records.all()),
        warnings=warnings,
        engine=store.server,
        engine_url=store.client.address,
        index=store.settings.index,
    )
