import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.content import unquotable
from indexing.records.page import Section
from indexing.search.features.cached import cached_html
from indexing.search.visibility.folded import FoldedPage
from tests.indexing.content.pages import copy_of, read
from tests.web import hub, page

HIDING = [
    "<p>open <span data-nosnippet>secret</span> door</p>",
    "<p>open<b data-nosnippet=false>secret</b>door</p>",
    "<p>open</p><section data-nosnippet><h2 id=secret>secret</h2><i data-nosnippet>a</i> secret</section>door",
    "<p>open door</p><nav>menu <a href=/a data-nosnippet>secret</a></nav>",
    "<p>open <img data-nosnippet alt=secret> door</p>",
    "<h1 data-nosnippet>secret</h1><h2 id=open-secret>open <span data-nosnippet>secret</span></h2>door",
    "<table><tr data-nosnippet><td>secret<td>secret<tr><td>open door</table>",
    "<pre>  open\n\n\u00ad é́ <span data-nosnippet>\n secret\n</span>\tdoor</pre>",
    "<p>open door</p><p>e<span data-nosnippet>\u0301 secret</span></p>",
    pytest.param(f"{'<div>' * 2000}open <div data-nosnippet><div>secret</div>secret</div> door", id="deep"),
]


def shown(html):
    return FoldedPage(read(html).page).page


@pytest.mark.parametrize("html", HIDING)
def test_marked_text_is_stored_and_not_shown(html):
    stored = read(html).page
    assert "secret" in stored.body + stored.rest
    for text in (repr(shown(html)), cached_html(shown(html), copy_of(html), "")):
        assert "secret" not in text
        assert "open" in text
        assert "door" in text


@pytest.mark.parametrize("html", HIDING[:-1])
def test_the_mark_changes_neither_the_text_nor_its_hash(html):
    marked, plain = read(html).page, read(html.replace("data-nosnippet", "data-other")).page
    assert (marked.body, marked.sections, marked.content_hash) == (plain.body, plain.sections, plain.content_hash)


@pytest.mark.parametrize("html", ["<html data-nosnippet><p>secret", "<body data-nosnippet>secret<p>secret"])
def test_a_whole_page_can_be_marked(html):
    assert shown(html).body == cached_html(shown(html), copy_of(html), "") == ""


def test_sections_move_with_their_text():
    found = shown("<p data-nosnippet>secret</p><h2 id=a>Fees <i data-nosnippet>new</i></h2>Ten<h2 id=b>Hours</h2>Six")
    assert found.body == "Fees\nTen\nHours\nSix"
    assert found.sections == (Section(0, "a", "Fees"), Section(9, "b", "Hours"))


def test_past_the_limit_more_is_hidden_and_never_less(monkeypatch):
    monkeypatch.setattr(unquotable, "MAX_SPANS", 2)
    assert shown("<p>" + "open <i data-nosnippet>secret</i> " * 5 + "door").body == "open … open … door"


@given(st.lists(st.tuples(st.sampled_from(["p", "span", "h2", "nav", "b", "li"]), st.booleans()), max_size=12))
def test_exactly_the_marked_words_are_left_out(elements):
    pieces = (f"<{tag}{' data-nosnippet' * hide}> w{n}x </{tag}>" for n, (tag, hide) in enumerate(elements))
    found = shown(f"<title>T</title>{''.join(pieces)}")
    assert [f"w{n}x" not in found.body + found.rest for n in range(len(elements))] == [hide for _, hide in elements]
    assert all(found.body.startswith(section.heading, section.start) for section in found.sections)


def test_a_visitor_finds_the_page_by_marked_text_and_sees_it_nowhere(silk, web):
    text = """Harbour fees are due <span data-nosnippet>quokka tariff</span> monthly.
        <div data-nosnippet><h2 id=quokka>Harbour quokka tariff</h2><p>The harbour quokka tariff is ten.</p></div>"""
    site = web(hub({f"/{name}": page(f"Dock {name}", f"{name} {text}") for name in ("north", "south")}))
    silk.crawl(site.url)
    assert sorted(silk.found("quokka")) == ["/north", "/south"]
    client = silk.client()
    assert "monthly" in client.get("/api/search?q=harbour").text
    for path in ("/search", "/api/search", "/api/search.atom", "/api/suggest", "/directory", "/cache"):
        for query in ("harbour", "tariff", "quok", "harbour q"):
            response = client.get(path, query_string={"q": query, "url": site.at("/north"), "correct": "false"})
            assert response.status_code == 200
            assert "quokka" not in response.text.lower(), (path, query)
