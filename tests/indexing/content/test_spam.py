import pytest

from tests.indexing.content.pages import SITE, learned, prose, read

STUFFED = "cheap silk scarves " * 30


@pytest.mark.parametrize(
    "opening",
    [
        "<div hidden>",
        *(
            f"<div style='{style}'>"
            for style in (
                *("DISPLAY : none", "visibility:hidden", "opacity:0", "opacity:0.0", "font-size:0px"),
                *("position:absolute;left:-9999px", "color:white;background:#FFFFFF"),
                "color:rgb(255, 255, 255) !important;background-color:#fff",
            )
        ),
        "<style>p{margin:0} .seo{display:none}</style><div class=seo>",
        "<style>/* a {note} */ .seo{display:none}</style><div class=seo>",
        "<style>@import url(a;b.css); .1a,#seo{display:none}</style><div id=seo>",
    ],
)
def test_hidden_text_is_not_content_and_its_links_do_not_vote(opening):
    found = read(f"<main><p>Orb</p>{opening}Casino <a href=/bet>bets</a></div></main>")
    assert (found.page.body, found.page.rest) == ("Orb", "Casino bets")
    assert (found.links.content, found.links.template, found.follow) == ({}, (), (f"{SITE}/bet",))


@pytest.mark.parametrize(
    "opening",
    [
        "<div hidden=until-found>",
        "<div hidden role=tabpanel>",
        "<div style='opacity:0.5;font-size:0.9em;background-color:transparent'>",
        "<div style='color:inherit;background:inherit'>",
        "<style>@media print{.a{display:none}.b{display:none}}</style><div class='a b'>",
        "<style>/* old: } .a{display:none} */</style><div class=a>",
    ],
)
def test_text_that_a_visitor_can_see_is_content(opening):
    assert read(f"<main><p>Orb</p>{opening}Web</div></main>").page.body == "Orb\nWeb"


@pytest.mark.parametrize(
    ("html", "demotion"),
    [
        (f"<p>{STUFFED}", "keyword stuffing"),
        (f"<title>{STUFFED}</title><p>{prose(1, 30)}", "keyword stuffing"),
        (f"<p>{prose(1, 30)}<p hidden>{STUFFED}", "hidden keyword stuffing"),
    ],
)
def test_a_stuffed_page_is_demoted_and_casts_no_votes(html, demotion):
    found = read(f"{html}<p>See <a href=/shop>the shop</a>")
    assert (found.page.demotion, found.links.content) == (demotion, {})


@pytest.mark.parametrize(
    "html",
    [
        f"<pre>{STUFFED}</pre>",
        "<table>" + "<tr><td>supported<td>supported<td>missing" * 50,
        "<ul>" + "".join(f"<li>Fixed audio fault {number} in the audio mixer" for number in range(40)),
    ],
)
def test_honest_repetition_is_not_stuffing(html):
    assert read(f"<main>{html}").page.demotion == ""


@pytest.mark.parametrize(("rel", "followed"), [("NoFollow noopener", False), ("ugc", True), ("sponsored", True)])
def test_unendorsed_links_do_not_vote(rel, followed):
    found = read(f"<main>See <a href=/a rel='{rel}'>this</a> and <a href=/b>that</a>")
    assert (found.links.content, found.links.template) == ({f"{SITE}/b": ["that"]}, ())
    assert (f"{SITE}/a" in found.follow) is followed


def test_stuffing_that_is_learned_as_the_template_still_demotes():
    farm = [f"<h1>Offer {number}</h1><p>{STUFFED}<p>{prose(number, 9)}" for number in range(5)]
    page = read(farm[0], learned(farm)).page
    assert ("cheap" in page.rest, page.demotion) == (True, "keyword stuffing")


def test_a_nofollow_page_gives_no_links():
    found = read("<meta name=robots content=nofollow>See <a href=/a>this</a>")
    assert (found.follow, found.links.content) == ((), {})
