"""Who may read a URL: the rule with the longest prefix decides, and fills in from the rules around it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from indexing.records.access import INHERITED, PUBLIC, Access, AccessRule
from indexing.urls import digest, scopes_of


class AccessRules:
    def __init__(self, rules: Iterable[AccessRule]) -> None:
        self._by_scope = dict(sorted({rule.scope: rule for rule in rules}.items()))
        self._resolved: dict[str, Access] = {}
        self._tokens: dict[str, str] = {}

    def __iter__(self) -> Iterator[AccessRule]:
        """Each comes after the rules around it."""
        return iter(self._by_scope.values())

    def get(self, scope: str) -> AccessRule | None:
        return self._by_scope.get(scope)

    def deciding(self, url: str) -> AccessRule | None:
        return self._nearest(scopes_of(url))

    def parent(self, rule: AccessRule) -> AccessRule | None:
        ends = (position + 1 for position, character in enumerate(rule.scope[:-1]) if character == "/")
        return self._nearest([rule.scope[:end] for end in ends])

    def of_url(self, url: str, own: Access = INHERITED) -> Access:
        """`own` is what an imported row says of itself."""
        rule = self.deciding(url)
        return own.within(self.of_rule(rule) if rule else PUBLIC)

    def of_rule(self, rule: AccessRule) -> Access:
        if rule.scope not in self._resolved:
            self._resolved[rule.scope] = self._resolve(rule)
        return self._resolved[rule.scope]

    def token(self, rule: AccessRule | None) -> str:
        """A name for the pages that a rule decides, or that none does. It changes when a private part is cut out."""
        scope = rule.scope if rule else ""
        if scope not in self._tokens:
            self._tokens[scope] = digest(scope, *self._private_within[scope])[:16]
        return self._tokens[scope]

    @cached_property
    def _private_within(self) -> dict[str, list[str]]:
        inner = defaultdict(list)
        for rule in self:
            if rule.access.is_private:
                inner[""].append(rule.scope)
                outer: AccessRule | None = rule
                while outer := outer and self.parent(outer):
                    inner[outer.scope].append(rule.scope)
        return inner

    def _resolve(self, rule: AccessRule) -> Access:
        chain: list[AccessRule] = []
        link: AccessRule | None = rule
        while link and link not in chain:  # a host can be found from a page of its own twin
            chain.append(link)
            link = self.parent(link) or (self.deciding(link.found_on) if link.found_on else None)
        access = PUBLIC
        for link in reversed(chain):
            access = link.access.within(access)
        return access

    def _nearest(self, scopes: list[str]) -> AccessRule | None:
        return next(filter(None, map(self._by_scope.get, reversed(scopes))), None)
