import pytest

from config.errors import SilklineError
from config.site_lists import ListedSite, read_site_list

BOTH = [ListedSite("https://a.test/docs/"), ListedSite("https://b.test/")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_editor_may_save_the_list(encoding, newline):
    text = newline.join(["# Bücher", "", " a.test/docs/ ", "https://b.test  # the blog", "b.test"])
    assert read_site_list(text.encode(encoding), "sites.txt") == BOTH


@pytest.mark.parametrize("name", ["sites.csv", "sites.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "\"a.test/docs/\"\n'b.test'",
        "“a.test/docs/”\n<https://b.test>",
        "URL\na.test/docs/\nb.test",
        'a.test/docs/,"Docs; new, shiny"\nb.test,Blog',
        "a.test/docs/\tDocs, new\nb.test",
        "Site;URL\nDocs;a.test/docs/\n;\nNode.js;b.test",
        "sep=;\nName;Netzadresse\nDocs;a.test/docs/\nBlog;b.test",
        'Our sites\n\nurl,notes\na.test/docs/,"two\nlines"\nb.test',
        "#,Website\n1,a.test/docs/\n2,b.test",
        "Node.js,https://a.test/docs/\nBlog,https://b.test",
    ],
)
def test_quotes_headers_and_further_columns(text, name):
    assert read_site_list(text.encode(), name) == BOTH


def test_a_comma_in_a_plain_list_is_part_of_the_url():
    sites = read_site_list(b"a.test/1,2;v=3\nlocalhost:8000", "sites.txt")
    assert [site.url for site in sites] == ["https://a.test/1,2;v=3", "http://localhost:8000/"]


def test_opml_gives_sites_with_their_feeds():
    opml = """
    <?xml version="1.0" encoding="ISO-8859-1"?>
    <opml><body><outline text="Bücher & more">
      <outline htmlUrl="https://a.test/blog/" xmlUrl="https://a.test/?feed=rss&copy=1&amp;b=2"/>
      <outline htmlUrl="" xmlurl="http://b.test:81/news/feed.xml"/>
      <outline xmlUrl="feed://c.test/rss"/>
    </outline></body></opml>"""
    assert read_site_list(opml.encode("latin-1"), "feeds.opml") == [
        ListedSite("https://a.test/blog/", "https://a.test/?feed=rss&copy=1&b=2"),
        ListedSite("http://b.test:81/", "http://b.test:81/news/feed.xml"),
        ListedSite("https://c.test/", "https://c.test/rss"),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a.test\n\n# note\nftp://b.test", "list, line 4: 'ftp://b.test'"),
        (b"not an address\na.test", "list, line 1: 'not an address'"),
        (b"a.test\ntodo", "list, line 2: 'todo'"),
        (b"https://a.test/ https://b.test/", "list, line 1: .* is not one web address"),
        (b"name,url\nDocs,a.test\nBlog,", "list, line 3: 'Blog' has no address in column 2"),
        (b"https://me:hunter2@a.test", r"list, line 1: 'https://\*\*\*@a.test'"),
        (b'<opml>\n<outline xmlUrl="ftp://a.test"/></opml>', "list, line 2: 'ftp://a.test'"),
        (b"<opml>\n<outline", "list, line 2: this is not valid OPML"),
        (b"<?xml version='1.0'?><urlset/>", "neither OPML nor a list"),
        (b"PK\x03\x04\0\0", "not a text file"),
        (b"# nothing yet\n", "lists no sites"),
    ],
)
def test_a_bad_file_names_the_line_and_value(data, message):
    with pytest.raises(SilklineError, match=message):
        read_site_list(data, "list")
