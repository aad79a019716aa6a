"""One crawl, put together. Only Scrapy's adapters hold it whole; each part is given the few things that it uses."""

from scrapy.crawler import Crawler

from config.errors import SilklineError
from crawler.frontier.admission import Admission
from crawler.frontier.budget import Budget
from crawler.frontier.discovery import Discovery
from crawler.frontier.queue import Frontier
from crawler.frontier.traps import Novelty
from crawler.http.credentials import Credentials
from crawler.http.hosts import Hosts
from crawler.http.origins import Origins
from crawler.http.pacing import Pacing
from crawler.run.closing import Closing
from crawler.run.commit import Committer
from crawler.run.faults import Faults, failure_of, stops_everything
from crawler.run.judging import PassOutcome
from crawler.run.passes import Passes
from crawler.run.preparing import Preparing
from crawler.run.report import Report
from crawler.run.summary import Summary
from crawler.run.templates import Templates
from crawler.selection import Selection
from indexing.lifecycle.outcomes import Deferred
from indexing.records.reasons import Failure
from indexing.records.url_state import UrlState
from indexing.store.connection import EngineError
from indexing.store.store import Store
from indexing.workers import Workers


class Crawl:
    def __init__(self, crawler: Crawler, store: Store, selection: Selection, max_pages: int | None) -> None:
        self.store, self.selection = store, selection
        self.report, self.summary = Report(), Summary(crawler.settings.getbool("SILKLINE_SUMMARY_TO_STDOUT"))
        self.budget, self.workers, self._novelty = budget, workers, novelty = Budget(max_pages), Workers(), Novelty()
        self.faults = faults = Faults(store, selection)
        self.credentials = Credentials(crawler)
        self.hosts = hosts = Hosts(Pacing(crawler.settings, store, selection).new_pace)
        self.frontier = frontier = Frontier(store, selection, hosts, budget)
        self.origins = Origins(crawler, store, selection, hosts, workers, frontier.notice)
        self.templates = Templates(store, workers)
        self.admission = Admission(selection, budget, novelty, self.report.skipped_unseen)
        self._discovery = discovery = Discovery(store, selection, self.admission, hosts, novelty)
        self.committer = Committer(store, selection, discovery, budget, self.report)
        preparing = Preparing(store, selection, faults, self.credentials, discovery, budget, hosts, workers)
        closing = Closing(store, selection, self.report, self.templates, faults)
        self.passes = Passes(selection, frontier, budget, faults, preparing, closing, self._pass_ended)

    def outcome_of(self, state: UrlState, error: BaseException) -> Failure | Deferred:
        """An error is the engine's, which stops everything; or a site's, whose set-up is wrong; or else the URL's."""
        if stops_everything(error):
            self.frontier.fail(error)
        elif isinstance(error, SilklineError) and not isinstance(error, EngineError):
            self.faults.fail(state.site, failure_of(error))
        else:
            return failure_of(error)
        return Deferred()

    def _pass_ended(self, identifier: str, outcome: PassOutcome | None) -> None:
        if outcome and self.selection.is_endless:
            self.summary.tell_pass(outcome, even_if_quiet=self.selection.is_by_hand(identifier))
            self.selection.end_by_hand(identifier)
        elif outcome:
            self.summary.keep(outcome)
        for part in (self.report, self.templates, self._discovery, self._novelty):
            part.forget(identifier)
        self.credentials.forget(identifier, self.selection.entries(identifier))
        if site := self.selection.sites.get(identifier):
            self.origins.forget(site)


def crawl_of(crawler: Crawler) -> Crawl:
    crawl: Crawl = crawler.spider.crawl  # type: ignore[union-attr]
    return crawl
