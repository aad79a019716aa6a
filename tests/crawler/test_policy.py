from dataclasses import replace
from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.frontier.priority import priority
from crawler.frontier.traps import malformation
from crawler.http.addresses import is_public
from crawler.http.answers import judge_status
from crawler.http.pace import MAX_RETRY_AFTER, Pace, retry_after
from indexing.lifecycle import revisit
from indexing.lifecycle.outcomes import Verdict
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import UrlState

STATE = UrlState("http://a.test/", "site", content_hash="hash")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fc00::1", "ff02::1", "::10.0.0.1"),
        "not an address",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_public_addresses():
    assert is_public("93.184.216.34")
    assert is_public("2606:2800:220:1::1")


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address):
    for form in (f"::ffff:{address}", f"64:ff9b::{address}", IPv6Address(0x2002 << 112 | int(address) << 80)):
        assert is_public(str(form)) == is_public(str(address))


@given(st.integers(400, 599))
def test_only_a_few_statuses_are_evidence(status):
    expected = Verdict if status in (401, 403, 404, 410, 451) else Failure
    assert isinstance(judge_status(STATE, status, "", 10), expected)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("Thu, 01 Jan 1970 00:01:40 GMT", 60), ("soon", 0), ("-1", 0), ("9" * 400, MAX_RETRY_AFTER)],
)
def test_retry_after(header, seconds):
    assert retry_after(header, 40) == seconds


def test_a_slow_host_is_asked_less_often():
    pace = Pace(0.1, 2)
    pace.start(0)
    pace.finish(4, took=4)
    pace.start(5)
    assert pace.next_start == 7


def test_near_linked_and_favoured_pages_come_first():
    plain = replace(STATE, depth=2)
    for better in ({"depth": 1}, {"inlinks": 3}, {"listed_priority": 0.9}):
        assert priority(replace(plain, **better)) > priority(plain)


@pytest.mark.parametrize(
    ("path", "is_trap"),
    [
        ("/a/b/a/b/a/b/", True),
        ("/a/1/a/2/a/3/a", True),
        ("/?a=1&a=1&a=1", True),
        ("/" + "/".join(map(str, range(25))), True),
        ("/1/1/1/1", False),
        ("/docs/" + "/".join(f"long-chapter-name-{n}" for n in range(20)) + "/docs", False),
    ],
)
def test_malformed_urls(path, is_trap):
    assert bool(malformation(f"http://a.test{path}")) is is_trap


def learned(changes):
    state = STATE
    for changed in changes:
        state = revisit.after_visit(state, changed, state.due_at)
    return state


@given(st.lists(st.booleans(), max_size=80))
def test_intervals_stay_in_bounds_and_a_change_never_lengthens_one(history):
    changed, same = (revisit.interval(learned([*history, last])) for last in (True, False))
    assert revisit.SHORTEST <= changed <= same <= revisit.LONGEST


def test_a_page_can_change_its_habits():
    assert revisit.interval(learned([False] * 20)) > 7 * revisit.DAY
    assert revisit.interval(learned([False] * 20 + [True] * 40)) < revisit.DAY


def test_failures_back_off_to_a_day():
    state, pauses = STATE, []
    for _ in range(12):
        state = revisit.after_failure(state, Failure(Reason.TIMEOUT), 0)
        pauses.append(state.due_at)
    assert pauses == sorted(pauses)
    assert (pauses[0], pauses[-1]) == (300, revisit.DAY)
