"""No site waits for another, and none fails with another."""

import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from indexing.jobs.sites.editing import recrawl
from indexing.records.site import site_id
from tests.crawler.sites import fetched, pages, sitemap
from tests.silk import CHECKOUT, eventually
from tests.web import Reply, hub, page

ENDLESS = ("crawl", "recrawl", "-s", "SILKLINE_SCHEDULED=1", "-s", "DOWNLOAD_DELAY=0")
# Each is loaded by the crawl's own process.
HASTY = "import crawler.run.closing as closing; closing.SETTLE_SECONDS = 0.5"
FEW_HOSTS = "import crawler.frontier.leasing as leasing; leasing.MAX_HOSTS, leasing.TURNOVER = 2, 1"
BUGGY = """
import indexing.lifecycle.visits as visits
store_pages = visits._Batch.store_pages
def failing(batch):
    return 1 / 0 if any("/bug" in url for url in batch._extracted()) else store_pages(batch)
visits._Batch.store_pages = failing
"""


def patched(silk, source):
    (silk.home / "sitecustomize.py").write_text(
        f"import sys\nif 'scrapy' in sys.orig_argv:\n    exec({source!r}, {{}})"
    )
    silk.env["PYTHONPATH"] = f"{silk.home}:{CHECKOUT}"


def endless(silk):
    with (silk.home / "crawl.log").open("w") as log:
        return silk.start(*ENDLESS, program="scrapy", stdout=log, stderr=log)


def passes(silk, site):
    history = silk.store.histories.get(site_id(site.url))
    return len(history.passes) if history else 0


def change(silk, site, **changes):
    silk.store.site_records.change(site_id(site.url), lambda stored: replace(stored, **changes))


@pytest.fixture
def stuck(web):
    """A site whose pass does not end until the test does."""
    return web(hub({"/stuck": Reply(page("Stuck"), until=threading.Event())}, "Stuck"))


def test_a_site_is_crawled_settled_and_recorded_while_others_hang(silk, web, stuck):
    slow = web(hub(pages(9, "/slow/")) | {"/robots.txt": "User-agent: *\nCrawl-delay: 60"})
    silk.run("site", "add", stuck.url, slow.url)
    patched(silk, FEW_HOSTS)
    endless(silk)
    stuck.wait_for("/stuck")
    site = web(hub(pages(3)))
    silk.run("site", "add", site.url)
    eventually(lambda: passes(silk, site) == 1, 20)
    gone = next(iter(pages(3)))
    del site.routes[gone]
    recrawl(silk.store, silk.store.site_records.get(site_id(site.url)))
    eventually(lambda: passes(silk, site) == 2, 20)
    assert gone not in silk.indexed() and len(silk.indexed()) == 4
    assert passes(silk, stuck) == passes(silk, slow) == 0


def test_a_site_does_not_wait_for_another_on_its_host(silk, web):
    never = threading.Event()
    held = {path: Reply(body, until=never) for path, body in pages(8, "/big/").items()}
    site = web({"/big/": page("Big", links=held), **held, "/new/": page("New", "fresh")})
    silk.run("site", "add", site.at("/big/"))
    endless(silk)
    site.wait_for_held(8)
    silk.run("site", "add", site.at("/new/"))
    assert eventually(lambda: silk.found("fresh"), 20) == ["/new/"]


def test_a_long_pass_settles_as_it_goes(silk, web):
    site = web(hub(pages(3)))
    silk.crawl(site.url)
    gone, waiting, _ = pages(3)
    site.routes |= {gone: None, waiting: Reply(page("Later"), until=threading.Event())}
    recrawl(silk.store, silk.store.site_records.get(site_id(site.url)))
    patched(silk, HASTY)
    endless(silk)
    eventually(lambda: gone not in silk.indexed(), 20)
    assert passes(silk, site) == 1


