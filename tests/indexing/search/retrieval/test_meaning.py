"""Search by meaning, with the real model."""

from datetime import UTC, datetime

import pytest

from indexing.jobs.enrichment.job import enrich
from tests import staff_site
from tests.web import page

TRUST = "trust_this_machine = true\n"
LONG = "<main><h1>Operations</h1>" + "".join(
    f"<h2 id={name}>{name.title()}</h2><p>{text}"
    for name, text in (
        ("lighting", "Lamps are replaced by the caretaker. " * 20),
        ("plants", "The ferns and palms in the lobby are given water twice a week by the gardener."),
    )
)


@pytest.fixture(scope="module")
def staff(module_silk, module_web):
    routes = staff_site.routes() | {"/operations": f"<title>Operations</title>{LONG}"}
    site = module_web(routes)
    site.routes["/sitemap.xml"] = site.at("/operations")
    said = module_silk.with_meaning().crawl(site.url)
    assert "22 pages are searchable." in said and "22 of 22 pages are searchable by meaning." in said
    module_silk.site = site
    return module_silk


def loaded(silk, *rows, toml=""):
    silk.with_meaning().configure(TRUST + toml)
    silk.load(*rows)
    enrich(silk.store, print)


def test_questions_in_other_words_keep_their_floor(staff):
    lists = [(staff.found(question), f"/{name}") for question, name in staff_site.QUESTIONS.items()]
    assert sum(1 / (found.index(right) + 1) for found, right in lists if right in found) / len(lists) >= 0.85


def test_a_title_finds_its_own_page_first(staff):
    assert [staff.found(title)[0] for title, _ in staff_site.PAGES.values()] == [
        f"/{name}" for name in staff_site.PAGES
    ]


def test_each_result_says_how_it_matched(staff):
    for query, matched in (("wireless network", "all"), ("wifi network", "some"), ("wifi", "meaning")):
        first = staff.json("search", query)["results"][0]
        assert (first["title"], first["matched"]) == ("Wireless network", matched)
    assert "Similar meaning" in staff.client().get("/search?q=vacation").text
    assert "Similar meaning" not in staff.client().get("/search?q=EX-210").text


def test_one_found_by_meaning_quotes_and_opens_its_closest_passage(staff):
    first = staff.search("irrigating indoor greenery").results[0]
    assert first.url.endswith("/operations#plants") and first.snippet.text.startswith("The ferns")


def test_a_clear_answer_is_quoted_for_a_question_only(staff):
    question = "how many days of paid leave do employees receive?"
    assert staff.json("search", question)["answer"]["text"].startswith("Employees receive 28 days")
    assert "<blockquote" in staff.client().get("/search", query_string={"q": question}).text
    for query in ("annual leave", "how do I quit"):
        assert staff.json("search", query)["answer"] is None


@pytest.mark.parametrize(
    "query",
    [
        *("xqzvt", "blorfle wuzzk", "1045", "EX-211", "error_kode", '"vacation"', "+vacation", "vacat*"),
        *("wifi -wireless", "vacation filetype:pdf", "vacation site:other.test", "volcano"),
    ],
)
def test_nonsense_finds_nothing_and_what_is_exact_stays_so(staff, query):
    assert staff.found(query, correct=False) == []


def test_a_code_or_a_required_word_binds_the_rest_of_the_query(staff):
    assert staff.found("vacation 1044") == ["/wiki"]
    assert staff.found("vacation +permit") == ["/parking"]


def test_slips_are_corrected_and_right_words_are_not(staff):
    for typed, meant in (("recieve", "receive"), ("anual leave", "annual leave"), ("wifi", None), ("my boss", None)):
        assert staff.search(typed).corrected == meant


def test_pages_of_results_add_up_to_the_total(staff):
    query = "who do I tell when I am away for days"
    whole = staff.found(query, size=100)
    assert len(whole) == staff.search(query, size=2).total > 4
    assert [path for number in range(1, 13) for path in staff.found(query, size=2, page=number)] == whole


def test_why_gives_meaning_its_part_of_the_score(staff):
    said = staff.run("why", staff.site.at("/network"), "--query", "wifi")
    assert "is number 1" in said and "in meaning" in said


