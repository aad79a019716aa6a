import json
from datetime import UTC, datetime

import pytest

from indexing.content.copies import unpack
from tests.indexing.content.pages import SITE, copy_of, learned, read

GERMAN = "Die Kreuzspinne baut jede Nacht ein neues Netz und frisst das alte, um das Eiweiß zu behalten. " * 4


def linked(*things):
    return f'<script type="application/ld+json">{json.dumps({"@graph": things})}</script>'


def post(headline, date):
    return {"@type": "BlogPosting", "headline": headline, "datePublished": date}


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title> Orb\n webs &amp; more</title><h1>Other</h1>", "Orb webs & more"),
        ("<meta property=og:title content=Orb><h1>Other</h1>", "Orb"),
        (linked(post("Orb", "")), "Orb"),
        ("<body><svg><title>Icon</title></svg><h1>Orb</h1>", "Orb"),
        ("<title>Orb | Guild</title><meta property=og:site_name content=Guild>", "Orb"),
        ("<title>Guild: Orb</title><meta property=og:site_name content=Guild>", "Orb"),
        ("<title>Guild</title><meta property=og:site_name content=Guild>", "Guild"),
        ("<p>No name", "page"),
    ],
)
def test_titles(html, title):
    assert read(html).page.title == title


def test_a_title_that_every_page_has_gives_way_to_the_heading():
    pages = [f"<title>Guild</title><h1>Topic {number}</h1><p>Text {number}" for number in range(4)]
    assert read(pages[0], learned(pages)).page.title == "Topic 0"


@pytest.mark.parametrize(
    "head",
    [
        "<meta name=Description content=Wheels>",
        "<meta property=og:description content=Wheels>",
        linked({"@type": "Article", "description": "Wheels"}),
    ],
)
def test_descriptions(head):
    assert read(f"{head}<p>Orb").page.description == "Wheels"


@pytest.mark.parametrize(
    "html",
    [
        "<meta property=article:published_time content=2021-03-04T02:00:00+02:00>",
        "<meta name=citation_date content=2021/03/04>",
        "<meta name=date content='4 March 2021'>",
        linked({"@type": "WebSite", "datePublished": "2001-01-01"}, post("Orb", "2021-03-04")),
        "<article><time datetime=2021-03-04>then</time></article>",
        "<span itemprop=datePublished>March 4, 2021</span>",
    ],
)
def test_stated_dates(html):
    assert read(f"{html}<p>Orb").page.published == datetime(2021, 3, 4, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "html",
    [
        "<footer>© 2021 The guild. Updated 2021-03-04</footer>",
        *(f"<meta name=date content='{d}'>" for d in ("2021", "03/04/2021", "1970-01-01", "2999-01-02", "9" * 50)),
        "<meta property=article:modified_time content=2021-03-04>",
        "<article><time datetime=2021-03-04></time></article><article><time datetime=2021-03-05></time>",
        linked(*(post(f"Entry {day}", f"2021-03-0{day}") for day in (1, 2, 3))),
        '<script type="application/ld+json">{"datePublished": </script>',
        linked({"@type": ["Article"], "datePublished": {"a": 1}, "headline": [1]}),
    ],
)
def test_no_date_is_invented(html):
    assert read(f"{html}<p>Orb", path="/2021/03/04/orb").page.published is None


@pytest.mark.parametrize(
    ("html", "language", "stemmer"),
    [
        ("<html lang=pt-BR>Teia", "pt", "pt"),
        ("<meta property=og:locale content=fr_FR>Toile", "fr", "fr"),
        (f"<p>{GERMAN}", "de", "de"),
        (f"<html lang=en>{GERMAN}", "de", "de"),
        (f"<html lang=sv>{GERMAN}", "sv", "de"),
    ],
)
def test_languages(html, language, stemmer):
    page = read(html).page
    assert (page.language, page.stemmer) == (language, stemmer)


@pytest.mark.parametrize(
    ("directive", "noarchive", "nosnippet"),
    [
        ("NOARCHIVE", True, False),
        ("index, nosnippet", True, True),
        ("max-snippet:0", True, True),
        ("all", False, False),
    ],
)
def test_noarchive_and_nosnippet(directive, noarchive, nosnippet):
    for found in (read(f"<meta name=robots content='{directive}'>Orb"), read("Orb", robots_header=directive)):
        assert (found.page.noarchive, found.page.nosnippet) == (noarchive, nosnippet)


def test_a_directive_for_another_crawler_is_not_ours():
    assert not read("<meta name=otherbot content=noarchive>Orb", robots_header="otherbot: noarchive").page.noarchive


def test_a_stored_copy_is_compressed_and_exact():
    body = b"<p>caf\xe9" * 1000
    assert unpack(copy_of(body)) == body
    assert len(copy_of(body).packed) < len(body) / 10


def test_links_in_the_head():
    found = read(
        "<!-- <base href=/wrong/> --><base href=/docs/><link rel='Canonical' href=orb>"
        "<link rel=alternate type=application/atom+xml href=feed>"
        "<meta content='0; URL=next' http-equiv=Refresh>"
        "<a href='http://[bad'>x</a><a href=good>y</a><link rel=canonical href=planted>"
    )
    assert (found.canonical, found.refresh) == (f"{SITE}/docs/orb", f"{SITE}/docs/next")
    assert (found.feeds, found.follow) == ((f"{SITE}/docs/feed",), (f"{SITE}/docs/good",))


@pytest.mark.parametrize(
    ("title", "text", "missing"),
    [
        ("404 Not Found", "Try the menu.", True),
        ("Page not found | Guild", "Try the menu.", True),
        ("Guild", "Sorry, the page you requested could not be found.", True),
        ("Seite nicht gefunden", "Zur Startseite.", True),
        ("404 Not Found", "This status means that the server has no such page. " * 20, False),
        ("FileNotFoundError", "Raised when a file does not exist.", False),
        ("Room 404", "On the fourth floor.", False),
        ("404 ways to spin", "A list.", False),
    ],
)
def test_soft_404s(title, text, missing):
    assert read(f"<title>{title}</title><main>{text}</main>").says_not_found is missing