def test_a_pause_and_a_rule_stop_the_requests_that_wait_for_their_turn(silk, web):
    site = web(hub(pages(40, "/many/")) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3"})
    silk.run("site", "add", site.url)
    endless(silk)
    eventually(lambda: len(fetched(site)) > 2)
    change(silk, site, paused=True)
    eventually(lambda: passes(silk, site) == 1, 10)
    at_pause = len(fetched(site))
    change(silk, site, paused=False)
    eventually(lambda: len(fetched(site)) > at_pause, 10)
    silk.run("site", "add", site.url, "--exclude", "/many/*")
    at_rule = len(fetched(site))
    eventually(lambda: passes(silk, site) >= 2 and not silk.store.live_progress(), 20)
    assert at_pause < 20 and len(fetched(site)) < at_rule + 10 and silk.indexed() == ["/"]


def test_a_feed_is_heard_about_a_page_that_the_same_pass_has_visited(silk, stuck):
    stuck.routes |= {"/news": page("News", "before"), "/sitemap.xml": sitemap(stuck, ["/news"])}
    silk.run("site", "add", stuck.url)
    endless(silk)
    eventually(lambda: silk.found("before"))
    announced = f"<lastmod>{datetime.now(UTC).isoformat()}</lastmod>"
    stuck.routes |= {"/news": page("News", "after"), "/sitemap.xml": sitemap(stuck, {"/news": announced})}
    urls = silk.store.urls
    listings = [state for state in urls.where(None) if state.url.endswith("sitemap.xml")]
    urls.write(urls.changing(state, replace(state, due_at=0)) for state in listings)
    assert eventually(lambda: silk.found("after"), 20) == ["/news"]


def test_a_site_that_is_set_up_wrongly_fails_alone_and_shows_until_it_is_mended(silk, web):
    site = web({"/good/": page("Good", "healthy"), "/locked/": page("Locked", "guarded")})
    auth = 'auth = {type = "bearer", token_file = "token"}'
    entries = f'[[site]]\nurl = "{site.at("/good/")}"\n[[site]]\nurl = "{site.at("/locked/")}"\n'
    silk.configure(f"trust_this_machine = true\n{entries}{auth}")
    assert "Cannot read the secret" in silk.crawl(status=1)
    assert silk.indexed() == ["/good/"] and silk.why(site.at("/good/")).pagerank
    assert [bool(row["fault"]) for row in silk.json("status")["sites"]] == [False, True]
    assert f"{site.at('/locked/')} is failing: Cannot read the secret" in silk.run("status")

    process = endless(silk)
    eventually(lambda: silk.store.faults.all()[0].passes == 2)
    (silk.home / "other").write_text("s3cret-token")
    mended = auth.replace('"token"', '"other"')
    (silk.home / "silkline.toml").write_text(f"trust_this_machine = true\n{entries}{mended}")
    eventually(lambda: silk.found("guarded") and not silk.store.faults.all(), 20)
    assert process.poll() is None


def test_a_fault_in_storing_one_page_is_that_pages_alone(silk, web):
    site = web(hub({"/bug": page("Bug"), **pages(3)}))
    patched(silk, BUGGY)
    process = silk.start("crawl", "site", "-a", f"url={site.url}", "-s", "DOWNLOAD_DELAY=0", program="scrapy")
    assert "1 failed" in process.communicate(timeout=120)[1] and process.returncode == 0
    assert len(silk.indexed()) == 4 and "ZeroDivisionError" in silk.why(site.at("/bug")).reason


def test_scrapy_gets_the_counts_and_hears_of_settings_that_do_nothing(silk, web, tmp_path):
    site = web(hub({"/gone": None, **pages(2)}))
    given = ("DOWNLOAD_DELAY=0", "LOG_LEVEL=INFO", "ROBOTSTXT_OBEY=0", f"JOBDIR={tmp_path / 'job'}", "RETRY_TIMES=1")
    said = silk.run("crawl", "site", "-a", f"url={site.url}", *(f"-s{each}" for each in given), program="scrapy")
    assert "'silkline/indexed': 3" in said and "'silkline/failed': 1" in said
    assert [line.split()[0] for line in said.splitlines() if "has no effect" in line] == ["JOBDIR", "ROBOTSTXT_OBEY"]


def test_a_missing_ca_file_fails_its_own_site_alone(silk, web):
    healthy, other = web(hub({"/a": page("Alpha")})), web(hub({"/b": page("Beta")}))
    silk.configure(f'[[site]]\nurl = "{healthy.url}"\n[[site]]\nurl = "{other.url}"\nca_file = "absent.pem"')
    assert "absent.pem is missing" in silk.crawl(status=1)
    assert silk.indexed() == ["/", "/a"] and other.log == []


def test_an_inner_site_with_no_secret_does_not_fail_the_site_around_it(silk, web):
    site = web(hub({"/open": page("Open")}))
    auth = 'auth = { type = "basic", user = "crawler", password_env = "NOT_SET" }'
    silk.configure(
        f'trust_this_machine = true\n[[site]]\nurl = "{site.at("/a/")}"\n{auth}\n[[site]]\nurl = "{site.url}"'
    )
    assert "NOT_SET" in silk.crawl(status=1)
    assert silk.indexed() == ["/", "/open"]


@pytest.mark.parametrize("is_paused", [True, False], ids=["paused", "failing"])
def test_a_new_exclusion_holds_for_a_site_that_is_not_being_crawled(silk, web, is_paused):
    site = web(hub({"/kept": page("Kept"), "/dropped": page("Dropped")}))
    entry = f'[[site]]\nurl = "{site.url}"\n'
    silk.configure(entry)
    silk.crawl()
    change(silk, site, paused=is_paused)
    silk.configure(entry + 'exclude = ["/dropped"]\n' + ("" if is_paused else 'ca_file = "absent.pem"'))
    silk.crawl(status=None)
    assert silk.indexed() == ["/", "/kept"]
    assert ("is paused" if is_paused else "is failing") in silk.run("status")


def test_a_pause_that_a_host_asks_for_shows_in_status(silk, web):
    site = web({"/robots.txt": "", "*": Reply("", 429, {"Retry-After": "100"})})
    silk.run("site", "add", site.url)
    endless(silk)
    eventually(lambda: f"{site.host} is being left alone until" in silk.run("status"))


def test_a_stop_does_not_wait_for_a_host_that_hangs(silk, web):
    site = web(hub({"/hangs": Reply("", until=threading.Event())}))
    crawl = silk.start("crawl", site.url, "--delay", "0")
    site.wait_for("/hangs")
    crawl.terminate()
    assert "goes on from here" in "".join(crawl.communicate(timeout=120))
    state = silk.store.urls.resolved([site.at("/hangs")])[site.at("/hangs")]
    assert state.failures == 0  # as it would have, had the request run into its timeout
