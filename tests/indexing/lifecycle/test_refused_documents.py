"""Crawls, imports and jobs behind an engine that limits the size of a request or a document."""

import json

import pytest

from indexing.jobs.ranking.job import rank
from indexing.lifecycle.changes import read_unranked, request_ranking
from indexing.records.page import Links
from indexing.records.site import ROWS
from tests.limits import MEGABYTE, each_item, noise, operation_limit, proxy_limit, request_limit
from tests.web import Reply, hub, page

LONG = "<p>".join(f"Paragraph {n} " + "of a very long treatise " * 40 for n in range(1300))
BULKY = page("Bulky", f"A short caption. <!-- {noise(2 * MEGABYTE).hex()} -->")


@pytest.mark.parametrize(("limit", "status"), [(proxy_limit, 413), (request_limit, 429)])
def test_a_crawl_fails_the_refused_url_alone(silk, relay, web, limit, status):
    robots = "User-agent: *\nDisallow: /secret\n" + "".join(f"Disallow: /{n}{chr(34) * 900}\n" for n in range(700))
    routes = {"/long": page("Long", LONG), "/bulky": BULKY, "/grows": page("Grows", "seedling"), "/secret": page("S")}
    site = web(hub(routes) | {"/robots.txt": Reply(robots, headers={"Content-Type": "text/plain"})})
    relay.fault = limit()
    reason = f"too large for the search engine, which answers HTTP {status}"
    for _ in range(2):
        said = silk.crawl(site.url)
        assert "1 failed" in said and f"{reason}: {site.at('/long')}" in said
        assert silk.indexed() == ["/", "/bulky", "/grows"]
        assert reason in silk.why(site.at("/long")).reason
    assert silk.store.robots.all() == [] and "/secret" not in site.paths()

    site.routes["/grows"] = page("Grows", f"tree {LONG}")
    assert "2 failed" in silk.crawl(site.url, "--force")
    assert silk.found("seedling") == ["/grows"] and reason in silk.why(site.at("/grows")).reason
    assert "seedling" in silk.client().get("/cache", query_string={"url": site.at("/grows")}).text

    relay.fault = None
    assert "0 failed" in silk.crawl(site.url)
    assert sorted(silk.found("treatise")) == ["/grows", "/long"]


@pytest.mark.parametrize("limit", [proxy_limit, operation_limit])
def test_an_import_fails_the_refused_row_alone(silk, relay, limit):
    rows = [{"id": 1, "text": "first"}, {"id": 2, "text": LONG.replace("<p>", "\n")}, {"id": 3, "text": "third"}]
    (file := silk.home / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    relay.fault = limit()
    for _ in range(2):
        assert "too large for the search engine" in silk.run("import", file, status=1)
        assert len(silk.indexed()) == len(list(silk.store.copies.scan(_source=False))) == 2


def test_a_page_with_too_many_links_keeps_the_first(silk, relay):
    targets = [f"https://b.test/{n}/{'x' * 1000}" for n in range(1200)]
    relay.fault = proxy_limit()
    silk.load({"url": "https://a.test/", "html": page("Directory", links=targets)})
    (links,) = silk.store.links.every()
    assert silk.found("directory") == ["/"]
    assert len(links.content) > 400 and list(links.content) == targets[: len(links.content)]


def test_ranking_passes_over_a_page_whose_update_is_refused(silk, relay):
    urls = [f"https://a.test/{name}" for name in "abc"]
    silk.load(*({"url": url, "text": url} for url in urls))
    links = Links(urls[0], ROWS.id, {urls[1]: ["poison"], urls[2]: ["wholesome"]})
    silk.store.links.write([silk.store.links.saving(links)])
    request_ranking(silk.store)
    relay.fault = lambda asked: each_item(asked, 400, "parsing_exception") if b"poison" in asked.body else None
    assert rank(silk.store).rewritten == 2
    assert not read_unranked(silk.store)


def test_rebuild_backup_and_cache_work_from_parts_and_a_refused_page_stays(silk, relay, web, tmp_path):
    site = web(hub({"/bulky": BULKY.replace("A short", "<i class=ad>advert</i> A short"), "/long": page("L", LONG)}))
    silk.crawl(site.url)
    silk.configure(f'[[site]]\nurl = "{site.url}"\nignore_selector = ".ad"')
    relay.fault = proxy_limit()
    said = silk.run("rebuild")
    assert "Rebuilt 3 pages" in said and f"refused {site.at('/long')}, so only its first" in said
    assert "advert" not in silk.why(site.at("/bulky")).text
    assert silk.found("treatise") == ["/long"] and "refused its whole text" in silk.why(site.at("/long")).reason
    assert "so it stays as it was" in silk.run("rebuild")

    silk.run("backup", tmp_path / "backup.zip")
    silk.run("restore", tmp_path / "backup.zip", "--overwrite")
    assert "short caption" in silk.client().get("/cache", query_string={"url": site.at("/bulky")}).text
    relay.fault = None
    silk.run("rebuild")
    assert "Paragraph 1299" in silk.why(site.at("/long")).text
