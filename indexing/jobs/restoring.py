"""What a restore changes in a backup's records: whatever is private today stays private."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from indexing.access.declaring import carried_over
from indexing.access.privacy import check_privacy, keeps_secrets
from indexing.access.rules import AccessRules
from indexing.jobs.migration.format_1 import STOP_RECORD, without_link_text
from indexing.lifecycle.changes import REQUEST
from indexing.records.access import Access, AccessRule, DeletedRow
from indexing.store.generations import Records
from indexing.store.index import MGET_IDS, Json
from indexing.store.readers import read_access, reader_terms
from indexing.store.schema import Kind
from indexing.store.store import ACCESS_RULES, Store
from indexing.store.tables import entry, read_entry


@dataclass(frozen=True, slots=True)
class _BackedUp:
    url: str
    row: str
    access: Access


def guarded(store: Store, records: Records) -> Records:
    """Fails at once if the engine may not hold what the backup has."""
    present = AccessRules(store.access_rules.all())
    tables = (source for _, source in records(Kind.TABLES) if source["kind"] == ACCESS_RULES)
    restored = AccessRules(read_entry(AccessRule, source) for source in tables)
    carried = {scope: rule for scope, rule in carried_over(present, restored).items() if rule != restored.get(scope)}
    rules = AccessRules((*restored, *carried.values()))
    private_rows = _private_rows(store)
    restricted: dict[str, Access] = {}
    pages = (_BackedUp(page["url"], page["row"], read_access(page["readers"])) for _, page in records(Kind.PAGES))
    while batch := list(islice(pages, MGET_IDS)):
        restricted |= _restrictions(store, [page for page in batch if page.row], private_rows, present, rules)
        for page in () if keeps_secrets(store) else batch:
            if rules.of_url(page.url, restricted.get(page.url, page.access)).is_private:
                check_privacy(store, page.url)
    # These keep a row private through a later restore, should this backup lack it.
    kept = [entry("deleted row", url, DeletedRow(url, access)) for url, access in private_rows.items()]
    kept += [entry(ACCESS_RULES, scope, rule) for scope, rule in carried.items()]
    if kept or restricted:
        kept.append(entry("value", REQUEST, "restore"))
    kept += [(stop.id, stop.source) for stop in store.tables.get([STOP_RECORD[0]])]

    def read(kind: Kind) -> Iterator[tuple[str, Json]]:
        for key, source in records(kind):
            if kind is Kind.PAGES and restricted:
                source = without_link_text(source)  # no rule bars what a row lent while it was public
                if source["url"] in restricted:
                    source = source | {"readers": reader_terms(restricted[source["url"]])}
            yield key, source
        if kind is Kind.TABLES:
            yield from kept

    return read


def _private_rows(store: Store) -> dict[str, Access]:
    """By URL, the rows that have readers of their own, or had when they were deleted."""
    deleted = {row.url: row.access for row in store.deleted_rows.all()}
    replaced = store.pages.present(deleted)
    return {url: access for url, access in deleted.items() if url not in replaced} | store.pages.restricted_rows()


def _restrictions(
    store: Store, rows: list[_BackedUp], private_rows: dict[str, Access], present: AccessRules, rules: AccessRules
) -> dict[str, Access]:
    """By URL, new readers for the rows that are private today. One with an id may have moved since."""
    moved = store.claims.row_urls(row.row for row in rows)
    stored = store.pages.facts({*moved.values(), *(row.url for row in rows)})
    restricted = {}
    for row in rows:
        page = stored.get(moved.get(row.row, ""))
        if page is None or page.row != row.row:
            page = stored.get(row.url)
        today = present.of_url(page.url, page.access) if page and page.row else private_rows.get(row.url)
        if today and today.is_private and rules.of_url(row.url, today) != rules.of_url(row.url, row.access):
            restricted[row.url] = today
    return restricted
