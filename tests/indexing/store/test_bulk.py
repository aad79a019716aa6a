import pytest

from config.settings import EngineSettings
from indexing.store.connection import DocumentRefused, EngineError, connect
from indexing.store.index import Write
from tests.limits import MEGABYTE, each_item, error, operation_limit, proxy_limit, request_limit
from tests.silk import free_port

FLOOD = "blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark, index has a block];"
NO_SPACE = {"caused_by": {"type": "i_o_exception", "reason": "No space left on device"}}


@pytest.fixture
def index(silk, monkeypatch):
    monkeypatch.setattr("indexing.store.connection.LEAST_PATIENCE", 1.5)
    silk.store.client.patience = 0
    return silk.store.claims


def writes(index, *sizes):
    return [Write("index", index.name, str(n), {"filler": "x" * size}) for n, size in enumerate(sizes)]


@pytest.mark.parametrize("limit", [proxy_limit, request_limit, operation_limit])
def test_a_large_document_is_refused_alone_without_waiting_out_the_patience(index, relay, limit):
    index.client.patience = 3600
    relay.fault = limit()
    with pytest.raises(DocumentRefused) as raised:
        index.write(writes(index, 10, 2 * MEGABYTE, 10, 300_000), refresh=True)
    assert raised.value.is_too_large and not raised.value.is_outage
    assert sorted(hit["_id"] for hit in index.scan(_source=False)) == ["0", "2", "3"]


def test_a_malformed_document_is_refused_alone_whatever_it_says(index):
    bad = Write("index", index.name, "bad", {"site": {"a": "No space left on device"}})
    ((write, refusal),) = index.offer([bad, *writes(index, 10)], refresh=True).refused
    assert write is bad and not refusal.is_too_large and not refusal.is_disk_full
    assert index.count() == 1


def test_a_400_for_every_write_is_not_blamed_on_the_documents(index, relay):
    relay.fault = lambda asked: each_item(asked, 400, "index_closed_exception", "closed")
    with pytest.raises(EngineError, match="closed"):
        index.offer(writes(index, 10, 10))


def test_the_size_that_passes_is_remembered(index, relay):
    relay.fault = proxy_limit()
    index.write(writes(index, *[100_000] * 40))
    asked = len(relay.server.log)
    index.write(writes(index, *[100_000] * 40), refresh=True)
    sizes = [len(one.body) for one in relay.server.log[asked:]]
    assert MEGABYTE / 3 < max(sizes) <= MEGABYTE
    assert index.count() == 40


def test_a_large_document_outlasts_an_engine_that_is_busy_for_all(index, relay):
    index.client.patience = 60
    answers = iter([error(429, "rejected_execution_exception")] * 9)
    relay.fault = lambda _: next(answers, None)
    assert index.offer(writes(index, MEGABYTE), refresh=True).refused == []
    assert index.count() == 1


@pytest.mark.parametrize(
    ("fault", "is_full"),
    [
        (lambda asked: each_item(asked, 429, "cluster_block_exception", FLOOD), True),
        (lambda asked: each_item(asked, 403, "cluster_block_exception", "[12/index read-only / allow delete]"), True),
        (lambda asked: each_item(asked, 500, "translog_exception", "Failed to write", **NO_SPACE), True),
        (lambda _: error(500, "i_o_exception", "No space left on device"), True),
        (lambda _: error(403, "cluster_block_exception", "[FORBIDDEN/5/index read-only (api)]"), False),
        (lambda _: error(429, "rejected_execution_exception"), False),
        (lambda _: error(503, "unavailable_shards_exception"), False),
    ],
)
def test_trouble_with_the_whole_engine_is_an_outage_and_a_full_disk_is_called_that(index, relay, fault, is_full):
    relay.fault = lambda asked: fault(asked) if "_bulk" in asked.path else None
    with pytest.raises(EngineError) as raised:
        index.offer(writes(index, 200_000, 10))
    assert raised.value.is_outage
    assert raised.value.is_disk_full == ("disk is full" in str(raised.value)) == is_full


def test_blocked_index_creation_is_called_a_full_disk(silk, relay):
    blocked = error(403, "index_create_block_exception", "[FORBIDDEN/10/cluster create-index blocked (api)];")
    relay.fault = lambda asked: blocked if asked.method == "PUT" else None
    with pytest.raises(EngineError, match="disk is full"):
        silk.plain_store()


def test_an_engine_that_is_away_is_an_outage_and_a_bad_query_is_not(index):
    with pytest.raises(EngineError) as away:
        connect(EngineSettings(url=f"http://127.0.0.1:{free_port()}")).perform_request("GET", "/")
    with pytest.raises(EngineError) as bad:
        index.search({"sort": ["unmapped"]})
    assert away.value.is_outage and not bad.value.is_outage
