import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from threading import Event

from tests.crawler.sites import fetched, pages, sitemap, tagged
from tests.silk import eventually
from tests.web import Reply, hub, page, redirect

# Loaded by the crawl's own process, so that no name server is asked.
FORGET_NAMES = """
import aiohttp

async def resolve(*arguments, **options):
    raise OSError(None, "Domain name not found")

aiohttp.DefaultResolver.resolve = resolve
"""


def age(silk, seconds):
    """As if the crawler had been off for so long."""
    urls = silk.store.urls
    states = [state for state in urls.where({"match_all": {}}) if state.due_at]
    older = [replace(s, visited_at=s.visited_at - seconds, due_at=s.due_at - seconds) for s in states]
    urls.write(map(urls.changing, states, older))


def test_recrawl_takes_what_is_due_and_learns_from_it(silk, web):
    site = web(hub({"/still": tagged(page("Still")), "/news": page("News", "Monday")}))
    silk.crawl(site.url)
    site.log.clear()
    silk.run("crawl", "recrawl", program="scrapy")
    assert fetched(site) == []
    age(silk, 7 * 86400)
    assert len(silk.indexed()) == 3
    site.routes["/news"] = page("News", "Tuesday")
    assert "1 indexed, 2 unchanged" in silk.run("crawl", "recrawl", program="scrapy")
    assert [asked.status for asked in site.log if asked.path == "/still"] == [304]
    assert silk.found("tuesday") == ["/news"]
    assert silk.why(site.at("/news")).next_due < silk.why(site.at("/still")).next_due


def test_a_newer_lastmod_brings_the_visit_forward(silk, web):
    site = web({"/": page("Home"), "/a": page("A"), "/b": page("B"), "/c": page("C")})

    def list_with(*dates):
        elements = [f"<lastmod>{date}</lastmod>" for date in dates]
        site.routes["/sitemap.xml"] = sitemap(site, dict(zip(("/a", "/b", "/c"), elements, strict=True)))

    list_with("2020-01-01", "2020-01-01", "2999-01-01")
    silk.crawl(site.url)
    site.log.clear()
    list_with("2020-01-01", "2020-02-01", (datetime.now(UTC) + timedelta(seconds=5)).isoformat())
    silk.crawl()
    assert sorted(fetched(site)) == ["/b", "/c"]


def test_pages_go_on_evidence_only_and_can_come_back(silk, web):
    routes = hub(pages(9))
    paths = list(routes)[1:]
    site = web(routes)
    silk.crawl(site.url)
    answers = [Reply(status=status) for status in (404, 410, 401, 403)]
    answers += [page("Hidden", head='<meta name="robots" content="noindex">'), routes[paths[5]]]
    site.routes |= dict(zip(paths, [*answers, Reply(status=500), Reply(status=429)], strict=False))
    site.routes |= {"/": page("No links now"), "/robots.txt": f"User-agent: *\nDisallow: {paths[5]}"}
    silk.crawl("--force")
    assert silk.indexed() == ["/", *paths[6:]]
    assert silk.why(site.at(paths[0])).next_due
    assert "removes nothing" in silk.why(site.at(paths[6])).reason
    site.routes = routes
    silk.crawl("--force")
    assert silk.indexed() == sorted(routes)
    site.stop()
    assert "None of its pages were removed" in silk.crawl("--force", status=1)
    assert silk.indexed() == sorted(routes)


def test_a_name_that_stops_resolving_removes_nothing(silk, web, tmp_path):
    routes = hub(pages(3))
    url = web(routes).url.replace("127.0.0.1", "localhost")
    silk.crawl(url)
    (tmp_path / "sitecustomize.py").write_text(FORGET_NAMES)
    silk.env["PYTHONPATH"] = str(tmp_path)
    summary = silk.crawl("--force", status=1)
    assert "unknown host name (DNS)" in summary
    assert "None of its pages were removed" in summary
    assert silk.indexed() == sorted(routes)


def test_a_mass_removal_waits_for_the_operator(silk, web):
    site = web(hub(pages(14)))
    silk.crawl(site.url)
    lost = list(pages(11))
    site.routes |= dict.fromkeys(lost)
    assert f"silkline site confirm {site.url}" in silk.crawl("--force")
    assert len(silk.indexed()) == 15
    assert "held" in silk.why(site.at(lost[0])).reason
    assert "Removed 11 pages" in silk.run("site", "confirm", site.url)
    assert len(silk.indexed()) == 4


def test_a_maintenance_page_does_not_empty_a_small_site(silk, web):
    routes = hub(pages(3))
    site = web(routes)
    silk.crawl(site.url)
    site.routes = {"*": redirect("/wait", 302), "/wait": page("Back soon"), "/robots.txt": ""}
    assert "Held" in silk.crawl("--force")
    assert set(routes) <= set(silk.indexed())
    site.routes = routes
    assert "Held" not in silk.crawl("--force")
    assert silk.indexed() == sorted(routes)


def wait_for_visits(silk, urls, since):
    """Return once a visit to each URL has been stored."""
    eventually(lambda: sum(state.visited_at > since for state in silk.store.urls.by_url(urls).values()) == len(urls))


def test_a_site_that_moves_its_pages_and_moves_them_back_loses_none(silk, web):
    old, new = pages(14), pages(14, "/moved/")
    site = web(hub(old))
    silk.crawl(site.url)
    for source, target in ((old, new), (new, old)):
        site.routes = hub(target) | {a: redirect(b) for a, b in zip(source, target, strict=True)}
        late = list(source)[::2]  # some redirects are seen only after their targets
        release, began = Event(), time.time()
        site.routes |= {path: replace(site.routes[path], until=release) for path in late}
        process = silk.start("crawl", "--delay", "0", "--force")
        wait_for_visits(silk, [site.at(path) for path in target], began)
        release.set()
        said = "".join(process.communicate(timeout=120))
        assert process.returncode == 0, said
        assert "Held" not in said
        assert silk.indexed() == sorted(["/", *target])


def test_a_duplicate_takes_over_when_its_keeper_goes_or_changes(silk, web):
    first, second = tagged(page("First", "Gossamer")), tagged(page("Second", "Dragline"))
    naming = tagged(page("Third", "Funnel", head='<link rel="canonical" href="/c">'))
    copies = {"/a-copy": first, "/b-copy": second, "/c-copy": naming}
    site = web(hub({"/a": first, "/b": second, "/c": page("Original"), **copies}))
    silk.crawl(site.url)
    assert silk.indexed() == ["/", "/a", "/b", "/c"]
    site.routes |= {"/a": None, "/b": page("Second", "Rewritten"), "/c": None}
    silk.crawl("--force")
    assert silk.indexed() == ["/", "/a-copy", "/b", "/b-copy", "/c-copy"]


def test_a_worker_crawls_what_falls_due(silk, web):
    site = web({"/": page("Home", "Before")})
    silk.crawl(site.url)
    site.routes["/"] = page("Home", "Afterwards")
    age(silk, 2 * 86400)
    silk.start("worker", "--delay", "0")
    assert eventually(lambda: silk.found("afterwards")) == ["/"]


def test_a_page_that_goes_makes_room_in_the_budget(silk, web):
    site = web(hub(pages(4)))
    silk.configure(f'[[site]]\nurl = "{site.url}"\nmax_pages = 3')
    silk.crawl()
    gone = silk.indexed()[-1]
    del site.routes[gone]
    silk.crawl("--force")
    silk.crawl()
    assert len(silk.indexed()) == 3
    assert gone not in silk.indexed()
