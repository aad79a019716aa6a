"""Adding, replacing and deleting imported rows.

Exact duplicates are all kept, and fold at query time: unlike a page, a dropped one could not be fetched again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from indexing.access.privacy import keeps_secrets, privacy_problem
from indexing.access.rules import AccessRules
from indexing.lifecycle.changes import request_ranking
from indexing.lifecycle.pages import may_replace, remove_pages, save_pages
from indexing.lifecycle.queue import fetch_again
from indexing.records.access import INHERITED, SIGNED_IN, Access
from indexing.records.page import Capture, PageFacts
from indexing.records.reasons import Failure, Reason
from indexing.records.site import IMPORTED
from indexing.store.store import Store


class Done(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    DELETED = "deleted"
    ABSENT = "absent"


@dataclass(frozen=True, slots=True)
class RowChange:
    key: str  # the address of its id, or else its URL
    capture: Capture | None  # None deletes it
    access: Access = INHERITED


def record_rows(store: Store, rules: AccessRules, changes: Sequence[RowChange]) -> list[Done | Failure]:
    """What became of each change, in order. No key may come twice."""
    batch = _Batch(store, rules, changes)
    batch.read_what_is_stored()
    outcomes = [batch.plan(change) for change in changes]
    batch.restrict()
    refused = batch.write()
    return [refused.get(change.key, outcome) for change, outcome in zip(changes, outcomes, strict=True)]


class _Batch:
    def __init__(self, store: Store, rules: AccessRules, changes: Sequence[RowChange]) -> None:
        self._store, self._rules, self._changes = store, rules, changes
        self._stored: dict[str, PageFacts] = {}
        self._earlier: dict[str, PageFacts] = {}  # by key
        self._captures: dict[str, Capture] = {}  # by URL
        self._deleted: dict[str, Access] = {}  # by URL
        self._vacated: set[str] = set()
        self._restricted: dict[str, Access] = {}

    def read_what_is_stored(self) -> None:
        keys = [change.key for change in self._changes]
        urls = {key: key for key in keys} | self._store.claims.row_urls(filter(_is_id, keys))
        targets = [change.capture.page.url for change in self._changes if change.capture]
        self._deleted = {row.url: row.access for row in self._store.deleted_rows.get_many(targets).values()}
        self._stored = self._store.pages.facts({*urls.values(), *targets})
        for key, url in urls.items():
            page = self._stored.get(url)
            # A URL names whichever row has it; an id names only its own.
            if page and page.row and (page.row == key or key == url):
                self._earlier[key] = page

    def plan(self, change: RowChange) -> Done | Failure:
        earlier = self._earlier.get(change.key)
        if earlier and (earlier.url in self._vacated or earlier.url in self._captures):
            earlier = None
        if change.capture is None:
            return self._plan_deletion(change.key, earlier)
        url = change.capture.page.url
        holder = None if url in self._vacated else self._stored.get(url)
        if url in self._captures or not may_replace(holder, change.key):
            is_crawled = holder is not None and not holder.row
            return Failure(Reason.CRAWLED_PAGE if is_crawled else Reason.ANOTHER_ROW, url)
        earlier = earlier or holder
        access = _restated(earlier.access if earlier else self._deleted.get(url, INHERITED), change.access)
        if earlier and access == INHERITED and self._is_private(earlier) and not self._rules.of_url(url).is_private:
            access = self._rules.of_url(earlier.url)  # it has moved out from under the rule that hid it
        if earlier and access.is_private and access != earlier.access:
            self._restricted[earlier.url] = access
        if self._rules.of_url(url, access).is_private and not keeps_secrets(self._store):
            return Failure(Reason.OTHER, privacy_problem(self._store, "it"))
        if earlier and earlier.url != url:
            self._vacated.add(earlier.url)
        page = replace(change.capture.page, row=change.key, access=access)
        self._captures[url] = replace(change.capture, page=page)
        if earlier is None:
            return Done.ADDED
        is_same = (earlier.version, earlier.row, earlier.access) == (page.version, page.row, page.access)
        return Done.UNCHANGED if is_same else Done.REPLACED

    def restrict(self) -> None:
        """Before anything new is written, hide the rows that turn private, and take back the link text that
        passed between them and other pages while they had other readers."""
        pages = self._store.pages
        retaken = [url for url, c in self._captures.items() if url in self._stored]
        changed = {*self._restricted, *(u for u in retaken if self._captures[u].page.access != self._stored[u].access)}
        if not changed:
            return
        targets = {target for links in self._store.links.read(changed) for target in links.content}
        ends = (end.url for end in self._store.urls.resolved(targets).values())
        affected = pages.facts({*changed, *targets, *ends}).values()
        writes = [pages.without_link_text(page) for page in affected if page.signals.anchors]
        pages.write([*writes, *(pages.restricting(*entry) for entry in self._restricted.items())], refresh=True)
        request_ranking(self._store)
        self._stored |= pages.facts(self._stored)

    def write(self) -> dict[str, Failure]:
        """Return the failures, by key. In this order, an id leads to a page of its row wherever a kill falls."""
        store, captures = self._store, self._captures
        urls = {capture.page.row: url for url, capture in captures.items()}
        retaken = self._vacated & captures.keys()
        remove_pages(store, retaken, rows=True)
        store.claims.place_rows({key: url for key, url in urls.items() if _is_id(key) and key not in self._earlier})
        stored = {url: page for url, page in self._stored.items() if url not in retaken}
        saved = save_pages(store, list(captures.values()), stored)
        store.deleted_rows.change_many(self._deleted.keys() & saved.written, lambda *_: None)
        refused = {captures[url].page.row: failure for url, failure in saved.refused.items()}
        # A row that was to move, and was refused, stays where it is.
        leaving = {
            key: page.url for key, page in self._earlier.items() if page.url in self._vacated and key not in refused
        }
        freed = set(leaving.values()) - retaken
        remove_pages(store, freed, rows=True)
        store.claims.place_rows({key: urls.get(key) for key in leaving if _is_id(key)})
        fetch_again(
            store, (state for state in store.urls.by_url(freed).values() if state.reason is Reason.IMPORTED_ROW)
        )
        return refused

    def _plan_deletion(self, key: str, earlier: PageFacts | None) -> Done | Failure:
        if earlier:
            self._vacated.add(earlier.url)
            return Done.DELETED
        is_crawled = key in self._stored and not self._stored[key].row
        return Failure(Reason.CRAWLED_PAGE, key) if is_crawled else Done.ABSENT

    def _is_private(self, page: PageFacts) -> bool:
        return self._rules.of_url(page.url, page.access).is_private


def _restated(stored: Access, said: Access) -> Access:
    """Calling a row private, with no word on its groups, leaves it those that it has."""
    return stored if said == SIGNED_IN and stored.groups else stored.restated(said)


def _is_id(key: str) -> bool:
    return key.startswith(IMPORTED)
