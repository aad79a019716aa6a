"""The state of the whole index, for the operator."""

import time
from dataclasses import asdict, dataclass
from itertools import islice

from indexing.access.catalog import Catalog, read_catalog
from indexing.jobs.enrichment.queue import Standing, standing
from indexing.records.passes import Fault, Pass
from indexing.records.site import Site, Source
from indexing.records.url_state import Status, UrlState
from indexing.store.index import Json, all_of, any_of, term
from indexing.store.store import Store
from indexing.urls import host_of
from indexing.wording import failure_words, moment, readers

SHOWN = 50


@dataclass(frozen=True)
class SiteOverview:
    id: str
    url: str
    source: str
    pages: int
    queued: int
    failing: int
    held: int
    access: str
    fault: str | None  # why its last pass failed
    paused: bool


@dataclass(frozen=True)
class Overview:
    pages: int
    urls: dict[str, int]
    sites: list[SiteOverview]
    crawling: bool
    meaning: Standing | None  # None where search by meaning is off
    warnings: list[str]
    engine: str
    engine_url: str
    index: str

    def json(self) -> Json:
        return asdict(self)


def overview(store: Store, refresh: bool = True) -> Overview:
    for index in (store.pages, store.urls, store.vectors, store.tables) if refresh else ():
        index.refresh()
    now, pages, catalog = time.time(), store.pages.per_site(), read_catalog(store)
    queued = store.urls.tally("site", all_of(term("status", Status.QUEUED), term("failures", 0)))
    failing = store.urls.tally("site", {"range": {"failures": {"gt": 0}}})
    faults = {fault.site: _fault(fault, now) for fault in store.faults.all()}
    sites = [
        SiteOverview(
            s.id,
            s.url,
            s.source,
            pages.get(s.id, 0),
            queued.get(s.id, 0),
            failing.get(s.id, 0),
            s.held,
            _access(catalog, s),
            faults.get(s.id),
            s.paused,
        )
        for s in sorted(catalog.sites, key=lambda site: site.url)
    ]
    warnings = [f"{s.held:,} removals are held. To make them: silkline site confirm {s.url}" for s in sites if s.held]
    warnings += [f"{site.url} is failing: {site.fault}" for site in sites if site.fault]
    warnings += [f"{site.url} is paused; resume it in /admin." for site in sites if site.paused]
    told = {host_of(site.url) for site in sites if site.fault}
    warnings += [
        f"{backoff.host} is being left alone until {moment(backoff.until)}: {failure_words(backoff.cause)}"
        for backoff in store.backoffs.all()
        if backoff.until > now and backoff.host not in told
    ]
    return Overview(
        pages=sum(site.pages for site in sites),
        urls=store.urls.tally("status", all_of(but=[term("is_listing", True)])),
        sites=sites,
        crawling=bool(store.live_progress() or store.live_leases()),
        meaning=standing(store) if store.settings.meaning.is_on else None,
        warnings=warnings,
        engine=store.server,
        engine_url=store.client.address,
        index=store.settings.index,
    )


def _fault(fault: Fault, now: float) -> str:
    retry = f"; it is tried again at {moment(fault.until)}" if fault.until > now else ""
    return f"{failure_words(fault.cause)} (since {moment(fault.since)}{retry})"


def _access(catalog: Catalog, site: Site) -> str:
    return "as each row says" if site.source is Source.IMPORT else readers(catalog.access(site))


@dataclass(frozen=True)
class SiteReport:
    pages: int
    passes: tuple[Pass, ...]
    top_pages: list[tuple[str, str, float]]  # URL, title, PageRank
    broken: list[tuple[UrlState, list[str]]]  # each with the pages that link to it
    broken_count: int
    held: list[UrlState]
    fault: str | None


def site_report(store: Store, site: Site) -> SiteReport:
    for index in (store.urls, store.links):
        index.refresh()
    own = term("site", site.id)
    is_broken = any_of(term("status", Status.GONE), {"range": {"failures": {"gt": 0}}})
    broken = all_of(own, is_broken, but=[term("is_listing", True)])
    history, fault = store.histories.get(site.id), store.faults.get(site.id)
    return SiteReport(
        pages=store.pages.count(own),
        passes=history.passes if history else (),
        top_pages=store.pages.highest_ranked(site.id, 15),
        broken=[(state, store.links.sources([state.url], 3)) for state in islice(store.urls.where(broken), SHOWN)],
        broken_count=store.urls.count(broken),
        held=list(islice(store.urls.where(all_of(own, term("leaving", True))), SHOWN)) if site.held else [],
        fault=_fault(fault, time.time()) if fault else None,
    )
