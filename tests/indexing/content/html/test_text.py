import pytest

from indexing.content.copies import MAX_HTML_BYTES
from indexing.content.formats.document import MAX_TEXT_CHARACTERS
from indexing.content.html.nesting import MAX_DEPTH, flattened
from indexing.records.recipe import Recipe
from tests.indexing.content.pages import SITE, learned, prose, read

STORY = [
    "The garden spider builds a new web each night, and eats the old one to recover the protein in it.",
    "She starts with a bridge thread, which the wind carries across a gap until it catches on a twig.",
    "From the middle of that thread she drops a second, and so fixes the hub where all the spokes meet.",
    "A dry spiral holds the spokes in place while she lays the sticky one, working from the rim inwards.",
    "The whole job takes about an hour, and uses some twenty metres of silk from four different glands.",
    "By morning the dew has loaded every thread, and the web is at its easiest for a walker to find.",
]


def themed(number):
    return (
        f"<title>Topic {number} | Silk Handbook</title>"
        "<div><a href=/>Start</a></div><div><a href=/shop>Emporium</a></div>"
        f"<h1>Topic {number}</h1><p>{prose(number, 40)} <a href=/cited>a source</a></p>"
        f"<div>Built at 10:{number:02} by the guild</div>"
    )


def test_menus_stay_searchable_outside_the_main_content():
    page = read("<nav>Menu</nav><header>Top</header><main>Orb</main><aside>Side</aside><footer>End").page
    assert (page.body, page.rest.split()) == ("Orb", ["Menu", "Top", "Side", "End"])


def test_both_articles_in_main_are_content():
    assert read("<main><article>First</article><article>Second</article></main>").page.body == "First\nSecond"


def test_a_teaser_in_a_margin_does_not_displace_the_text():
    page = read("<div>The real text</div><aside><article>Another story</article></aside>").page
    assert (page.body, page.rest) == ("The real text", "Another story")


def test_code_tables_lists_and_alt_text_are_kept_and_scripts_are_not():
    page = read(
        "<main><pre>spin(<b>web</b>)</pre><table><tr><td>a<td>b</table><ul><li>c<li>d</ul>"
        "<p>e<img alt='an orb'>f sp<i>id</i>er sil&shy;k"
        "<script>g</script><style>h{}</style><template>i</template>"
    ).page
    assert (page.body.split("\n"), page.rest) == (
        ["spin(web)", "a", "b", "c", "d", "e an orb f spider silk"],
        "",
    )


@pytest.mark.parametrize("name", ["shared-memory", "cookie-handling", "comments", "sidebar"])
def test_a_section_named_like_furniture_is_content(name):
    assert prose(2) in read(f"<main><p>{prose(1)}<section id={name}><p>{prose(2)}</section></main>").page.body


def test_an_unstructured_article_is_told_from_its_surroundings():
    story = "".join(f"<p>{line}</p>" for line in STORY)
    page = read(
        f"<html><body><div class=sidebar>Subscribe to our newsletter</div><div class=post>{story}</div>"
        "<div class=footer>All rights are reserved by the guild</div></body></html>"
    ).page
    assert page.body.split("\n") == STORY
    assert "newsletter" in page.rest and "reserved" in page.rest


def test_a_learned_template_leaves_the_text_the_title_and_the_link_text():
    found = read(themed(9), learned(map(themed, range(5))))
    assert (found.page.title, found.page.body) == ("Topic 9", f"Topic 9\n{prose(9, 40)} a source")
    assert all(word in found.page.rest for word in ("Emporium", "guild", "Silk Handbook"))
    assert found.links.content == {f"{SITE}/cited": ["a source"]}
    assert found.links.template == (f"{SITE}/", f"{SITE}/shop")


def test_copies_of_one_page_teach_no_template():
    copies = [f"{themed(1)}<p>Printed {day}" for day in ("Monday", "Tuesday", "Friday", "Sunday")]
    assert learned(copies).template.blocks == frozenset()


def test_the_content_hash_ignores_the_recipe():
    recipes = (Recipe(), learned(map(themed, range(5))), Recipe(content_selector="h1", ignore_selector="p"))
    pages = [read(themed(9), recipe).page for recipe in recipes]
    assert len({page.body for page in pages}) == 3
    assert len({page.content_hash for page in pages}) == 1


def test_selectors_override_the_markup():
    html = "<main>Decoy</main><div id=text>Wanted<p class=ad>Advert</div>"
    page = read(html, Recipe(content_selector="#text", ignore_selector=".ad")).page
    assert (page.body, page.rest) == ("Wanted", "Decoy\nAdvert")
    assert read(html, Recipe(content_selector="#absent")).page.body == "Decoy"


