"""One small crawled site, searched in every way."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings

from indexing.diagnostics.explain import explain
from indexing.records.access import OPERATOR
from indexing.search.answering import search
from indexing.search.features.suggest import suggestions
from indexing.search.query.request import parse_request
from indexing.search.visibility.cache import SearchCache
from indexing.search.visibility.pages import VisiblePages
from tests.files import pdf
from tests.strategies import queries
from tests.web import page, redirect


def dated(days_ago):
    day = datetime.now(UTC) - timedelta(days_ago)
    return f'<meta property="article:published_time" content="{day:%Y-%m-%d}">'


FILLER = " ".join(f"filler{n}" for n in range(60))
PAGES = {
    "/shining": page("A novel", "Many call The Shining his best."),
    "/boots": page("Polish", "Shining boots is the first duty."),
    "/errors": page("Errors", "It raises <code>client.ReadTimeout</code> when the server is silent."),
    "/go": page("Tools", "A Go-based linter."),
    "/cpp": page("语言", "我们用C++编写了这个程序，并且运行得很快。", lang="zh"),
    "/c": page("The C language", "C is small. C is old. C is everywhere."),
    "/csharp": page("Managed code", "Written in C# for the runtime."),
    "/flag": page("Pushing", "Pass --force to overwrite."),
    "/physics": page("Force", "A force accelerates a mass. Force is measured in newtons."),
    "/paths": page("Paths", "Call os.path.join with pg_settings in mind."),
    "/hiking": page("Hiking", "Join us on the path. Bring any os you like, and check pg and its settings."),
    "/audio": page("Audio buses", "A bus mixes sound on its way to the speakers."),
    "/changelog": page("Changelog", " ".join(f"Fixed audio glitch number {n} in build {n * 7}." for n in range(40))),
    "/docs/vpn": page("Remote access", "Connect through the virtual private network first."),
    "/docs-old": page("Dial-up", "Connect with a modem."),
    "/de": page("Spinnen", "Die Häuser der Spinnen sind Netze.", lang="de"),
    "/new": page("Molting notes", "Spiders molt. Second edition.", head=dated(2)),
    "/old": page("Molting notes", "Spiders molt. First edition.", head=dated(2000)),
    "/near": page("One", f"{FILLER} sticky spiral {FILLER}"),
    "/far": page("Two", f"sticky {FILLER} {FILLER} spiral"),
    "/rare": page("Glossary", "The cribellum and the cribellar plate. The cribellum again. A rare cribelum too."),
    "/plain": page("Untitled", "Nothing here says what it is."),
    "/moved": redirect("/plain"),
    "/recommender": page("Reading", "See also.", [("/moved", "arachnophobia cure")]),
    "/about": page("About Webwright", "Webwright is Webwright. All about Webwright and the Webwright people."),
    "/guide": page(
        "Guide",
        f'{FILLER}</p><h2 id="drag">Draglines</h2><p>{FILLER}. A lifeline <b>&lt;always&gt;</b> trails behind.',
    ),
    "/leaflet.pdf": pdf(["Leaflet", "The tuning fork attracts them."], "Leaflet"),
}


@pytest.fixture(scope="module")
def site(module_web):
    return module_web({"/": page("Welcome to Webwright", "The start.", list(PAGES)), **PAGES})


@pytest.fixture(scope="module")
def silk(module_silk, site):
    module_silk.configure('synonyms = [["vpn", "virtual private network"], ["sound", "acoustics"]]')
    module_silk.crawl(site.url)
    return module_silk


@pytest.fixture(scope="module")
def visible(silk):
    return VisiblePages(SearchCache(silk.store), OPERATOR)


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ('"The Shining"', ["/shining"]),
        ("“the shining”", ["/shining"]),
        ("shining -boots", ["/shining"]),
        ("ReadTimeout", ["/errors"]),
        ("readtimeout", ["/errors"]),
        ("read timeout", ["/errors"]),
        ("Go-based", ["/go"]),
        ('"Go-based"', ["/go"]),
        ("ｌｉｎｔｅｒ", ["/go"]),
        ("linter OR modem", ["/docs-old", "/go"]),
        ("(modem OR network) connect -virtual", ["/docs-old"]),
        ("accel*", ["/physics"]),
        ("connect site:{host}/docs", ["/docs/vpn"]),
        ("linter site:127.0.0.1", ["/go"]),
        ("linter site:127.0.0.1:1", []),
        ("filetype:pdf", ["/leaflet.pdf"]),
        ("intitle:audio", ["/audio"]),
        ("inurl:CHANGE", ["/changelog"]),
        ("inurl:c*g", []),
        ("lang:de", ["/de"]),
        ("hauser", ["/de"]),
        ("molt after:2024", ["/new"]),
        ("molt before:2024-01-01", ["/old"]),
        ("link:{host}/moved", ["/", "/recommender"]),
        ("where is the linter", ["/go"]),
        ("vpn", ["/docs/vpn"]),
        ("acoustics bus", ["/audio"]),
        ("-linter", []),
        ("title:* OR _id:*", []),
    ],
)
def test_a_query_matches_just_these_pages(silk, site, query, paths):
    assert sorted(silk.found(query.format(host=site.host))) == paths


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("C++", "/cpp"),
        ("C#", "/csharp"),
        ("--force", "/flag"),
        ("force", "/physics"),
        ("os.path.join", "/paths"),
        ("pg_settings", "/paths"),
        ("audio", "/audio"),
        ("webwright", "/"),
        ("sticky spiral", "/near"),
        ("molting notes", "/new"),
        ("{url}guide", "/guide"),
        ('Error: client.ReadTimeout: the server "db7" is silent (code 12)', "/errors"),
    ],
)
def test_the_right_page_comes_first(silk, site, query, first):
    assert silk.found(query.format(url=site.url))[0] == first


def test_link_text_is_credited_through_a_redirect(silk):
    assert "/plain" in silk.found("arachnophobia")


def test_words_are_relaxed_only_when_no_page_has_them_all(silk):
    assert not silk.search("shining boots").relaxed
    answer = silk.search("boots linter")
    assert answer.relaxed and answer.total == 2
    assert silk.found("+boots linter") == ["/boots"]


def test_a_slip_is_corrected_with_a_way_back_and_a_rare_word_is_not(silk):
    answer = silk.search("acclerates mass")
    assert (answer.corrected, answer.total) == ("accelerates mass", 1)
    assert silk.search("acclerates", correct=False).total == 0
    assert silk.search("os.paht.join").corrected == "os.path.join"
    assert silk.search("cribelum").corrected is None
    assert silk.search("filler99").corrected is None


def test_a_snippet_is_the_matching_passage_escaped_and_marked(silk, site):
    (result,) = silk.search("lifelines").json()["results"]
    assert result["snippet"].startswith("A <mark>lifeline</mark> &lt;always&gt; trails")
    assert result["url"] == site.at("/guide#drag")
    assert result["sections"] == [{"title": "Draglines", "url": site.at("/guide#drag")}]
    assert silk.search("tuning fork").results[0].url == site.at("/leaflet.pdf#page=2")
    assert "<mark>C++</mark>" in silk.search("C++").results[0].snippet.html()
    assert "<mark>Häuser</mark>" in silk.search("hauser").results[0].snippet.html()


def test_pages_of_results_hold_each_result_once(silk, site):
    everything = silk.search(f"site:{site.host}", size=100)
    paged = [path for number in range(1, 6) for path in silk.found(f"site:{site.host}", page=number, size=7)]
    assert len(paged) == len(set(paged)) == everything.total == len(silk.indexed())


def test_completions_come_from_the_pages(visible):
    assert suggestions(visible, parse_request(q="cribe"))[0] == "cribellum"
    assert "audio buses" in map(str.lower, suggestions(visible, parse_request(q="audio b")))
    assert suggestions(visible, parse_request(q="zzz")) == []


def test_a_whole_title_adds_its_weight_on_any_server(visible, site):
    parts = {part.signal: part.value for part in explain(visible, site.at("/audio"), "audio buses").parts}
    assert parts["name"] == pytest.approx(2 + 2 * 0.66)  # the title, and the heading that repeats it


def test_the_parts_of_a_score_add_up_to_it(visible, site):
    explanation = explain(visible, site.at("/new"), "molting notes")
    total = 0.001 + sum(part.value for part in explanation.parts if not part.multiplies)
    for part in explanation.parts:
        total *= part.value if part.multiplies else 1
    assert explanation.rank == 1
    assert total == pytest.approx(explanation.score, rel=1e-4)
    factors = {part.signal: part.value for part in explanation.parts if part.multiplies}
    assert 1.09 < factors["freshness"] <= 1.1
    assert "freshness" not in {part.signal for part in explain(visible, site.at("/go"), "linter").parts}


def test_why_says_what_a_page_lacks(silk, site):
    assert "it lacks “boots”" in silk.run("why", site.at("/shining"), "--query", "shining boots")
    assert silk.json("why", site.at("/audio"), "--query", "audio")["rank"] == 1


def test_eval_scores_csv_and_trec_alike_and_shows_what_a_signal_adds(silk, site, tmp_path):
    (tmp_path / "j.csv").write_text(
        f"\ufeffQuery;URL\r\narachnophobia lorem;{site.at('/moved')}\r\nC++;/cpp\r\nqqq;/go\r\n"
    )
    (tmp_path / "qrels").write_text(f"1 0 {site.at('/moved')} 1\n2 0 cpp 1\n3 0 go 1\n")
    (tmp_path / "topics").write_text("1\tarachnophobia lorem\n2\tC++\n3\tqqq\n")
    scores = silk.json("eval", tmp_path / "j.csv")
    rank = silk.found("arachnophobia lorem").index("/plain") + 1
    assert scores["mrr"] == pytest.approx((1 / rank + 1 + 0) / 3)
    assert scores["without"]["symbols"]["mrr"] < scores["mrr"]
    assert (
        silk.json("eval", tmp_path / "qrels", "--queries", tmp_path / "topics", "--no-signals")["mrr"] == scores["mrr"]
    )
    assert "--queries" in silk.run("eval", tmp_path / "qrels", status=1)


def test_the_command_line_prints_what_the_api_returns(silk):
    assert silk.json("search", "--force") == silk.client().get("/api/search?q=--force").json


@settings(max_examples=150)
@given(queries)
def test_no_text_makes_the_engine_fail(visible, text):
    asked = parse_request(q=text.encode(errors="replace").decode())
    answer = search(visible, asked)
    assert len(json.loads(json.dumps(answer.json()))["results"]) == min(answer.total, 10)
    assert all(isinstance(found, str) for found in suggestions(visible, asked))


@pytest.mark.parametrize("word", ["filler{}", "a{}.b.c.d.e.f.g.h", "蜘蛛の糸は鋼より強い{}", "x{}-y-z_w*"])
def test_the_longest_query_is_within_the_engines_limits(silk, word):
    text = " ".join(word.format(n) for n in range(500))[:2000]
    assert silk.search(text).request.q == text
