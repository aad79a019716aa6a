import json
import os
import pty
import signal
import ssl
import time
from dataclasses import replace
from threading import Event

import pytest
import trustme
import urllib3

from silkline import node
from tests.silk import eventually, free_port
from tests.web import Reply, hub, page


def total(url, query):
    return urllib3.request("GET", f"{url}/api/search", fields={"q": query}, retries=3).json()["total"]


def test_up_starts_a_node_serves_the_sample_and_stops_what_it_started(silk):
    del silk.env["SILKLINE_ELASTICSEARCH_URL"]
    try:
        process, url = silk.serve("up", "--sample")
        assert eventually(lambda: total(url, "pheromones"))  # on the page that only the sitemap lists
        assert silk.json("engine", "status")["url"].startswith("http://127.0.0.1:")
        assert "in use" in silk.run("serve", "--port", url.rpartition(":")[2], status=1)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        assert node.find(silk.home) is None
        assert "not running" in silk.run("engine", "status", status=3)
    finally:
        node.stop(silk.home)
        silk.env["SILKLINE_ELASTICSEARCH_URL"] = silk.engine_url


def test_up_serves_during_the_crawl_and_recrawls_what_falls_due(silk, web):
    slow = Reply(page("Slow", "late"), until=Event())
    site = web(hub({"/news": page("News", "yesterday"), "/slow": slow}))
    process, url = silk.serve("up", site.url, "--delay", "0")
    eventually(lambda: total(url, "yesterday"))
    eventually(lambda: "under way" in urllib3.request("GET", url).data.decode())
    slow.until.set()
    eventually(lambda: total(url, "late") and not silk.store.live_progress())
    site.routes["/news"] = page("News", "today")
    state = silk.store.urls.by_url([site.at("/news")])[site.at("/news")]
    silk.store.urls.write([silk.store.urls.changing(state, replace(state, due_at=time.time()))])
    eventually(lambda: total(url, "today"))
    assert site.paths().count("/slow") == 1
    process.kill()

    def port_is_free():
        try:
            return not urllib3.request("GET", url, retries=False)
        except urllib3.exceptions.HTTPError:
            return True

    eventually(port_is_free)


def test_workers_share_hosts_and_fetch_no_page_twice(silk, web):
    pages = hub({f"/{n}": page(f"Page {n}", f"word{n}") for n in range(25)})
    sites = [web(pages) for _ in range(4)]
    silk.run("site", "add", *(site.url for site in sites))
    silk.env["SILKLINE_LOG_FORMAT"] = "json"
    workers = [silk.start("worker", "--delay", "0.4") for _ in range(2)]
    eventually(lambda: len(silk.indexed()) == 104 and not silk.store.live_progress(), 120)
    for worker in workers:
        worker.terminate()
    logs = [[json.loads(line) for line in worker.communicate()[1].splitlines()] for worker in workers]
    indexed = [sum(entry.get("indexed", 0) for entry in log) for log in logs]
    assert [worker.returncode for worker in workers] == [0, 0]
    assert sum(indexed) == 104 and all(indexed)
    for site in sites:
        assert all(site.paths().count(path) == 1 for path in pages)
        assert min(b.began - a.began for a, b in zip(site.log, site.log[1:], strict=False)) >= 0.4


def test_a_terminal_gets_a_live_display(silk, web):
    home = Reply(page("Home", "text"), until=Event())
    site = web({"/": home})
    ours, theirs = pty.openpty()
    silk.env["TERM"] = "xterm"
    process = silk.start("crawl", site.url, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"Crawling:" not in shown:
        shown += os.read(ours, 1 << 16)
    home.until.set()
    assert b"\x1b[" in shown
    assert "1 indexed" in process.communicate()[0]
    os.close(ours)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("SILKLINE_ELASTICSEARCH_URL", f"http://me:hidden@127.0.0.1:{free_port()}", "connection refused"),
        ("SILKLINE_ELASTICSEARCH_URL", "localhost:9200", "https://host:9200"),
        ("SILKLINE_INDEX", "Upper*", "SILKLINE_INDEX"),
        ("SILKLINE_CONFIG", "no-such.toml", "no-such.toml"),
    ],
    ids=["unreachable", "url", "prefix", "file"],
)
def test_a_bad_setting_gives_one_clear_line(silk, variable, value, cause):
    good, silk.env = silk.env, silk.env | {variable: value}
    for verb in (["status"], ["crawl", "http://127.0.0.1:1/"]):
        (line,) = silk.run(*verb, status=1).splitlines()
        assert cause in line and "hidden" not in line
    silk.env = good


def test_a_cluster_is_reached_with_its_ca_and_a_key_or_a_password(silk, web, relay):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(silk.home / "ca.pem")
    accepted = ("ApiKey a2V5", "Basic ZWxhc3RpYzpwdw==")
    gate = web(
        {"*": lambda a: relay.forward(a) if a.headers["Authorization"] in accepted else Reply("", 401)}, tls=context
    )
    plain = silk.env

    def run(*arguments, status, **variables):
        named = {f"SILKLINE_ELASTICSEARCH_{name}": str(value) for name, value in variables.items()}
        silk.env = plain | named | {"SILKLINE_ELASTICSEARCH_URL": gate.url}
        try:
            return silk.run(*arguments, status=status, stdin='{"id": 1, "text": "a", "groups": ["staff"]}')
        finally:
            silk.env = plain

    trusted = {"CA_FILE": silk.home / "ca.pem"}
    assert "CA_FILE" in run("status", status=1, API_KEY="a2V5")
    assert "401" in run("status", status=1, PASSWORD="wrong", **trusted)
    assert "1 added" in run("import", status=0, API_KEY="a2V5", **trusted)  # private, and so for a secured cluster
    assert "1 pages" in run("status", status=0, PASSWORD="pw", **trusted)


def test_a_users_own_config_module_does_not_shadow_ours(silk, web, tmp_path):
    (tmp_path / "config.py").write_text("raise SystemExit('shadowed')")
    site = web({"/": page("Home", "text")})
    worker = silk.start("worker", cwd=tmp_path, stderr=None)
    silk.run("site", "add", site.url)
    eventually(lambda: silk.indexed() == ["/"])
    assert worker.poll() is None
