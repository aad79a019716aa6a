from datetime import UTC, datetime

import pytest

from tests.indexing.content.pages import read

MOMENT = datetime(2031, 6, 5, 15, tzinfo=UTC).timestamp()


def both_ways(rules):
    return read(f"<meta name=robots content='{rules}'>Orb"), read("Orb", content_type="text/plain", robots_header=rules)


@pytest.mark.parametrize(
    "date",
    [
        "Thu, 05 Jun 2031 15:00:00 GMT",
        "5 Jun 2031 07:00:00 PST",
        "Thu, 05 Jun 31 17:00 +0200",
        "Thursday, 05-Jun-31 15:00:00 GMT",
        "05-Jun-2031 10:00:00 EST",
        "Thursday, June 5, 2031 15:00",
        "2031-06-05T15:00:00Z",
        "2031-06-05T17:00:00+02:00",
        "2031-06-05 15:00",
    ],
)
@pytest.mark.parametrize(
    "rules",
    [
        "noarchive, unavailable_after: {}",
        "UNAVAILABLE_AFTER:{}, noarchive",
        "silkline: unavailable_after: {},noarchive",
        "index unavailable_after: {} noarchive",
    ],
)
def test_a_date_is_read_whole_and_so_are_the_rules_beside_it(rules, date):
    for found in both_ways(rules.format(date)):
        assert (found.page.expires, found.page.noarchive) == (MOMENT, True)


def test_a_day_alone_means_its_start():
    assert read("Orb", robots_header="unavailable_after: 2031-11-05").page.expires == MOMENT + (153 * 24 - 15) * 3600
    assert read("Orb", robots_header="unavailable_after: 5 Nov 2031").page.expires == MOMENT + (153 * 24 - 15) * 3600


@pytest.mark.parametrize("date", ["", "soon", "03/04/2031", "31 Feb 2031 10:00 GMT", "1 Jan 99999999999 10:00"])
def test_a_date_that_cannot_be_read_is_ignored(date):
    for found in both_ways(f"unavailable_after: {date}, noindex"):
        assert (found.page.expires, found.noindex) == (None, True)


def test_the_earliest_date_that_is_meant_for_us_counts():
    headers = "otherbot: unavailable_after: Mon, 01 Jan 2029 00:00:00 GMT, noindex\nunavailable_after: 2040-01-01"
    found = read("<meta name=silkline content='unavailable_after: 2031-06-05T15:00Z'>Orb", robots_header=headers)
    assert (found.page.expires, found.noindex) == (MOMENT, False)
