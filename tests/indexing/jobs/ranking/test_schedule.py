import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json
from indexing.jobs.ranking.job import LAST_RUN, LEASE, rank, rank_if_due, ranking_is_due
from indexing.jobs.ranking.schedule import is_due
from indexing.jobs.upkeep import tidy
from indexing.lifecycle.changes import Unranked, count_changes, read_unranked
from indexing.records.ranking import Changes, RankingRun
from indexing.records.site import ROWS
from indexing.store.connection import EngineError
from tests.web import Reply

DAY = 86400


def changed(pages, first=1000, last=1000):
    return Unranked(counted=Changes(pages, first, last))


@pytest.mark.parametrize(
    ("unranked", "last", "due_at"),
    [
        pytest.param(Unranked("access"), RankingRun(1000, 20, 5000), 1180, id="access waits only for the pause"),
        pytest.param(changed(5000), RankingRun(1000, 20, 5000), 1180, id="so do many changes"),
        pytest.param(changed(100, last=1010), RankingRun(0, 20, 5000), 1015, id="many, gone quiet"),
        pytest.param(changed(100, last=1059), RankingRun(0, 20, 5000), 1060, id="many, never quiet"),
        pytest.param(changed(99), RankingRun(0, 20, 5000), 3000, id="under a fiftieth"),
        pytest.param(changed(19), RankingRun(0, 0.1, 30), 1060, id="few, in a small index"),
        pytest.param(changed(1), RankingRun(-DAY, 900, 10**6), 1000 + DAY / 4, id="one, in a huge index"),
        pytest.param(changed(1), None, 1005, id="never ranked"),
        pytest.param(changed(1), RankingRun(0, 1, 0), 1005, id="ranked while empty"),
        pytest.param(Unranked(expected=Changes(0, 1000, 1000)), RankingRun(0, 2, 50), 1200, id="a killed writer"),
    ],
)
def test_when_a_ranking_falls_due(unranked, last, due_at):
    assert not is_due(unranked, last, due_at - 0.1)
    assert is_due(unranked, last, due_at)


def test_nothing_is_due_without_a_change():
    assert not is_due(Unranked(), None, DAY)
    assert not is_due(Unranked(), RankingRun(0, 1, 10), 365 * DAY)


def post(store, *rows):
    assert import_rows(store, from_json(list(rows))).errors == []


def ranked_long_ago(silk):
    silk.load({"id": 1, "text": "alpha"})
    silk.store.rankings.put(LAST_RUN, RankingRun(0, 10, 1))


def test_one_posted_document_is_searchable_at_once_and_ranked_later(silk):
    ranked_long_ago(silk)
    post(silk.store, {"id": 2, "text": "beta"})
    assert len(silk.found("beta")) == 1
    assert rank_if_due(silk.store) is None
    assert not ranking_is_due(silk.store, time.time() + 500)
    assert ranking_is_due(silk.store, time.time() + 1000)
    assert rank(silk.store, only_if_requested=True).pages == silk.store.rankings.get(LAST_RUN).pages == 2
    assert not read_unranked(silk.store)


def test_a_row_that_turns_private_is_ranked_at_once_and_by_one_worker(silk):
    silk.configure("trust_this_machine = true")
    ranked_long_ago(silk)
    post(silk.store, {"id": 1, "text": "alpha", "groups": ["staff"]})
    assert ranking_is_due(silk.store, time.time())
    with silk.store.leases().holding(LEASE):
        assert not ranking_is_due(silk.store, time.time())
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(rank_if_due, [silk.plain_store(), silk.plain_store()]))
    assert runs.count(None) == 1


def writes_pages(asked):
    return "_bulk" in asked.path and b'-pages"' in asked.body


def test_a_page_that_lands_after_a_ranking_has_read_the_index_is_not_forgotten(silk, relay):
    ranked_long_ago(silk)

    def rank_first(asked):
        if writes_pages(asked):
            relay.fault = None
            rank(silk.plain_store())

    relay.fault = rank_first
    post(silk.store, {"id": 2, "text": "beta"})
    assert silk.store.rankings.get(LAST_RUN).pages == 1
    assert rank(silk.store, only_if_requested=True).pages == 2


def test_changes_that_are_counted_during_a_ranking_remain(silk, relay):
    ranked_long_ago(silk)
    count_changes(silk.store, 30)

    def change_meanwhile(asked):
        if "scroll" in asked.path:
            relay.fault = None
            count_changes(silk.store, 3)

    relay.fault = change_meanwhile
    rank(silk.store)
    assert read_unranked(silk.store).counted.pages == 3


def test_a_page_is_ranked_though_its_writer_failed_before_counting_it(silk, relay):
    ranked_long_ago(silk)

    def fail_after_the_page(asked):
        if writes_pages(asked):
            relay.fault = None
            relay.forward(asked)
            return Reply("{}", 500)
        return None

    relay.fault = fail_after_the_page
    with pytest.raises(EngineError):
        post(silk.store, {"id": 2, "text": "beta"})
    assert ranking_is_due(silk.store, time.time() + DAY)
    assert rank(silk.store, only_if_requested=True).pages == 2


def test_tidying_finishes_the_removal_of_a_site_and_asks_for_a_ranking(silk):
    ranked_long_ago(silk)
    tidy(silk.store, time.time())
    assert len(silk.indexed()) == 1
    silk.store.site_records.delete(ROWS.id)
    tidy(silk.store, time.time())
    assert silk.indexed() == []
    assert ranking_is_due(silk.store, time.time())
