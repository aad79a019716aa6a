import random

import pytest

from indexing.records.usage import Click
from indexing.search.retrieval.clicks import HALF_LIFE, click_shares


@pytest.fixture
def client(silk):
    texts = ["web " * (7 - n) + " ".join(f"p{n}w{i}" for i in range(20 + 4 * n)) for n in range(7)]
    silk.load(*({"url": f"https://a.test/{n}", "title": f"Page {n}", "text": text} for n, text in enumerate(texts)))
    return silk.client()


def shown(client, address):
    return client.get("/api/search?q=web&tickets=true", environ_base={"REMOTE_ADDR": address}).json["results"]


def click(client, address, hit, **changes):
    form = {"q": "web", "url": hit["page_url"], "ticket": hit["ticket"], **changes}
    return client.post("/api/click", data=form, environ_base={"REMOTE_ADDR": address}).status_code


def order(silk):
    silk.store.usage.refresh()
    return silk.found("web")


def test_a_good_page_at_rank_five_climbs_though_fewer_visitors_look_that_far(silk, client):
    good, chance = order(silk)[4], random.Random(0)
    for number in range(120):
        for hit in shown(client, address := f"192.0.2.{number}"):
            looks = chance.random() < 1 / hit["position"]
            if looks and chance.random() < (0.9 if hit["url"].endswith(good) else 0.15):
                assert click(client, address, hit) == 204
    assert order(silk)[0] == good
    stored = str([hit["_source"] for hit in silk.store.usage.scan()])
    assert "click" in stored and "192.0.2." not in stored


def test_one_client_clicking_a_thousand_times_moves_nothing(silk, client):
    before = [(result.url, result.score) for result in silk.search("web").results]
    for _ in range(10):
        hit = shown(client, "192.0.2.1")[4]
        assert {click(client, "192.0.2.1", hit) for _ in range(100)} == {204}
    silk.store.usage.refresh()
    assert [(result.url, result.score) for result in silk.search("web").results] == before


def test_only_a_result_that_was_shown_to_that_visitor_for_that_query_counts(client):
    hit = shown(client, "192.0.2.1")[0]
    assert click(client, "192.0.2.2", hit) == 400
    for change in (
        {"q": "other"},
        {"url": "https://a.test/6"},
        {"ticket": "5" + hit["ticket"][1:]},
        {"ticket": "é"},
    ):
        assert click(client, "192.0.2.1", hit, **change) == 400


def test_a_trail_evaporates_and_never_reaches_one():
    clicks = [Click("q", "u", 1, str(visitor), 0) for visitor in range(13)]
    assert [click_shares(clicks, HALF_LIFE * n)["u"] for n in range(3)] == pytest.approx([2 / 3, 1 / 2, 1 / 3])
