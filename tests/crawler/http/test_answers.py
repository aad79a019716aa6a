from hypothesis import given
from hypothesis import strategies as st

from crawler.http.answers import judge_status
from indexing.lifecycle.outcomes import Verdict
from indexing.records.reasons import Failure
from indexing.records.url_state import UrlState

STATE = UrlState("http://a.test/", "site", content_hash="hash")


@given(st.integers(400, 599))
def test_only_a_few_statuses_are_evidence(status):
    expected = Verdict if status in (401, 403, 404, 410, 451) else Failure
    assert isinstance(judge_status(STATE, status, "", 10), expected)
