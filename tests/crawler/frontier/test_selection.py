import gzip
import re
from threading import Event

import pytest

from tests.crawler.sites import fetched, pages, sitemap, word
from tests.silk import eventually
from tests.web import Reply, hub, page, redirect


def test_every_form_of_sitemap_and_feed(silk, web):
    listed = pages(7)
    site = web(listed)
    paths = list(listed)
    urls = [site.at(path) for path in paths]
    packed = [gzip.compress(sitemap(site, [path]).encode()) for path in paths]
    parts = {
        "/sitemap.xml?from=1": Reply(sitemap(site, paths[:1]), headers={"Content-Type": "text/html"}),
        "/s.xml.gz": Reply(packed[1], headers={"Content-Encoding": "gzip"}),
        "/twice.xml.gz": Reply(gzip.compress(packed[2]), headers={"Content-Encoding": "gzip"}),
        "/plain.gz": packed[3],
        "/urls.txt": f"{urls[4]}\n",
    }
    children = "".join(f"<sitemap><loc>{site.at(path)}</loc></sitemap>" for path in [*parts, "/index"])
    feeds = "".join(f'<link rel="alternate" type="application/{kind}+xml" href="/{kind}">' for kind in ("rss", "atom"))
    site.routes |= parts | {
        "/": page("Home", head=feeds),
        "/robots.txt": f"Sitemap: {site.at('/index')}",
        "/index": f"<sitemapindex>{children}</sitemapindex>",
        "/rss": f'<rss version="2.0"><channel><item><link>{urls[5]}</link></item></channel></rss>',
        "/atom": f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{urls[6]}"/></entry></feed>',
    }
    assert "0 failed" in silk.crawl(site.url)
    assert silk.indexed() == sorted(["/", *paths])
    assert silk.why(urls[5]).found == f"listed in {site.at('/rss')}"


def test_links_redirects_and_canonicals_give_one_url_for_each_page(silk, web):
    def naming(url, title):
        return page(title, head=f'<link rel="canonical" href="{url}">')

    other = web({"*": page("Other port")})
    odd = ["http://[bad", "?s=ni%u011fde", "/a?utm_source=x#top", "/a;jsessionid=1", "/(S(abc))", other.url]
    routes = {
        "/links": page("Links", links=[*odd, "node.js"], head='<!-- <base href="/wrong/"> -->'),
        "/jobs": naming("www.site.test/jobs", "Jobs"),
        "/print": naming("/a", "Printable"),
        "/themed": naming("/", "Themed"),
        "/stub": page("Stub", head='<meta content="0; url=/refreshed" http-equiv="refresh">'),
        "/old": redirect("/new"),
        "/away": redirect(other.url),
        "/session": redirect("/session?PHPSESSID=abc", 302),
        "/big": page("Big", "Lots of words here. " * 65_000 + "finale"),
    }
    ends = {path: page(word(n)) for n, path in enumerate(("/a", "/new", "/refreshed", "/node.js"))}
    ends["/links?s=ni%u011fde"] = page("Escaped")
    site = web(hub(routes) | ends | {"/session?PHPSESSID=abc": page("Session")})
    silk.crawl(site.url)
    assert silk.indexed() == sorted(["/", "/links", "/jobs", "/themed", "/session", "/big", *ends])
    assert other.log == []
    assert len(site.paths()) == len(set(site.paths()))
    assert silk.why(site.at("/print")).duplicate_of == site.at("/a")
    assert silk.why(site.at("/old")).redirects_to == site.at("/new")


def test_a_start_url_that_redirects_to_its_folder_sets_the_scope_once(silk, web):
    inside = pages(2, "/docs/")
    site = web({"/docs": redirect("/docs/"), "/docs/": page("Docs", links=[*inside, "/blog"]), **inside})
    silk.crawl(site.at("/docs"))
    assert silk.indexed() == ["/docs/", *inside]
    assert "/blog" not in site.paths()
    assert "outside the scope" in silk.why(site.at("/blog")).reason
    site.log.clear()
    silk.crawl(site.at("/docs"))
    assert fetched(site) == []


def test_a_page_limit_keeps_the_best_pages_and_the_next_crawl_goes_on(silk, web):
    everything = pages(20)
    best = list(everything)[10:14]
    site = web(hub(everything))
    site.routes["/sitemap.xml"] = sitemap(site, dict.fromkeys(best, "<priority>1.0</priority>"))
    assert "page limit was reached" in silk.crawl(site.url, "--max-pages", 5)
    assert silk.indexed() == sorted(["/", *best])
    silk.crawl()
    assert sorted(fetched(site)) == silk.indexed() == sorted(["/", *everything])


