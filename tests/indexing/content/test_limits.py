from indexing.content.html.links import MAX_LINK_CHARACTERS
from indexing.content.html.nesting import MAX_DEPTH
from indexing.content.record import MAX_SECTIONS, MAX_TERMS
from indexing.search.features.cached import cached_html
from tests.indexing.content.pages import copy_of, read
from tests.web import hub, page


def test_the_cached_view_bounds_nesting_as_the_crawler_does():
    html = "<base href=/other/>" + "<div>" * 60_000 + "<a href=a>orb</a>"
    shown = cached_html(read(html).page, copy_of(html), "orb")
    assert shown.count("<div>") == MAX_DEPTH
    assert 'href="http://site.test/other/a"' in shown
    assert "<mark>orb</mark>" in shown


def test_markdown_is_bounded_too():
    assert read("<div>" * 60_000 + "orb", path="/a.md", content_type="text/markdown").page.body == "orb"


def test_headings_and_terms_past_their_limits_are_plain_text():
    found = read("".join(f"<h2 id=a{n}><b>w{n}</b></h2>" for n in range(MAX_TERMS + 5))).page
    assert sum(bool(section.heading) for section in found.sections) == MAX_SECTIONS
    assert found.sections[-1].anchor == ""
    assert len(found.terms.split()) == MAX_TERMS
    assert found.body.endswith(f"w{MAX_TERMS + 4}")
    assert "10,000" in found.note


def test_a_long_base_does_not_multiply_a_page():
    found = read(f"<base href='/{'b' * 1900}/'>" + "".join(f"<a href={n}>x</a>" for n in range(6000)))
    assert MAX_LINK_CHARACTERS <= sum(map(len, found.follow)) < MAX_LINK_CHARACTERS + 2048


def test_outsized_pages_are_indexed_and_searchable(silk, web):
    word = "orb" * 40_000
    everywhere = f"<h1 id={word}>{word}</h1><b>{word}</b> --{word} <a href=/headings>{word}</a> weaver"
    pages = {
        "/headings": page("Many", "<h2>weaver</h2>" * 500_000),
        "/word": page(word, everywhere, head=f"<meta name=description content={word}>", lang=word),
    }
    site = web(hub(pages))
    silk.crawl(site.url)
    client = silk.client()
    assert sorted(silk.found("weaver")) == ["/headings", "/word"]
    for path in ("/search?q=weaver", "/api/search?q=weaver", "/api/suggest?q=orb", "/api/suggest?q=wea"):
        response = client.get(path)
        assert response.status_code == 200
        assert len(response.text) < 50_000
    assert client.get("/cache", query_string={"url": site.at("/word"), "q": "orb"}).status_code == 200
