"""Crawls that are killed, and engines that fail under them."""

import os
import signal
import tempfile
from pathlib import Path
from threading import Event

import pytest

from silkline import node
from tests.crawler.sites import fetched, pages, word
from tests.silk import Silk, eventually
from tests.web import Reply, hub, page

SECTIONS = 4


@pytest.fixture
def site(web):
    """A chain of sections, so that it takes several batches. The last has a plainer copy of an early page."""
    routes, twin = {}, page("Twin")
    for n in range(SECTIONS):
        leaves = {f"/{word(n)}{path}": body.replace("All", word(n)) for path, body in pages(8).items()}
        onward = f"/{word(n + 1)}/" if n + 1 < SECTIONS else "/twin"
        routes |= leaves | {f"/{word(n)}/": page(f"Section {word(n)}", links=[*leaves, onward])}
    routes |= {"/": page("Home", links=[f"/{word(0)}/", "/twin-found-first"]), "/twin": twin}
    site = web(routes | {"/twin-found-first": twin})
    site.expected = sorted(routes)
    return site


def when_asked(site, path, action):
    """Act once, in the middle of a crawl."""
    body = site.routes[path]

    def answer(_):
        site.routes[path] = body
        action()
        return body

    site.routes[path] = answer


def is_write(asked, kind):
    return "_bulk" in asked.path and f'-{kind}"'.encode() in asked.body.partition(b"\n")[0]


def test_kills_at_each_kind_of_write_lose_nothing(silk, relay, site):
    moments = [
        lambda asked: is_write(asked, "pages"),
        lambda asked: is_write(asked, "urls") and b'"create"' in asked.body and b"zoca/" in asked.body,
        lambda asked: is_write(asked, "urls") and b'"indexed"' in asked.body,
        lambda asked: is_write(asked, "urls") and b'"duplicate"' in asked.body,
        lambda asked: is_write(asked, "pages") and b'"delete"' in asked.body,
        lambda asked: is_write(asked, "pages") and b'"update"' in asked.body,
    ]
    for moment in moments:
        process = silk.start("crawl", "--delay", "0", site.url)

        def kill(asked, moment=moment, process=process):
            if moment(asked):
                process.kill()
                return Reply(status=503)
            return None

        relay.fault = kill
        assert process.wait(120) == -signal.SIGKILL
    relay.fault = None
    assert "Waiting for another process" not in silk.crawl(site.url)
    assert silk.indexed() == site.expected
    assert all(page.pagerank for page in silk.store.pages.listed())
    assert len(fetched(site)) < 2 * len(site.expected)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_crawl_stopped_during_a_download_resumes(silk, site, number):
    when_asked(site, f"/{word(2)}/", lambda: process.send_signal(number))
    process = silk.start("crawl", "--delay", "0", site.url)
    _, errors = process.communicate(timeout=120)
    assert process.returncode != 0
    assert "Traceback" not in errors
    silk.crawl(site.url)
    assert silk.indexed() == site.expected
    assert site.paths().count("/") == 1


def test_a_busy_engine_is_waited_for(silk, relay, site):
    def reject():
        relay.fault = lambda _: Reply('{"error": {"type": "rejected_execution_exception"}}', 429)

    when_asked(site, f"/{word(1)}/", reject)
    process = silk.start("crawl", "--delay", "0", site.url)
    assert any("Waiting up to" in line for line in process.stderr)
    relay.fault = None
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert "Traceback" not in errors
    assert silk.indexed() == site.expected
    assert len(fetched(site)) == len(set(fetched(site)))


def test_an_engine_that_stays_away_stops_the_crawl(silk, relay, site):
    silk.configure("[elasticsearch]\npatience = 1")
    when_asked(site, f"/{word(1)}/", lambda: setattr(relay, "fault", lambda _: Reply("{}", 503)))
    said = silk.crawl(site.url, status=1)
    assert "answered 503" in said
    assert "Nothing is lost" in said
    relay.fault = None
    silk.crawl(site.url)
    assert silk.indexed() == site.expected


@pytest.fixture
def alone():
    """A Silkline with a node of its own, to harm."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        try:
            silk = Silk(home, node.ensure(home, print)[0].url)
            yield silk
            silk.close()
        finally:
            node.stop(home)


def test_a_full_disk_stops_the_crawl_and_marks_nothing_done(alone, site):
    alone.configure("[elasticsearch]\npatience = 0")

    def fill_disk(full):
        # The engine looks at its disk twice a minute. It then blocks writes, or lifts a block that has no cause.
        marks = (f"cluster.routing.allocation.disk.watermark.{name}" for name in ("low", "high", "flood_stage"))
        alone.store.client.cluster.put_settings(persistent=dict.fromkeys(marks, "1pb" if full else None))
        block = {"index.blocks.read_only_allow_delete": full or None}
        alone.store.client.indices.put_settings(index="_all", settings=block)

    when_asked(site, f"/{word(1)}/", lambda: fill_disk(True))
    assert "disk is full" in alone.crawl(site.url, status=1)
    fill_disk(False)
    assert alone.why(site.at(f"/{word(1)}/")).status == "queued"
    alone.crawl(site.url)
    assert alone.indexed() == site.expected


def test_a_real_restart_of_the_engine_is_waited_out(alone, site):
    alone.configure("[elasticsearch]\npatience = 180")
    running = node.find(alone.home)
    when_asked(site, f"/{word(1)}/", lambda: os.kill(running.pid, signal.SIGKILL))
    process = alone.start("crawl", "--delay", "0", site.url)
    eventually(lambda: node.find(alone.home) is None)
    assert node.ensure(alone.home, print)[0].url == running.url
    _, errors = process.communicate(timeout=240)
    assert process.returncode == 0, errors
    assert alone.indexed() == site.expected


def test_two_crawls_at_once_fetch_each_page_once(silk, web):
    routes, release = hub(pages(12)), Event()
    site = web(routes | {path: Reply(body, until=release) for path, body in pages(12).items()})
    processes = [silk.start("crawl", site.url)]
    site.wait_for_held(2)
    processes.append(silk.start("crawl", site.url))
    assert any("Waiting for another process" in line for line in processes[1].stderr)
    release.set()
    assert [process.wait(120) for process in processes] == [0, 0]
    assert sorted(fetched(site)) == silk.indexed() == sorted(routes)
