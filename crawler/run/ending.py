"""The end of a pass: templates, ranking, and saying what went wrong."""

import asyncio
import time
from datetime import UTC, datetime

from crawler.run.context import Crawl
from crawler.run.report import Result
from indexing.access.catalog import read_catalog
from indexing.content.html.template import SAMPLE_PAGES
from indexing.diagnostics.why import last_word
from indexing.jobs.extraction import extract_again, learn
from indexing.jobs.ranking.job import rank
from indexing.jobs.sites.editing import sweep
from indexing.lifecycle.settle import Settled, settle
from indexing.records.host import Backoff
from indexing.records.passes import KEPT_PASSES, History, Pass
from indexing.records.site import Site, Source
from indexing.urls import host_of
from indexing.wording import failure_words


async def finish(crawl: Crawl) -> None:
    store, report = crawl.store, crawl.report
    report.stage = "Learning templates"
    with store.leases().holding("job templates"):
        for site in [site for site in store.sites() if site.id in crawl.selection.due.sites]:
            is_fresh = site.id in crawl.learned and site.template.sampled >= SAMPLE_PAGES // 2
            if not is_fresh and (report.per_site[site.id, Result.INDEXED] or not site.template.sampled):
                site = await learn(store, crawl.workers, site)
            await extract_again(store, crawl.workers, site)
    report.stage = "Ranking"
    await crawl.workers.close()
    await asyncio.to_thread(sweep, store)
    await asyncio.to_thread(rank, store, only_if_requested=True)
    await asyncio.to_thread(_account, crawl)
    await asyncio.to_thread(_keep_history, crawl)


def settle_alone(crawl: Crawl) -> Settled:
    """Workers that share sites all reach the end together."""
    due = crawl.selection.due
    with crawl.store.leases().holding("job settle"):
        return settle(crawl.store, read_catalog(crawl.store), dict.fromkeys(due.sites, due.started))


def _keep_history(crawl: Crawl) -> None:
    counts = crawl.report.per_site

    def extended(site: str, history: History | None) -> History:
        this = Pass(time.time(), {result.value: counts[site, result] for result in Result})
        return History(site, (*(history.passes if history else ()), this)[-KEPT_PASSES:])

    crawl.store.histories.change_many({site for (site, _), n in counts.items() if site and n}, extended, False)


def keep_backoffs(crawl: Crawl) -> None:
    backoffs = {backoff.host: backoff for backoff in crawl.hosts.backoffs_to_keep()}
    visited = {host_of(prefix) for site in crawl.selection.chosen() for prefix in site.prefixes}

    def keep(host: str, stored: Backoff | None) -> Backoff | None:
        still_asked = stored is not None and stored.asked and stored.until > time.time()
        return backoffs.get(host) or (stored if still_asked else None)

    crawl.store.backoffs.change_many({*backoffs, *visited}, keep)


def _account(crawl: Crawl) -> None:
    store, report = crawl.store, crawl.report
    store.pages.refresh()
    sizes = store.pages.per_site()
    report.searchable = sum(sizes.values())
    for host, backoff in sorted(crawl.frontier.blocked.items()):
        until = f" until {datetime.fromtimestamp(backoff.until, UTC):%Y-%m-%d %H:%M} UTC" if backoff.asked else ""
        line = f"{host} was left alone{until}: {failure_words(backoff.cause)}. None of its pages were removed."
        is_failure = crawl.selection.sites.on_host(host) and crawl.selection.is_named(host)
        (report.problems if is_failure else report.notes).append(line)
    for site in store.sites():
        if site.id not in crawl.selection.due.sites:
            continue
        if site.held:
            report.notes.append(
                f"Held: this pass would remove {site.held:,} of the {sizes.get(site.id, 0):,} pages of "
                f"{site.url}, so they stay searchable. "
                f"If they have really gone: silkline site confirm {site.url}"
            )
        if report.shells[site.id] * 2 > report.per_site[site.id, Result.INDEXED] and not site.options.render:
            report.notes.append(
                f"The pages of {site.url} are empty until their scripts run. "
                "Set render = true for it in the configuration file."
            )
        if problem := _problem(crawl, site, sizes.get(site.id, 0)):
            report.problems.append(problem)
    if crawl.budget.spent:
        report.notes.append("The page limit was reached; the next crawl goes on from here.")


def _problem(crawl: Crawl, site: Site, size: int) -> str:
    report = crawl.report
    if site.source is Source.DISCOVERED or crawl.budget.spent or host_of(site.url) in crawl.frontier.blocked:
        return ""
    if size == 0:
        start = site.options.sitemaps[0] if site.options.sitemaps else site.url
        if crawl.selection.due.listed_only:
            return f"Nothing was indexed from {start}: no sitemap there lists a page that could be indexed."
        keeper = crawl.store.urls.resolved([site.url]).get(site.url)
        if keeper and crawl.store.pages.facts([keeper.url]):  # under another site's name
            return ""
        return f"Nothing was indexed from {site.url}: {last_word(crawl.store, site.url)}"
    answered = sum(report.per_site[site.id, result] for result in Result if result is not Result.FAILED)
    if not answered and report.unanswered[site.id] >= size:
        return f"No page of {site.url} could be fetched. None were removed."
    return ""