def test_hidden_pages_neither_show_nor_take_the_places_of_open_ones(silk):
    secret = [{"id": n, "title": "Vacation", "text": f"Vacation plan {n}.", "groups": ["board"]} for n in range(150)]
    loaded(silk, *staff_site.rows(), *secret)
    assert "/leave" in (seen := silk.seen_by_stranger("vacation"))
    assert set(seen) <= {f"/{name}" for name in staff_site.PAGES}


def test_the_meaning_of_replaced_text_finds_nothing(silk):
    row = {"url": "https://a.test/plan", "title": "Plan"}
    loaded(silk, row | {"text": "Forty employees will be made redundant and dismissed.", "groups": ["board"]})
    assert silk.found("layoffs") == ["/plan"]
    silk.load(row | {"text": "Nothing to announce.", "public": True})
    assert silk.seen_by_stranger("layoffs") == []


def test_a_filter_gives_as_many_as_its_count_said(silk):
    trips = [
        {"id": n, "title": f"Trip {n}", "text": "A holiday by the sea." + " Bring a towel." * (n % 5)}
        for n in range(60)
    ]
    loaded(
        silk, *(row | {"published": datetime.now(UTC).isoformat() if row["id"] % 2 else "2001-01-01"} for row in trips)
    )
    answer = silk.search("vacation", size=100)
    recent = answer.facets["date"][0]
    assert 0 < recent.count < answer.total and silk.search("vacation", date=recent.value).total == recent.count


def test_past_the_scanned_size_meaning_only_rescores(silk):
    loaded(silk, *staff_site.rows(), toml="[meaning]\nmax_scanned = 5")
    assert silk.found("vacation") == []
    assert silk.found("who pays staff when old")[0] == "/pension"
    assert not (silk.home / "vectors").exists()


def test_other_languages_are_searched_as_without_the_model(silk, web):
    german = {
        "/urlaub": page("Urlaub", "Der Urlaub wird bei der Leitung beantragt und im Kalender eingetragen.", lang="de"),
        "/essen": page("Kantine", "Das Essen wird in der Kantine zwischen zwölf und zwei Uhr ausgegeben.", lang="de"),
    }
    site = web(staff_site.routes() | german)
    site.routes["/sitemap.xml"] = "\n".join(map(site.at, german))
    silk.with_meaning().crawl(site.url, "--no-enrich")
    queries = ("Urlaub beantragen", "wann gibt es Essen in der Kantine", "Kalender")
    before = [silk.json("search", query) for query in queries]
    assert "21 of 21 pages" in silk.run("enrich")
    assert [silk.json("search", query) for query in queries] == before and all(found["total"] for found in before)
    assert silk.found("wifi") == ["/network"]


@pytest.mark.parametrize("query", ["WiFi", "iPhone wifi", "e.g. wifi", "wifi 2027", "wifi/internet for 2 days"])
def test_everyday_capitals_and_numbers_are_not_taken_for_codes(staff, query):
    assert staff.found(query)[0] == "/network"


def test_a_page_that_has_a_required_word_is_not_said_to_match_by_meaning(staff):
    assert [result.matched for result in staff.search("+permit vacation").results] == ["some"]


def test_the_old_vectors_of_a_changed_page_keep_no_other_page_out(silk):
    loaded(silk, *staff_site.rows(), {"id": 1, "title": "Wifi", "text": "Wifi and more wifi."})
    silk.load({"id": 1, "title": "Screws", "text": "Screws are kept in the drawer."})
    assert silk.found("wifi") == ["/network"]


def test_the_copy_on_disk_is_mended_when_damaged_and_goes_with_the_last_page(silk):
    loaded(silk, *staff_site.rows())
    assert silk.found("wifi") == ["/network"]
    (copy,) = silk.home.glob("vectors/*/*/vectors")
    copy.write_bytes(b"cut")
    assert silk.found("wifi") == ["/network"]
    silk.load(*({"url": row["url"], "delete": True} for row in staff_site.rows()))
    assert silk.found("wifi") == [] and not copy.exists()


@pytest.mark.parametrize("sort", ["relevance", "date"])
@pytest.mark.parametrize("word", ["staff", "code{}", '"the {}"', "-not{}", "Path.open{}"])
def test_the_longest_query_is_within_the_engines_limits(staff, word, sort):
    text = "wireless internet " + " ".join(word.format(number) for number in range(46))
    assert staff.search(text, sort=sort).text == text
