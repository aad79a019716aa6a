"""What a restore changes in a backup's records: whatever is private today stays private."""

from collections.abc import Iterator

from indexing.access.declaring import carried_over
from indexing.access.privacy import check_privacy
from indexing.access.rules import AccessRules
from indexing.lifecycle.changes import REQUEST
from indexing.records.access import AccessRule
from indexing.store.generations import Records
from indexing.store.index import Json
from indexing.store.readers import read_access, reader_terms
from indexing.store.schema import Kind
from indexing.store.store import ACCESS_RULES, Store
from indexing.store.tables import entry, read_entry


def guarded(store: Store, records: Records) -> Records:
    tables = (source for _, source in records(Kind.TABLES) if source["kind"] == ACCESS_RULES)
    restored = AccessRules(read_entry(AccessRule, source) for source in tables)
    carried = carried_over(AccessRules(store.access_rules.all()), restored)
    carried = {scope: rule for scope, rule in carried.items() if rule != restored.get(scope)}
    rules = AccessRules((*restored, *carried.values()))
    deleted = {row.url: row.access for row in store.deleted_rows.all()}
    replaced = store.pages.present(deleted)
    private_rows = {url: access for url, access in deleted.items() if url not in replaced}
    private_rows |= store.pages.restricted_rows()

    def page(source: Json) -> Json:
        url = source["url"]
        if source["row"] and url in private_rows:
            source = source | {"readers": reader_terms(private_rows[url])}
        if rules.of_url(url, read_access(source["readers"])).is_private:
            check_privacy(store, url)
        return source

    def read(kind: Kind) -> Iterator[tuple[str, Json]]:
        yield from ((key, page(source) if kind is Kind.PAGES else source) for key, source in records(kind))
        if kind is Kind.TABLES and (carried or private_rows):
            yield from (entry(ACCESS_RULES, scope, rule) for scope, rule in carried.items())
            yield entry("value", REQUEST, "restore")

    return read
