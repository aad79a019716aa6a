import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.sites import CrawlOptions
from indexing.access.declaring import Declaration, carried_over, declared
from indexing.access.rules import AccessRules
from indexing.jobs.sites.placing import placed
from indexing.records.access import INHERITED, PUBLIC, SIGNED_IN, STRANGER, Access, AccessRule, Audience
from indexing.records.site import Site, Sites

STAFF, HR = Access.of(False, ["staff"]), Access.of(False, ["hr"])
accesses = st.sampled_from([INHERITED, PUBLIC, SIGNED_IN, STAFF, HR])
rule_sets = st.dictionaries(st.sampled_from(["a.org/", "a.org/x/", "a.org/x/y/", "a.org/z/"]), accesses)


def rules(by_scope):
    return AccessRules(AccessRule(scope, access) for scope, access in by_scope.items())


def site(url, signs_in=False):
    return Site(CrawlOptions(url=url), signs_in=signs_in)


@pytest.mark.parametrize(
    ("url", "is_covered"),
    [
        *((f"https://a.org{path}", True) for path in ("/hr", "/hr/", "/hr/a/b", "/hr?x=1", "/HR/a", "//hr/a", "/hr#a")),
        *((f"{origin}/hr/a", True) for origin in ("http://a.org", "https://www.a.org", "https://a.org.")),
        *((f"https://a.org{path}", False) for path in ("/", "/hrm", "/x/hr/", "/?hr/")),
        ("https://a.org:8443/hr/", False),
    ],
)
def test_a_rule_covers_its_prefix_however_it_is_spelt(url, is_covered):
    assert rules({"a.org/hr/": HR}).of_url(url) == (HR if is_covered else PUBLIC)


@pytest.mark.parametrize(("inner", "result"), [(INHERITED, STAFF), (SIGNED_IN, STAFF), (HR, HR), (PUBLIC, PUBLIC)])
def test_only_groups_or_an_explicit_public_set_the_enclosing_rule_aside(inner, result):
    assert rules({"a.org/": STAFF, "a.org/x/": inner}).of_url("http://a.org/x/1") == result


def test_a_discovered_host_follows_the_page_that_led_there_even_in_a_circle():
    found = AccessRule("b.org/", found_on="http://a.org/x/1")
    assert AccessRules([*rules({"a.org/": PUBLIC, "a.org/x/": HR}), found]).of_url("http://b.org/1") == HR
    twin = AccessRule("a.org/", found_on="http://a.org/x/1")
    assert AccessRules([twin, AccessRule("a.org/x/", HR)]).of_url("http://www.a.org/") == HR


@given(accesses, st.lists(st.tuples(accesses, st.booleans()), min_size=1, max_size=3))
def test_a_restriction_ends_only_when_all_that_is_said_is_public(stored, statements):
    result = declared(stored, [Declaration(site("a.org", signs_in), said) for said, signs_in in statements])
    said = [said for said, _ in statements]
    if any(access.is_private for access in said) or (stored.is_private and PUBLIC not in said):
        assert result.is_private


def test_twins_with_no_group_in_common_are_for_administrators():
    neither = STAFF.stricter(HR)
    assert not Audience("someone", frozenset({"staff", "hr", ""})).may_read(neither)
    assert not STRANGER.may_read(neither)


@given(rule_sets, rule_sets)
def test_a_restore_publishes_no_url_that_is_private_today(today, then):
    merged = AccessRules([*rules(then), *carried_over(rules(today), rules(then)).values()])
    for url in ("http://a.org/1", "http://a.org/x/1", "http://a.org/x/y/1", "http://a.org/z/1"):
        assert merged.of_url(url).is_private or not rules(today).of_url(url).is_private


@pytest.mark.parametrize(
    ("known", "new", "scope"),
    [
        ([], "https://a.org/wiki/Main_Page", "a.org/wiki/"),
        (["https://a.org/"], "https://a.org/hr", "a.org/hr/"),
        (["https://www.a.org/"], "https://a.org/teams/hr", "a.org/teams/hr/"),
        (["https://a.org/"], "https://a.org/hr/index.html", "a.org/hr/"),
        (["https://a.org/"], "https://a.org/pay.html", "a.org/pay.html/"),
        (["https://a.org/"], "https://a.org/?page=hr", "a.org/?page=hr"),
    ],
)
def test_what_a_new_site_covers(known, new, scope):
    for before, together in ((known, []), ([], known)):
        sites, yielding = placed(Sites(map(site, before)), map(site, [new, *together]))
        assert [each.scope for each in sites if each.url == new] == [scope] and yielding == []