@pytest.mark.parametrize("talk", ["<article class=talk>Chat</article>", "<div class=talk><article>Chat"])
def test_the_ignore_selector_beats_content_markup(talk):
    page = read(f"<article>Story</article>{talk}", Recipe(ignore_selector=".talk")).page
    assert (page.body, page.rest) == ("Story", "Chat")


@pytest.mark.parametrize(
    "heading",
    [
        "<h2 id=hub>Hub<a href=#hub>¶</a></h2>",
        "<h2><a name=hub></a>Hub</h2>",
        "<a name=hub></a> <h2>Hub</h2>",
        "<section id=hub><h2>Hub</h2>",
        "<dl><dt id=hub>Hub</dt>",
    ],
)
def test_headings_keep_their_anchors(heading):
    assert read(f"<main><p>Intro</p>{heading}<p>Centre").page.sections == ((6, "hub", "Hub"),)


@pytest.mark.parametrize(
    ("head", "codec", "content_type", "text"),
    [
        (
            '<meta http-equiv=Content-Type content="text/html; charset=unicode">',
            "utf-16",
            "text/html",
            "Größe",
        ),
        ("", "utf-16", "text/html; charset=unicode", "Größe"),
        ("<meta charset=utf-16>", "utf-8", "text/html", "Größe"),
        ("<meta charset=iso-8859-1>", "cp1252", "text/html", "œuvre €"),
        ("<meta charset=iso-8859-1>", "utf-8-sig", "text/html", "Größe"),
        ("<meta charset=utf-8>", "koi8-r", "text/html; charset=koi8-r", "паук"),
        ("<meta charset=shift_jis>", "cp932", "text/html", "蜘蛛①"),
        ("<meta charset=nonsense>", "utf-8", "text/html; charset=nonsense", "Größe"),
    ],
)
def test_encodings(head, codec, content_type, text):
    assert read(f"<html>{head}<p>{text}".encode(codec), content_type=content_type).page.body == text


def test_a_table_of_a_million_rows_is_cut_at_the_limit():
    html = "<table>" + "".join(f"<tr><td>row{n}</td><td>of the ledger</td></tr>" for n in range(1_000_000))
    page = read(html).page
    assert "row100000\n" in page.body and "row999999" not in page.body
    assert page.note == f"Only the first {MAX_TEXT_CHARACTERS:,} characters were read."


def test_markup_past_the_limit_is_not_read():
    page = read(f"<p>Early<!--{' ' * MAX_HTML_BYTES}--><p>Late").page
    assert (page.body, page.note) == ("Early", "Only the first 10 MB were read.")


@pytest.mark.parametrize("tag", ["div", "b", "h1", "dl", "table", "main", "x-y"])
@pytest.mark.parametrize("closed", [True, False])
def test_deep_nesting_is_flattened_and_loses_no_word(tag, closed):
    html = f"<{tag}>w " * 20_000 + "<a href=/deep>bottom</a>" + f"</{tag}>" * 20_000 * closed + "<p>after"
    assert flattened(html).count(f"<{tag}>") == MAX_DEPTH
    found = read(html)
    words = f"{found.page.body} {found.page.rest}".split()
    assert (words.count("w"), words.count("bottom"), words.count("after")) == (20_000, 1, 1)
    assert found.follow == (f"{SITE}/deep",)


@pytest.mark.parametrize(
    "part",
    ["<tr><td><font>a</td>", "<li>a<br><img src=a>", "<div><span>a</div>", "<script>'<div>'</script><br>"],
)
def test_long_sloppy_markup_is_not_flattened(part):
    html = f"<table>{part * 3000}</table><h2>End</h2>"
    assert flattened(html) == html


@pytest.mark.parametrize(
    ("before", "run", "after"),
    [
        ("<title>", "a - ", "</title>"),
        ("<title>", "404 ", "x</title>"),
        ("<meta http-equiv=refresh content='", "1", "'>"),
        ("<meta http-equiv=refresh content='1", " ", "'>"),
        ("<style>", "/* ", "</style>"),
        ("<style>", "@import (", "</style>"),
        ("<p style='color:a(", " ", "'>"),
    ],
)
def test_long_runs_that_make_patterns_backtrack_are_read(before, run, after):
    assert read(f"{before}{run * 100_000}{after}<p>Orb", link_header="<" * 60_000).page.body == "Orb"
