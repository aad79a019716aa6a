"""One crawl of a site with a template and no markup for it, and of its mirror."""

import pytest

from tests.indexing.content.pages import prose
from tests.web import hub, page

MANUAL = f"orbweaver {prose('manual', 300)}"
TERMS = prose("terms", 300)


def themed(title, text, head=""):
    return (
        f"<title>{title} | Silk Guild</title>{head}"
        f"<div><a href=/t1>Emporium</a></div><div>{prose('menu')}</div>"
        f"<h1>{title}</h1><p>{text}</p><div class=note>Marginalia on {title}</div><div>Colophon</div>"
    )


@pytest.fixture(scope="module")
def site(module_silk, module_web):
    pages = {f"/t{number}": themed(f"Topic {number}", f"topical {prose(number, 50)}") for number in range(12)}
    pages |= {
        "/manual": themed("Manual 2.0", MANUAL),
        "/manual-print": f"<title>Manual 2.0 (print view)</title><p>{MANUAL}<p>Printed on foolscap",
        "/manual-old": themed("Manual 1.0", MANUAL.replace(MANUAL[500:560], " obsolescent ")),
        "/red": themed("Red scarf", f"scarf {TERMS}"),
        "/blue": themed("Blue scarf", f"scarf {TERMS}"),
        "/shop": themed("Shopping", "The emporium opens at nine."),
        "/quiet": themed("Quiet", "A confidential cocoon.", "<meta name=robots content=nosnippet>"),
    }
    site, mirror = module_web(hub(pages)), module_web({"/": page("Manual 2.0", f"{MANUAL} Mirrored nightly")})
    module_silk.crawl(site.url, mirror.url)
    return site


def test_the_template_is_searchable_but_is_not_content(module_silk, site):
    shown = module_silk.why(site.at("/t3"))
    assert (shown.title, "Colophon" in shown.text, "Colophon" in shown.other_text) == ("Topic 3", False, True)
    assert "/t3" in module_silk.found("colophon", size=50)
    assert module_silk.found("emporium")[0] == "/shop"
    assert "Emporium" not in module_silk.why(site.at("/t1")).link_text


def test_copies_fold_into_one_result(module_silk, site):
    answer = module_silk.search("orbweaver")
    assert (answer.total, [result.similar for result in answer.results]) == (1, [3])


@pytest.mark.parametrize(
    ("word", "path"), [("foolscap", "/manual-print"), ("obsolescent", "/manual-old"), ("nightly", "/")]
)
def test_a_word_of_one_copy_finds_that_copy(module_silk, site, word, path):
    assert module_silk.found(word) == [path]


def test_look_alikes_do_not_fold(module_silk, site):
    assert module_silk.search("topical").total == 12
    assert sorted(module_silk.found("scarf")) == ["/blue", "/red"]


def test_a_nosnippet_page_is_found_and_shows_no_text(module_silk, site):
    (result,) = module_silk.search("cocoon").results
    assert result.json()["snippet"] == ""


def test_a_new_selector_is_applied_from_stored_copies(silk, web):
    site = web({"/": themed("Orb", "Wheels")})
    silk.crawl(site.url)
    silk.configure(f'[[site]]\nurl = "{site.url}"\ncontent_selector = ".note"')
    silk.crawl()
    assert silk.why(site.url).text == "Marginalia on Orb"
    assert site.paths().count("/") == 1
