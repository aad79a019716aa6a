import json
from base64 import b64decode

import pytest

from indexing.robots import MAX_CRAWL_DELAY, MAX_ROBOTS_BYTES, Robots, robots_text
from indexing.urls import absolute
from tests.silk import SHARED_DATA

CASES = SHARED_DATA / "robots" / "cases.json"
# These predate RFC 9309, which always allows /robots.txt and compares paths after percent-encoding.
EXCUSED = {
    *("stress/327748#0.5", "stress/369883#0.5", "stress/369883#0.9", "stress/860237#0.9"),
    *(f"correctness/non-ascii-paths#{number}" for number in ("1.1", "2.1", "3.0")),
}


def allows(text, path):
    return Robots(robots_text(text.encode())).allows(f"http://site.test{path}")


@pytest.mark.skipif(not CASES.exists(), reason=f"Google's robots.txt cases are not at {CASES}")
def test_googles_standard_cases():
    cases = [case for case in json.loads(CASES.read_text()) if case["standard_or_google"] == "standard"]
    missed = set()
    for case in cases:
        robots = Robots(robots_text(b64decode(case["robots_b64"])), case["useragent"])
        if robots.allows(absolute(case["url"], "http://site.test/")) != (case["expected"] == "ALLOWED"):
            missed.add(case["id"])
    assert len(cases) == 378
    assert missed == EXCUSED


@pytest.mark.parametrize("agent", ["*", "* # all", "Silkline", "SILKLINE", "silkline/0.1", "Silkline bot"])
def test_groups_that_bind_us(agent):
    assert not allows(f"\ufeffUser-agent: {agent}\nDisallow: /a", "/a")


@pytest.mark.parametrize("agent", ["Silk", "line", "Silkline-images", "other"])
def test_groups_for_others(agent):
    assert allows(f"User-agent: {agent}\nDisallow: /", "/a")
    assert not allows(f"User-agent: {agent}\nAllow: /\n\nUser-agent: *\nDisallow: /", "/a")


def test_a_rule_for_another_host_forbids_nothing():
    assert allows("User-agent: *\nDisallow: http://other.test/", "/")


def test_a_rule_cut_by_the_size_limit_is_dropped():
    text = "User-agent: *\nDisallow: /a\n#".ljust(MAX_ROBOTS_BYTES - 12, "x") + "\nDisallow: /private"
    assert allows(text, "/b")
    assert not allows(text, "/a")


@pytest.mark.parametrize(("value", "delay"), [("0.5", 0.5), ("-3", 0), ("nan", 0), ("1e99", MAX_CRAWL_DELAY)])
def test_crawl_delay(value, delay):
    assert Robots(f"User-agent: *\nCrawl-delay: {value}").delay == delay


def test_the_forbidding_line_is_from_our_group():
    robots = Robots("User-agent: other\nDisallow: /a/b\n\nUser-agent: *\nDisallow: /a\n")
    assert robots.forbidding_line("http://site.test/a/b") == "line 5, Disallow: /a"
