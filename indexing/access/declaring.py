"""The only code that writes access rules. A restriction ends by an explicit word, and never by an omission."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from indexing.access.rules import AccessRules
from indexing.records.access import INHERITED, SIGNED_IN, Access, AccessRule
from indexing.records.site import Site
from indexing.store.store import Store


@dataclass(frozen=True)
class Declaration:
    site: Site
    said: Access | None = None  # None leaves the site's rule as it is, and only sees that there is one
    found_on: str = ""


def declare(store: Store, declarations: Iterable[Declaration]) -> bool:
    """Return whether any rule that says something was made or changed."""
    by_scope: dict[str, list[Declaration]] = {}
    for declaration in declarations:
        by_scope.setdefault(declaration.site.scope, []).append(declaration)
    changed = set()

    def apply(scope: str, rule: AccessRule | None) -> AccessRule:
        first = by_scope[scope][0]
        rule = rule or AccessRule(scope, site=first.site.id, found_on=first.found_on, changed_at=time.time())
        access = declared(rule.access, by_scope[scope])
        if access == rule.access:
            return rule
        changed.add(scope)
        return replace(rule, access=access, changed_at=time.time())

    store.access_rules.change_many(by_scope, apply)
    return bool(changed)


def declared(stored: Access, declarations: list[Declaration]) -> Access:
    """Where twins, such as a.org and www.a.org, disagree, the stricter has its way."""
    spoken = [declaration for declaration in declarations if declaration.said is not None]
    if not spoken:
        return stored
    said = INHERITED
    for declaration in spoken:
        own = declaration.said or INHERITED
        if own == INHERITED and declaration.site.signs_in:
            own = stored if stored.is_private else SIGNED_IN
        said = said.stricter(own)
    return stored.restated(said)


def retire(store: Store, rules: AccessRules, scopes: Iterable[str]) -> None:
    """The sites of these rules have gone. What restricts stays, for pins and for a site that is added again."""

    def apply(_: str, rule: AccessRule | None) -> AccessRule | None:
        if rule and rule.found_on and (access := rules.of_rule(rule)).is_private:
            return replace(rule, access=access, found_on="")
        return rule if rule and rule.access.is_private else None

    store.access_rules.change_many(scopes, apply)


def withdraw(store: Store, site: Site) -> None:
    """The site has turned out to cover less than its rule does, and stored nothing in the rest."""
    store.access_rules.change(site.scope, lambda rule: None if rule and rule.site == site.id else rule)


def carried_over(present: AccessRules, restored: AccessRules) -> dict[str, AccessRule]:
    """The rules to put over a backup's, so that restoring it publishes nothing that is private today."""
    kept = {rule.scope: rule for rule in present if rule.access.is_private}
    merged = AccessRules((*restored, *kept.values()))
    for rule in merged:
        today = present.of_url(f"http://{rule.scope}")
        if today.is_private and merged.of_rule(rule).public:
            kept[rule.scope] = replace(rule, access=today)
    return kept
