import gzip
import json
from datetime import UTC, datetime

import pytest

from indexing.content.formats.document import Unreadable
from indexing.content.listings import Entry, looks_like_listing, read_listing
from tests.silk import SHARED_DATA

SITEMAPS = SHARED_DATA / "sitemaps"
BASE = "https://site.test/maps/sitemap.xml"
NOON = datetime(2024, 5, 6, 12, tzinfo=UTC)


def urlset(*entries):
    return "<urlset>" + "".join(f"<url>{entry}</url>" for entry in entries) + "</urlset>"


def paths(body):
    body = body.encode() if isinstance(body, str) else body
    return [entry.url.removeprefix("https://site.test") for entry in read_listing(body, BASE)]


@pytest.mark.skipif(not SITEMAPS.is_dir(), reason="../shared/data/sitemaps is absent")
def test_published_sitemaps_give_their_counts():
    cases = json.loads((SITEMAPS / "expected.json").read_text())
    assert len(cases) == 19
    for case in cases:
        body = (SITEMAPS / case["file"]).read_bytes()
        entries = read_listing(body, case["served_at"] or BASE)
        assert len(entries) == case["expected_count"], case["file"]
        assert {entry.is_listing for entry in entries} == {case["kind"] == "index"}, case["file"]
        assert looks_like_listing(body) == (case["kind"] != "text"), case["file"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "prolog", ["", "\n <?xml version='1.0' encoding='UTF-8'?>", "<!-- <html> --><?xml-stylesheet href='a'?>"]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_sitemap_is_known_by_its_body(encoding, prolog, pack):
    body = pack((prolog + urlset("<loc>é</loc>")).encode(encoding))
    assert looks_like_listing(body)
    assert paths(body) == ["/maps/%C3%A9"]


@pytest.mark.parametrize(
    "body",
    [b"", b"<!doctype html><p>\nhttp://a.test/\n<urlset>", b"<feedback/>", b"a\nb\nhttp://a.test/", b"\0\1"],
)
def test_other_files_are_not_listings(body):
    assert not looks_like_listing(body)
    with pytest.raises(Unreadable, match="is not a sitemap or feed"):
        read_listing(body, BASE)


def test_text_sitemaps_and_double_gzip():
    body = b"# pages\r\nhttps://site.test/a?b&c\r\n\r\n/d\r\nhttp://[bad\r\n"
    assert paths(gzip.compress(gzip.compress(body))) == ["/a?b&c", "/d"]


def test_a_server_warning_before_the_declaration_is_passed():
    assert paths("<b>Warning</b>: oops\n<?xml version='1.0'?>" + urlset("<loc>/a</loc>")) == ["/a"]


def test_ampersands_survive_in_every_spelling():
    spellings = ["/?a&copy=1", "/?a&amp;copy=1", "/?a&#38;copy=1", "<![CDATA[/?a&copy=1]]>"]
    assert paths(urlset(*(f"<loc>{url}</loc>" for url in spellings))) == ["/?a&copy=1"] * 4


def test_only_page_urls_are_listed():
    body = urlset(
        "<loc>/a</loc><image:image><image:loc>/a.png</image:loc></image:image><xhtml:link href='/de'/>",
        "<loc>/b</loc><i:loc xmlns:i='urn:image'>/b.png</i:loc>",
        "<loc>mailto:a@site.test</loc>",
        "<loc>http://[bad</loc>",
        "<loc> </loc>",
    )
    assert paths(body) == ["/a", "/b"]


def test_an_index_lists_listings_under_any_prefix():
    body = b"<s:sitemapindex xmlns:s='urn:x'><s:sitemap><s:loc>/1.xml</s:loc></s:sitemap></s:sitemapindex>"
    assert read_listing(body, BASE) == [Entry("https://site.test/1.xml", is_listing=True)]


def test_a_file_cut_anywhere_keeps_only_its_whole_entries():
    body = urlset("<loc>/first</loc>", "<loc>/second</loc>")
    for end in range(len("<urlset>"), len(body)):
        assert paths(body[:end]) == ["/first", "/second"][: body[:end].count("</url>")]


def test_a_cut_gzip_file_keeps_its_whole_lines():
    pages = [f"/{number}.html" for number in range(2000)]
    found = paths(gzip.compress("\n".join(pages).encode())[:2000])
    assert len(found) > 100
    assert found == pages[: len(found)]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-05-06", NOON.replace(hour=0)),
        ("6 May 2024", NOON.replace(hour=0)),
        ("2024-05", NOON.replace(day=1, hour=0)),
        (" 2024-05-06T14:00+02:00 ", NOON),
        ("2024-05-06 12:00:00", NOON),
        ("Mon, 06 May 2024 08:00:00 EDT", NOON),
        ("Mon, 06 May 2024 14:00:00 +02:00", NOON),
        *[(bad, None) for bad in ("yesterday", "0000-00-00", "05/06/2024", "0001-01-01T00:00+01:00")],
    ],
)
def test_dates(text, moment):
    [entry] = read_listing(urlset(f"<loc>/a</loc><lastmod>{text}</lastmod>").encode(), BASE)
    assert entry.modified == moment
    assert moment is None or entry.modified.tzinfo is UTC


@pytest.mark.parametrize(
    ("text", "priority"), [("0", 0), (" 0.8", 0.8), ("0,8", 0.8), ("7", None), ("nan", None), ("high", None)]
)
def test_priorities(text, priority):
    [entry] = read_listing(urlset(f"<loc>/a</loc><priority>{text}</priority>").encode(), BASE)
    assert entry.priority == priority


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><channel><link>/</link><item><title>A&nbsp;B</title><link>/blog/a</link>"
        "<pubDate>Mon, 06 May 2024 12:00:00 GMT</pubDate></item></channel></rss>",
        "<rdf:RDF xmlns:rdf='urn:rdf' xmlns='urn:rss'><item rdf:about='https://site.test/blog/a'>"
        "<dc:date>2024-05-06T12:00:00Z</dc:date></item></rdf:RDF>",
        "<feed xmlns='urn:atom' xml:base='/blog/'><entry><link rel='enclosure' href='a.mp3'/><link href='a'/>"
        "<published>2020-01-01</published><updated>2024-05-06T12:00:00Z</updated></entry></feed>",
    ],
)
def test_feeds(feed):
    assert read_listing(feed.encode(), BASE) == [Entry("https://site.test/blog/a", NOON)]


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "note").write_text("private")
    doctype = f'<!DOCTYPE urlset [<!ENTITY a "expanded"><!ENTITY b SYSTEM "{(tmp_path / "note").as_uri()}">]>'
    assert paths(doctype + urlset("<loc>/&a;&b;</loc>")) == ["/&a;&b;"]


def test_bombs_and_broken_gzip_are_refused():
    with pytest.raises(Unreadable, match="unpacks to more than 100 MB"):
        read_listing(gzip.compress(b" " * 1_000_000) * 101, BASE)
    with pytest.raises(Unreadable, match="broken gzip"):
        read_listing(b"\x1f\x8bnonsense", BASE)
