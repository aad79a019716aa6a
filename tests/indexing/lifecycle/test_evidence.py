"""No page goes without evidence, and none stays against it."""

import ast
import threading
from dataclasses import replace

import pytest

from indexing.access import accounts
from indexing.records.reasons import Failure, Reason
from indexing.records.site import site_id
from indexing.wording import failure_words
from tests.crawler.sites import fetched, pages, tagged
from tests.forms import PASSWORD, fields_of, signed_in, submit
from tests.silk import CHECKOUT
from tests.web import Reply, hub, page

# Loaded by each parser process, which then stops when it is handed the word.
FRAGILE_PARSER = """
import os, sys
if "indexing.workers" in sys.orig_argv:
    import indexing.content.copies as copies
    decode = copies.html_text
    copies.html_text = lambda body, kind: os._exit(9) if b"landmine" in body else decode(body, kind)
"""


@pytest.mark.parametrize("count", [0, 6])
def test_the_loss_of_a_whole_site_is_held_however_small(silk, web, count):
    routes = hub(pages(count))
    site = web(routes)
    silk.crawl(site.url)
    site.routes = {}
    assert "silkline site confirm" in silk.crawl("--force", status=None)
    assert silk.indexed() == sorted(routes)


def test_a_site_that_is_gone_is_not_lost_a_page_at_a_time(silk, web):
    routes = hub(pages(6))
    site, first = web(routes), list(routes)[1]
    silk.crawl(site.url)
    site.routes = {}
    assert "Held" in silk.crawl(site.at(first))
    assert silk.indexed() == sorted(routes)
    site.routes = routes
    silk.crawl("--force")
    site.routes = routes | {first: None}
    site.log.clear()
    silk.crawl(site.at(first))
    assert first not in silk.indexed() and len(fetched(site)) == 2


def test_a_robots_header_counts_though_the_file_is_unchanged(silk, web):
    headers, unchanged = {}, tagged("Some words")

    def file(asked):
        reply = unchanged(asked)
        return replace(reply, headers=reply.headers | headers)

    site = web(hub({"/file.txt": file}))
    silk.crawl(site.url)
    headers["X-Robots-Tag"] = "noindex"
    silk.crawl("--force")
    assert silk.indexed() == ["/"]
    for header in ("noarchive", ""):
        headers["X-Robots-Tag"] = header
        silk.crawl("--force")
        assert silk.search("words").results[0].page.noarchive is bool(header)
    site.log.clear()
    silk.crawl("--force")
    assert [asked.status for asked in site.log if asked.path == "/file.txt"] == [304]


def test_a_page_leaves_the_results_at_its_unavailable_after_date(silk, web):
    def until(date):
        return page(date, "offer", head=f'<meta name="robots" content="unavailable_after: {date}">')

    site = web(hub({"/past": until("2020-01-01"), "/future": until("2999-01-01")}))
    silk.crawl(site.url)
    assert silk.found("offer") == ["/future"] and "unavailable_after" in silk.why(site.at("/past")).reason
    stored, _ = silk.store.pages.read(site.at("/future"))
    silk.store.pages.write(
        [silk.store.pages.saving(replace(stored, expires=1.0), silk.store.pages.facts([stored.url])[stored.url])]
    )
    assert silk.found("offer") == []


def test_a_parser_that_dies_keeps_the_good_page_and_it_is_tried_again(silk, web, tmp_path):
    site = web(hub({"/a": tagged(page("A", "before"))}))
    silk.crawl(site.url)
    site.routes["/a"] = tagged(page("A", "landmine"), '"2"')
    (tmp_path / "sitecustomize.py").write_text(FRAGILE_PARSER)
    healthy, silk.env = silk.env, silk.env | {"PYTHONPATH": f"{tmp_path}:{CHECKOUT}"}
    assert "1 failed" in silk.crawl("--force")
    silk.run("rebuild")
    assert silk.found("before") == ["/a"] and "stopped its parser" in silk.why(site.at("/a")).reason
    silk.env = healthy
    silk.crawl()
    assert silk.found("landmine") == ["/a"]


def test_a_depth_limit_is_for_its_run_alone(silk, web):
    site = web({"/": page("Home", links=["/a"]), "/a": page("A", links=["/b"]), "/b": page("B")})
    limited = (
        "crawl",
        "site",
        "-a",
        f"url={site.url}",
        "-a",
        "force=1",
        "-s",
        "DEPTH_LIMIT=1",
        "-s",
        "DOWNLOAD_DELAY=0",
    )
    silk.run(*limited, program="scrapy")
    assert silk.indexed() == ["/", "/a"]
    silk.crawl()
    silk.run(*limited, program="scrapy")
    assert silk.indexed() == ["/", "/a", "/b"] and site.paths().count("/b") == 1


@pytest.mark.parametrize("change", [("add", "--exclude", "/old/*"), ("remove",)])
def test_a_change_during_a_crawl_leaves_no_page_that_it_rules_out(silk, web, change):
    saved = threading.Event()
    old = {path: Reply(body, until=saved) for path, body in pages(5, "/old/").items()}
    site = web(hub(old))
    process = silk.start("crawl", "--delay", "0", site.url)
    site.wait_for(next(iter(old)))
    silk.run("site", change[0], site.url, *change[1:])
    saved.set()
    process.communicate(timeout=120)
    assert silk.indexed() == (["/"] if change[0] == "add" else [])


def test_a_preview_counts_the_held_pages_that_saving_would_drop(silk, web):
    site = web(hub(pages(12, "/old/")))
    silk.crawl(site.url)
    site.routes = {"/": site.routes["/"]}
    silk.crawl("--force")
    accounts.add_user(silk.store, "boss", PASSWORD, (), is_admin=True)
    admin, detail = signed_in(silk, "boss"), f"/admin/sites/{site_id(site.url)}"
    assert "would drop <b>12</b>" in submit(admin, detail, f"{detail}/rules", exclude="/old/*").text
    submit(admin, detail, f"{detail}/rules", exclude="/old/*", save="1")
    assert silk.indexed() == ["/"] and "removals held" not in admin.get(detail).text


def test_every_reason_has_words():
    assert all(failure_words(Failure(reason, "x", Failure(Reason.TLS))) for reason in Reason if reason)


def test_only_the_lifecycle_writes_urls_pages_and_copies():
    def writes(path):
        calls = (node.func for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
        names = (ast.unparse(call).removeprefix("self._").removeprefix("store.") for call in calls)
        return any(name.endswith(("urls.adding", "urls.changing", "pages.saving", "copies.saving")) for name in names)

    sources = (path for top in ("crawler", "indexing", "silkline", "webapp") for path in (CHECKOUT / top).rglob("*.py"))
    assert {path.parent.name for path in sources if writes(path)} == {"lifecycle"}


def test_a_stale_page_confirms_no_removal_that_it_did_not_show(silk, web):
    routes = hub(pages(24))
    site, paths = web(routes), list(pages(24))
    silk.crawl(site.url)
    accounts.add_user(silk.store, "boss", PASSWORD, (), is_admin=True)
    admin, detail, forms = signed_in(silk, "boss"), f"/admin/sites/{site_id(site.url)}", []
    for gone in (paths[:12], paths[12:]):
        site.routes = routes | dict.fromkeys(gone)
        silk.crawl("--force")
        forms.append(fields_of(admin, detail, "/confirm"))
    assert [admin.post(f"{detail}/confirm", data=form).status_code for form in forms] == [409, 303]
    assert silk.indexed() == sorted(["/", *paths[:12]])
