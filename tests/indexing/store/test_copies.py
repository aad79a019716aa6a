from base64 import b64encode
from dataclasses import asdict

import pytest

from indexing.lifecycle.pages import remove_pages, save_pages
from indexing.records.page import Capture, Copy, Links, Page
from indexing.records.reasons import Reason
from indexing.store.connection import EngineError
from indexing.store.copies import PART_BYTES
from indexing.store.index import Write
from indexing.urls import digest
from tests.limits import MEGABYTE, error, noise, proxy_limit

URL = "https://a.test/file"


def capture(size, seed=0, url=URL, kind="pdf", body="text"):
    page = Page(url, "site", "Title", body, file_type=kind, version=f"{size} {seed}")
    links = Links(url, "site", {f"https://a.test/{seed}": ["words"]})
    return Capture(page, links, Copy(url, "site", "application/octet-stream", noise(size, seed), 1.0))


def save(store, *captures):
    return save_pages(store, captures, store.pages.facts(one.page.url for one in captures))


def documents(index):
    return sorted(hit["_id"] for hit in index.scan(_source=False))


def test_a_copy_grows_shrinks_and_goes_with_no_part_left_behind(silk, relay):
    store, relay.fault = silk.store, proxy_limit()
    for size, count in ((PART_BYTES, 1), (5 * PART_BYTES + 1, 6), (2 * PART_BYTES, 2), (10, 1), (MEGABYTE, 3)):
        assert save(store, one := capture(size)).written == {URL}
        assert list(store.copies.read([URL])) == [one.copy]
        assert len(documents(store.copies)) == count
    remove_pages(store, [URL])
    assert documents(store.copies) == []


def test_a_write_that_stops_between_parts_leaves_the_earlier_copy(silk, relay):
    store = silk.store
    store.client.bulk_bytes = MEGABYTE
    save(store, first := capture(MEGABYTE))
    parts = iter([None])
    relay.fault = lambda asked: next(parts, error(500, "stop")) if b'"part_of":"' in asked.body else None
    with pytest.raises(EngineError):
        save(store, capture(3 * MEGABYTE, seed=1))
    relay.fault = None
    assert len(documents(store.copies)) > 3
    assert list(store.copies.read([URL])) == [first.copy]
    save(store, capture(10))
    assert documents(store.copies) == [digest(URL)]


def test_a_copy_with_a_wrong_or_missing_part_reads_as_missing(silk):
    copies = silk.store.copies
    save(silk.store, capture(MEGABYTE))
    part = documents(copies)[1]
    for action in ("update", "delete"):
        copies.write([Write(action, copies.name, part, {"packed": b64encode(noise(PART_BYTES, 9)).decode()})])
        assert list(copies.read([URL])) == []


@pytest.mark.parametrize(("limit", "body"), [(MEGABYTE, "long " * MEGABYTE), (200_000, "text")], ids=["page", "part"])
def test_a_refusal_leaves_an_earlier_page_whole_and_nothing_of_a_new_one(silk, relay, limit, body):
    store = silk.store
    save(store, first := capture(MEGABYTE))
    before = documents(store.copies)
    relay.fault = proxy_limit(limit)
    saved = save(store, capture(MEGABYTE, 1, body=body), capture(MEGABYTE, 2, f"{URL}2", body=body))
    assert [failure.reason for failure in saved.refused.values()] == [Reason.TOO_LARGE_TO_STORE] * 2
    assert saved.written == set()
    assert documents(store.copies) == before and list(store.copies.read([URL])) == [first.copy]
    assert list(store.links.every()) == [first.links]


def test_a_first_save_of_ordinary_pages_reads_none_of_them(silk, relay):
    store = silk.store
    asked = len(relay.server.log)
    save_pages(store, [capture(1000, n, f"{URL}{n}") for n in range(5)], {})
    paths = {one.path.partition("?")[0] for one in relay.server.log[asked:]}
    assert paths == {"/_bulk", f"/{store.tables.name}/_mget"}  # which counts them towards the next ranking


def test_the_sample_is_of_html_and_copies_of_format_1_are_read(silk):
    copies = silk.store.copies
    pages = [capture(size, 0, f"{URL}{size}", "html") for size in (10, PART_BYTES + 1, 2 * MEGABYTE)]
    save(silk.store, capture(10), *pages)
    old = [Copy(f"{URL}.{kind}", "site", f"text/{kind}", noise(MEGABYTE), 1.0) for kind in ("html", "rtf")]
    for copy in old:
        document = asdict(copy) | {"packed": b64encode(copy.packed).decode(), "shuffle": "0"}
        copies.write([Write("index", copies.name, digest(copy.url), document)])
    assert set(copies.sample("site", 32)) == {pages[0].copy, pages[1].copy, old[0]}
    assert list(copies.read(copy.url for copy in old)) == old
    save(silk.store, small := capture(10, url=old[1].url))
    assert list(copies.read([old[1].url])) == [small.copy]


def test_large_copies_are_read_a_few_at_a_time(silk, relay, monkeypatch):
    monkeypatch.setattr("indexing.store.copies.BATCH_BYTES", MEGABYTE)
    urls = [f"{URL}{n}" for n in range(5)]
    save(silk.store, *(capture(500_000, url=url) for url in urls))
    assert list(silk.store.copies.batches([*urls, URL])) == [urls[:2], urls[2:4], urls[4:]]
    asked = len(relay.server.log)
    assert next(silk.store.copies.read(urls)).url == urls[0]
    assert sum(digest(urls[2]).encode() in one.body for one in relay.server.log[asked:]) == 1  # for its size
