"""What one audience may see, as a filter on pages. No I/O."""

from collections import defaultdict
from functools import cached_property

from indexing.access.catalog import Catalog
from indexing.records.access import Audience
from indexing.records.page import Page
from indexing.records.site import ROWS, Sites
from indexing.store.index import Json, all_of, any_of, terms
from indexing.store.readers import admitting, deferring


class View:
    def __init__(self, catalog: Catalog, audience: Audience) -> None:
        self._catalog, self._audience = catalog, audience
        rules = catalog.rules
        self._readable = {rule.scope: audience.may_read(rules.of_rule(rule)) for rule in rules}
        self.hides_rules = not all(self._readable.values())

    @cached_property
    def sites(self) -> Sites:
        return Sites(site for site in self._catalog.sites if self._readable.get(site.scope) or site.id == ROWS.id)

    @cached_property
    def filter(self) -> Json:
        """By allow-list: a page of an unknown site, of a site with no rule, or with no readers is hidden."""
        known = [site.id for site in self._catalog.sites if site.scope in self._readable or site.id == ROWS.id]
        if self._audience.is_admin:
            return terms("site", known)
        by_rule = all_of(terms("readers", deferring(self._audience)), but=self._hidden_by_rules())
        return all_of(terms("site", known), any_of(terms("readers", admitting(self._audience)), by_rule))

    def may_read(self, page: Page) -> bool:
        return self._audience.may_read(self._catalog.rules.of_url(page.url, page.access))

    def barred_tokens(self, stored: frozenset[str]) -> tuple[str, ...]:
        """The sources of link text that do not count: hidden rules, and any that no present rule answers to."""
        allowed, hidden = self._tokens
        return () if self._audience.is_admin else (*hidden, *(stored - allowed - hidden))

    @cached_property
    def _tokens(self) -> tuple[frozenset[str], frozenset[str]]:
        rules = self._catalog.rules
        allowed = {rules.token(None), *(rules.token(rule) for rule in rules if self._readable[rule.scope])}
        return frozenset(allowed), frozenset(rules.token(rule) for rule in rules if not self._readable[rule.scope])

    def _hidden_by_rules(self) -> list[Json]:
        """Rules nest, so: the hidden prefixes, less the open ones inside them, less the hidden ones inside those."""
        rules = self._catalog.rules
        depths: dict[str, int] = {}
        turns: dict[int, list[str]] = defaultdict(list)
        for rule in rules if self.hides_rules else ():
            parent = rules.parent(rule)
            depth = depths[parent.scope] if parent else 0
            if self._readable[rule.scope] != (self._readable[parent.scope] if parent else True):
                depth += 1
                turns[depth].append(rule.scope)
            depths[rule.scope] = depth
        inner: list[Json] = []
        for depth in sorted(turns, reverse=True):
            inner = [all_of(terms("scopes", turns[depth]), but=inner)]
        return inner
