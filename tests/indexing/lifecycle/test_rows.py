"""Who holds a URL, and that every imported row is accounted for."""

import json

from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json
from tests.web import hub, page

TRUSTED = "trust_this_machine = true\n"


def load(silk, *rows):
    return import_rows(silk.store, from_json(list(rows)))


def test_rows_that_differ_by_fragment_are_each_kept_with_their_links_whole(silk):
    urls = ["https://a.test/#/case/1", "https://a.test/#/case/2", "https://a.test/faq#q1"]
    silk.load(*({"url": url, "html": f"<h1>A</h1><h2 id=x>B</h2>common word{n}"} for n, url in enumerate(urls)))
    client = silk.client()
    assert sorted(hit["url"] for hit in client.get("/api/search?q=common").json["results"]) == urls
    assert "word1" in client.get("/cache", query_string={"url": urls[1]}).text
    assert silk.json("why", urls[2])["indexed"]


def test_a_url_belongs_to_one_id(silk):
    first, second = ({"id": n, "url": "https://a.test/1", "text": f"word{n}"} for n in (101, 202))
    assert load(silk, first).added == 1
    assert "another row has the url" in load(silk, second).errors[0]["error"]
    assert load(silk, {"id": 202, "delete": True}).absent == 1
    assert silk.found("word101") == ["/1"]
    result = load(silk, first | {"url": "https://a.test/2"}, second, {"id": 101, "delete": True}, first | {"url": ""})
    assert (result.added, result.replaced, result.deleted, result.errors) == (2, 1, 1, [])
    assert silk.found("word202") == ["/1"] and silk.indexed() == ["/1", "/id-101"]


def test_a_private_row_is_refused_by_itself_where_it_cannot_be_kept_private(silk):
    rows = [*({"id": n, "text": f"word{n}"} for n in range(521)), {"id": "last", "text": "a", "groups": "b"}]
    said = silk.run("import", stdin="\n".join(map(json.dumps, rows)), status=1)
    assert "521 added" in said and "line 522" in said and "trust_this_machine" in said
    assert len(load(silk, {"id": 7, "text": "word7", "groups": "b"}).errors) == 1
    assert silk.seen_by_stranger("word7") == []  # what was stored of it is no longer for everyone


def test_a_row_stays_private_until_it_says_otherwise(silk):
    silk.configure(TRUSTED + '[[site]]\nurl = "https://a.test/hr/"\ngroups = ["hr"]')
    silk.load({"id": 1, "text": "alpha", "groups": "b"}, {"id": 2, "url": "https://a.test/hr/2", "text": "beta"})
    silk.load({"id": 1, "text": "alpha again"}, {"id": 2, "url": "https://a.test/2", "text": "beta"})
    assert silk.seen_by_stranger("alpha OR beta") == [] and len(silk.found("alpha OR beta")) == 2
    silk.load({"id": 1, "delete": True}, {"id": 1, "text": "alpha", "private": True})
    assert "members of b" in silk.why("https://imported.invalid/id-1").access
    silk.load({"id": 1, "text": "alpha", "public": True})
    assert silk.seen_by_stranger("alpha OR beta") == ["/id-1"]


def test_a_row_that_turns_private_takes_its_link_text_back_at_once(silk):
    silk.configure(TRUSTED)
    linking = {"id": 1, "html": '<main><p>See the <a href="https://a.test/open">quokka</a> for more on this.</main>'}
    silk.load({"url": "https://a.test/open", "text": "open"}, linking)
    assert silk.seen_by_stranger("quokka") == ["/id-1", "/open"]
    load(silk, linking | {"groups": "b"})
    assert silk.seen_by_stranger("quokka") == []
    silk.run("rank")
    assert silk.seen_by_stranger("quokka") == []


def test_neither_a_rule_nor_a_crawl_touches_a_row(silk, web):
    site = web(hub({"/products/1": page("One", "crawled"), "/products/2": None, "/a": page("A")}))
    silk.run("site", "add", site.url, "--exclude", "/products/*")
    silk.crawl()
    silk.load(*({"id": n, "url": site.at(f"/products/{n}"), "text": f"imported {n}"} for n in (1, 2)))
    silk.run("site", "add", site.url, "--max-pages", 50)
    silk.run("site", "add", site.url, "--exclude", "/none")
    assert "an imported row has this URL" in silk.crawl()
    assert len(silk.found("imported")) == 2 and silk.found("crawled") == []
    silk.load({"id": 1, "delete": True})
    silk.crawl()
    assert silk.found("crawled") == ["/products/1"]
    silk.run("site", "remove", site.url)
    assert silk.indexed() == ["/products/2"]
