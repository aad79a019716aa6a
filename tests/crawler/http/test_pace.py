import pytest

from crawler.http.pace import MAX_RETRY_AFTER, Pace, retry_after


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
