import json

import pytest

from tests.crawler.sites import fetched, pages, sitemap
from tests.web import hub, page


def scrapy(silk, *arguments, status=0):
    return silk.run("crawl", *arguments, program="scrapy", status=status)


def test_the_site_spider_takes_settings_exports_and_ranks(silk, web, tmp_path):
    site = web(hub({"/orb": page("Orb", "Sticky silk."), "/gone": None}))
    out = tmp_path / "pages.json"
    said = scrapy(silk, "site", "-a", f"url={site.url}", "-s", "USER_AGENT=Ours", "-O", out)
    assert "2 indexed, 0 unchanged, 0 duplicate, 0 skipped, 1 failed" in said
    assert {item["url"] for item in json.loads(out.read_text())} == {site.url, site.at("/orb")}
    assert {asked.headers["User-Agent"] for asked in site.log} == {"Ours"}
    why = silk.json("why", site.at("/orb"))
    assert (why["indexed"], why["found"], why["last_answer"]) == (True, f"linked from {site.url}", "HTTP 200")
    assert "Sticky silk." in why["text"]
    assert why["pagerank"] > 0
    assert why["next_due"] > why["last_visit"]
    assert "has not been found" in silk.run("why", site.at("/never"))


@pytest.mark.parametrize("start", ["/", "/maps/all.xml", "/docs/"])
def test_the_sitemap_spider_takes_only_listed_pages(silk, web, start):
    site = web({"/a": page("A", links=["/unlisted"]), "/b/c": page("C"), "/docs/": page("Docs"), **pages(1)})
    site.routes["/maps/all.xml"] = sitemap(site, ["/a", "/b/c"])
    site.routes["/robots.txt"] = f"Sitemap: {site.at('/maps/all.xml')}"
    scrapy(silk, "sitemap", "-a", f"url={site.at(start)}")
    assert silk.indexed() == ["/a", "/b/c"]
    assert "/unlisted" not in fetched(site)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["site"], "no site to crawl"),
        (["sitemap"], "Name a site or a sitemap"),
        (["site", "-a", "max_pages=many"], "max_pages must be"),
    ],
)
def test_a_wrong_command_fails_in_plain_words(silk, arguments, message):
    assert message in scrapy(silk, *arguments, status=1)


def test_a_first_crawl_that_finds_nothing_names_the_cause_and_can_be_repeated(silk, web):
    forbidden, missing = web(hub({}) | {"/robots.txt": "User-agent: *\nDisallow: /"}), web()
    said = silk.crawl(forbidden.url, missing.url, status=1)
    assert f"Nothing was indexed from {forbidden.url}: robots.txt keeps it out" in said
    assert f"Nothing was indexed from {missing.url}: The site answered: HTTP 404" in said
    del forbidden.routes["/robots.txt"]
    silk.crawl(forbidden.url)
    assert silk.indexed() == ["/"]
