from hypothesis import given
from hypothesis import strategies as st

from indexing.lifecycle import revisit
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import UrlState

STATE = UrlState("http://a.test/", "site", content_hash="hash")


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