def test_rules_of_each_site_and_a_change_of_them(silk, web):
    chain = {"/": page("Chain", links=["/a"]), "/a": page("A", links=["/b"]), "/b": page("B", links=["/c"])}
    deep, budgeted = web(chain | {"/c": page("C")}), web(hub(pages(9, "/many/"), "Many"))
    ruled = web(hub({"/in/a": page("In"), "/in/x.tmp": page("Temporary"), "/out": page("Out")}, "Ruled"))
    silk.configure(f'[[site]]\nurl = "{deep.url}"\ndepth = 2\n[[site]]\nurl = "{budgeted.url}"\nmax_pages = 4\n')
    silk.run("site", "add", ruled.url, "--include", "/in/*", "--exclude", "*.tmp")
    silk.crawl()
    assert (fetched(deep), fetched(ruled), len(fetched(budgeted))) == (["/", "/a", "/b"], ["/", "/in/a"], 4)
    assert "depth = 2" in silk.why(deep.at("/c")).reason
    assert "exclude = *.tmp" in silk.why(ruled.at("/in/x.tmp")).reason
    silk.run("site", "add", ruled.url, "--exclude", "/in/a")
    assert "/in/a" not in silk.indexed()
    silk.crawl()
    assert "/in/x.tmp" in silk.indexed()


@pytest.mark.parametrize("order", [("/slow", "/c"), ("/c", "/slow")], ids=["in flight", "already stored"])
def test_depth_is_by_the_shortest_way_whichever_answers_first(silk, web, order):
    routes = {
        "/": page("Home", links=["/slow", "/a"]),
        "/slow": Reply(page("Slow", links=["/c"]), until=Event()),
        "/a": page("A", links=["/b"]),
        "/b": page("B", links=["/c"]),
        "/c": Reply(page("C", links=["/d"]), until=Event()),
        "/d": page("D"),
    }
    site = web(routes)
    process = silk.start("crawl", "site", "-a", f"url={site.url}", "-s", "DEPTH_LIMIT=3", program="scrapy")
    site.wait_for("/c")  # by the long way
    for path in order:
        routes[path].until.set()
        eventually(lambda path=path: silk.why(site.at(path)).status == "indexed")
    assert process.wait(120) == 0
    assert silk.indexed() == sorted(routes)


def test_traps_end_by_themselves(silk, web):
    def endless(asked):
        path = asked.path
        if day := re.fullmatch(r"/calendar/(\d+)", path):
            return page(f"Day {day[1]}", "No events.", [f"/calendar/{int(day[1]) + n}" for n in (-1, 1, 7)])
        if path.startswith("/grow/"):
            return page("Growing", path, ["more/"])
        if path.startswith("/shop?"):
            return page("Shop", "Socks and hats.", [f"{path}&{f}=1" for f in "abcdefgh" if f"&{f}=" not in path])
        if hop := re.fullmatch(r"/hop/(\d+)", path):
            return redirect(f"/hop/{int(hop[1]) + 1}")
        return page("Our shop", f"Nothing at {path}, try the menu.")

    starts = ["/calendar/5000", "/grow/", "/shop?q=all", "/hop/0", "/ping", "/missing", "/sorry"]
    real = pages(3)
    loop = {"/ping": redirect("/pong"), "/pong": redirect("/ping"), "/sorry": page("Page not found")}
    site = web({"/": page("Home", links=[*starts, *real]), "*": endless, **loop, **real})
    summary = silk.crawl(site.url)
    for reason in ("crawler trap", "redirect loop", "more than 10 redirects", "soft 404"):
        assert reason in summary
    assert len(site.log) < 1000
    assert set(real) <= set(silk.indexed())
    assert not {"/missing", "/sorry"} & set(silk.indexed())


def test_sites_are_added_from_lists_and_removed_with_their_pages(silk, web, tmp_path):
    first, second, third = (web(hub(pages(1, f"/{name}/"), name)) for name in ("one", "two", "three"))
    (tmp_path / "sites.txt").write_text(f"# ours\n{first.url}\n")
    (tmp_path / "feeds.opml").write_text(f'<opml><body><outline htmlUrl="{second.url}"/></body></opml>')
    silk.run("site", "add", tmp_path / "sites.txt", tmp_path / "feeds.opml", third.url)
    silk.crawl()
    assert "its 2 pages" in silk.run("site", "remove", second.url)
    assert {s["url"]: s["pages"] for s in silk.json("site", "list")} == {first.url: 2, third.url: 2}
    assert silk.found("two") == []
    assert "not one of the sites" in silk.run("site", "remove", second.url, status=1)


def test_new_hosts_are_discovered_within_a_budget(silk, web):
    near, far = web(hub(pages(6, "/near/"), "Near")), web(hub(pages(1), "Far"))
    site = web({"/": page("Home", links=[near.url, far.url])})
    silk.configure(
        f'[crawl]\nallow_private = ["{near.host}", "{far.host}"]\n'
        f'[[site]]\nurl = "{site.url}"\ndiscover_hosts = 1\ndiscover_pages = 3'
    )
    silk.crawl()
    assert (len(silk.indexed()), len(fetched(near)), far.log) == (4, 3, [])
