from dataclasses import replace

from crawler.frontier.priority import priority
from indexing.records.url_state import UrlState

STATE = UrlState("http://a.test/", "site", content_hash="hash")


def test_near_linked_and_favoured_pages_come_first():
    plain = replace(STATE, depth=2)
    for better in ({"depth": 1}, {"inlinks": 3}, {"listed_priority": 0.9}):
        assert priority(replace(plain, **better)) > priority(plain)
