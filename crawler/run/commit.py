"""Handing a batch of visits to the lifecycle, and counting what came of them. It runs in the writer's thread."""

import time
from dataclasses import replace

from crawler.frontier.budget import Budget
from crawler.frontier.discovery import Discovery
from crawler.run.faults import failure_of, stops_everything
from crawler.run.report import Report
from crawler.selection import Selection
from indexing.lifecycle.exclusions import rejudge
from indexing.lifecycle.outcomes import NotModified, Visit
from indexing.lifecycle.pages import purge_site
from indexing.lifecycle.visits import record_visits
from indexing.records.reasons import Failure
from indexing.records.site import Sites
from indexing.records.url_state import UrlState
from indexing.store.store import Store


class Committer:
    def __init__(
        self, store: Store, selection: Selection, discovery: Discovery, budget: Budget, report: Report
    ) -> None:
        self._store, self._selection, self._discovery = store, selection, discovery
        self._budget, self._report = budget, report

    def commit(self, visits: list[Visit]) -> None:
        """A visit that cannot be recorded fails by itself. Only an engine that takes nothing raises."""
        try:
            self._commit(visits)
        except Exception as error:
            if stops_everything(error) or (len(visits) == 1 and isinstance(visits[0].outcome, Failure)):
                raise
            if len(visits) == 1:
                visits[0].outcome, visits[0].follow = failure_of(error), ()
            for visit in visits:
                self._discovery.forget(visit.state.site)
                self.commit([visit])

    def _commit(self, visits: list[Visit]) -> None:
        catalog = self._selection.catalog
        changes = record_visits(self._store, catalog, visits, self._follow, time.time())
        for change in changes:
            self._budget.count(change.before, change.after, change.visited)
            self._report.record(change.after, change.written)
        self._catch_up(catalog.sites, {visit.state.site for visit in visits})

    def _follow(self, visits: list[Visit]) -> dict[str, UrlState]:
        """Under a depth limit, a shorter way to a page in hand brings its links nearer too."""
        latest: dict[str, UrlState] = {}
        while visits:
            self._discovery.follow(visits)
            limited = (visit for visit in visits if self._selection.has_depth_limit(visit.state.site))
            bodies = [visit for visit in limited if not isinstance(visit.outcome, NotModified)]
            latest |= self._store.urls.by_id(visit.state.id for visit in bodies)
            visits = [v for v in bodies if latest.get(v.state.id, v.state).depth < v.state.depth]
            for visit in visits:
                visit.state = replace(visit.state, depth=latest[visit.state.id].depth)
        return latest

    def _catch_up(self, used: Sites, identifiers: set[str]) -> None:
        """The operator saves a site and then cleans up; a crawl writes and then looks. So one sees the other."""
        latest = self._store.site_records.get_many(identifiers)
        for identifier in identifiers:
            old, new = used.get(identifier), latest.get(identifier)
            if new is None:
                self._selection.reload()
                purge_site(self._store, identifier)
            elif old and new.options != old.options:
                self._selection.adopt(new)
                self._discovery.forget(identifier)
                if self._selection.sites.rules_digest(new) != used.rules_digest(old):
                    rejudge(self._store, self._selection.sites, [new])
