from datetime import UTC, datetime

import jsonschema
import lxml.etree
import lxml.html
import pytest

from indexing.store.store import Store
from tests.silk import free_port
from tests.web import hub, page
from webapp.app import create_app

HOSTILE = '"><script>alert(1)</script><img src=x onerror=alert(2)>'
TODAY = f"{datetime.now(UTC):%Y-%m-%d}"
STORY = " ".join(f"thread{n}" for n in range(80))


@pytest.fixture(scope="module")
def sites(module_web):
    locks = {f"/db/lock{n}": page(f"Advisory locks {n}", f"An advisory lock guards table{n}.") for n in range(12)}
    doors = {
        f"/doors/{n}": page(
            f"Door {n}", f"This mortise lock suits door{n}.", head=f"<meta name=date content=202{n}-01-02>"
        )
        for n in range(4)
    }
    hostile = (
        f"<title>{HOSTILE.replace('<', '&lt;')}</title><style>p{{}}</style><body onload=alert(3)><p>venom &lt;b&gt;"
        '<script>alert(4)</script><img src="http://other.test/a.png" alt=photo><iframe src="//other.test"></iframe>'
        '<a href="javascript:alert(5)">run</a> <a href="doors/1" style="color:red">door</a><form><input></form>'
    )
    others = {
        "/hostile": hostile,
        "/unkept": page("Unkept", "ephemeral", head="<meta name=robots content=noarchive>"),
        "/story": page("Story", STORY),
        "/story-print": page("Story", f"{STORY} printed"),
        "/schloss": page("Schloss", "Ein lock an der Tür.", head=f"<meta name=date content={TODAY}>", lang="de"),
    }
    return module_web(hub(locks)), module_web(hub(doors | others))


@pytest.fixture(scope="module")
def silk(module_silk, sites):
    module_silk.crawl(*(site.url for site in sites))
    return module_silk


@pytest.fixture
def client(silk):
    silk.configure("")
    return silk.client()


def dom(response, status=200):
    assert response.status_code == status, response.text
    return lxml.html.fromstring(response.text)


def links(tree, selector=".results h2 a"):
    return [link.get("href") for link in tree.cssselect(selector)]


def test_several_sites_get_two_results_each_and_a_way_to_more(client, sites):
    tree = dom(client.get("/search?q=lock"))
    assert [item.get("class") for item in tree.cssselect(".results li")] == ["result", "result indented"] * 2
    more = [link for link in tree.cssselect(".more a") if "More from this site (10)" in link.text]
    narrowed = dom(client.get(more[0].get("href")))
    assert len(links(narrowed)) == 10 and not narrowed.cssselect(".indented")
    assert all(url.startswith(sites[0].url) for url in links(narrowed))
    assert len(links(dom(client.get(links(narrowed, "a[rel=next]")[0])))) == 2


def test_filters_have_counts_and_narrow_to_them(client, sites):
    facets = client.get("/api/search?q=lock").json["facets"]
    assert facets["site"] == [{"value": sites[0].host, "count": 12}, {"value": sites[1].host, "count": 5}]
    assert {"value": "de", "count": 1} in facets["lang"] and facets["date"][0] == {
        "value": "week",
        "count": 1,
    }
    for name, choices in facets.items():
        for choice in choices:
            assert (
                client.get("/api/search", query_string={"q": "lock", name: choice["value"]}).json["total"]
                == choice["count"]
            )
    dates = [hit["published"] for hit in client.get("/api/search?q=lock&sort=date").json["results"]]
    assert dates[:5] == sorted(dates[:5], reverse=True) and dates[5] is None


def test_folded_copies_open_on_request(client):
    tree = dom(client.get("/search?q=thread7"))
    (similar,) = [link for link in tree.cssselect(".more a") if link.text == "1 similar page"]
    assert len(links(tree)) == 1
    assert len(links(dom(client.get(similar.get("href"))))) == 2


def test_topics_separate_the_senses_and_narrow_to_one(client):
    topics = {topic["label"].lower(): topic for topic in client.get("/api/topics?q=lock").json["topics"]}
    advisory = next(topic for label, topic in topics.items() if "advisory lock" in label)
    mortise = next(topic for label, topic in topics.items() if "mortise lock" in label)
    assert (advisory["count"], mortise["count"]) == (12, 4)
    narrowed = client.get("/api/search", query_string={"q": "lock", "topic": mortise["label"]}).json
    assert {hit["page_url"] for hit in narrowed["results"]} == set(mortise["urls"])
    assert not dom(client.get("/search?q=lock")).cssselect(".topics")
    assert dom(client.get("/search?q=lock&topics=1")).cssselect(".topics a")


@pytest.mark.parametrize("path", ["/search", "/embed", "/search/topics", "/nowhere"])
@pytest.mark.parametrize("query", ["venom", f"venom OR {HOSTILE}"])
def test_crawled_text_and_queries_stay_text(client, path, query):
    response = client.get(path, query_string={"q": query, "topic": "", "site": ""})
    assert "<script>alert" not in response.text and "<img src=x" not in response.text
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "unsafe" not in response.headers["Content-Security-Policy"]


def test_a_cached_copy_is_dated_marked_and_inert(client, sites):
    response = client.get("/cache", query_string={"url": sites[1].at("/hostile"), "q": "venom"})
    (copy,) = dom(response).cssselect("main")
    assert {element.tag for element in copy.iterdescendants()} == {"p", "mark", "a"}
    assert {name for element in copy.iterdescendants() for name in element.attrib} == {"href", "rel"}
    assert links(copy, "a[href]") == [sites[1].at("/doors/1")]
    assert copy.find(".//mark").text == "venom" and "<b>" in copy.text_content()
    assert str(datetime.now(UTC).year) in response.text
    assert response.headers["Content-Security-Policy"].startswith("sandbox;")
    assert client.get("/cache", query_string={"url": sites[1].at("/unkept")}).status_code == 404
    assert "Cached" not in client.get("/search?q=ephemeral").text


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        *((f"page={value}", "page") for value in ("0", "x", "1.5", "9" * 30, "1001")),
        *((f"size={value}", "size") for value in ("0", "101", "-1")),
        ("sort=best", "sort"),
        ("date=never", "date"),
        ("correct=maybe", "correct"),
        ("q=" + "a" * 2001, "q"),
    ],
)
def test_a_bad_parameter_is_named(client, parameters, name):
    response = client.get(f"/api/search?{parameters}&q=lock")
    assert response.status_code == 400 and response.json["error"].startswith(f"{name}:")
    assert f"{name}:" in dom(client.get(f"/search?{parameters}&q=lock"), 400).text_content()


def test_odd_parameters_are_no_fault(client):
    for name in ("q", "site", "type", "lang", "category", "topic", "similar", "url"):
        for value in ("%00", "%ff%fe", "%5C", "http://[", "*", ":", "%ED%A0%80"):
            for path in ("/search", "/api/suggest", "/api/search.atom", "/directory", "/cache", "/embed"):
                assert client.get(f"{path}?{name}={value}&q=lock").status_code < 500


def test_the_directory_lists_sites_and_sections_until_there_are_categories(silk, sites, client):
    listed = client.get("/api/directory").json["children"]
    assert {branch["name"]: [child["label"] for child in branch["children"]] for branch in listed} == {
        sites[0].host: ["db"],
        sites[1].host: ["doors"],
    }
    silk.configure(f"""
        [[site]]
        url = "{sites[0].url}"
        category = "Engineering/Databases"
        description = "All about tables"
        [[category]]
        name = "Engineering/Doors"
        urls = ["{sites[1].at("/doors/")}"]
    """)
    (engineering,) = client.get("/api/directory").json["children"]
    assert engineering["pages"] == 17
    assert "All about tables" in client.get("/directory?category=Engineering").text
    assert len(links(dom(client.get("/directory?category=Engineering/Doors")), ".results h3 a")) == 4
    totals = [
        client.get(f"/api/search?q=lock+category:{name}").json["total"] for name in ("doors", "Engineering", "no")
    ]
    assert totals == [4, 16, 0]
    assert client.get("/directory?category=Nowhere").status_code == 404


def test_pins_sit_apart_by_bid_and_leave_the_order_alone(silk, client):
    before = client.get("/api/search?q=advisory+locks").json
    silk.configure("""pin = [
        {keywords = ["advisory lock"], url = "https://own.test/", title = "Ours"},
        {keywords = "lock", url = "https://high.test/", sponsor = "High", bid = 2},
        {keywords = "lock", url = "https://ended.test/", sponsor = "Ended", bid = 9, until = 2020-01-01},
        {keywords = "door lock", url = "https://other.test/"},
    ]""")
    after = client.get("/api/search?q=advisory+locks").json
    assert before["pinned"] == [] and after["results"] == before["results"]
    assert [pin["url"] for pin in after["pinned"]] == ["https://high.test/", "https://own.test/"]
    tree = dom(client.get("/search?q=advisory+locks"))
    assert [tag.text for tag in tree.cssselect(".pins .tag")] == ["Sponsored by High", "Pinned"]
    pin = tree.cssselect(".pins .result")[0]
    client.post(
        "/api/click",
        data={"q": "advisory locks", "url": pin.get("data-url"), "ticket": pin.get("data-ticket")},
    )
    silk.store.usage.refresh()
    assert silk.store.usage.pin_clicks() == {"https://high.test/": 1}


def test_the_api_answers_as_its_description_says(client):
    paths = client.get("/api/openapi.json").json["paths"]
    assert set(paths) == {
        rule.rule for rule in client.application.url_map.iter_rules() if rule.rule.startswith("/api/")
    }
    for path in ("/api/search", "/api/suggest", "/api/topics", "/api/directory"):
        schema = paths[path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        answer = client.get(f"{path}?q=lock&tickets=true").json
        jsonschema.validate(answer, schema)
        assert answer.keys() == schema["properties"].keys()


def test_the_feed_and_the_browser_description_are_valid_xml(client):
    feed = lxml.etree.fromstring(client.get("/api/search.atom?q=venom%01").data)
    assert [entry.findtext("{*}title") for entry in feed.findall("{*}entry")] == [HOSTILE]
    templates = [
        url.get("template") for url in lxml.etree.fromstring(client.get("/opensearch.xml").data).findall("{*}Url")
    ]
    assert client.get(templates[2].replace("{searchTerms}", "mort")).json[1][0] == "mortise"
    assert templates[0] == "http://localhost/search?q={searchTerms}"


def test_other_origins_may_read_the_api_only_when_named(silk, client):
    def allowed(origin):
        return client.get("/api/search?q=lock", headers={"Origin": origin}).headers.get("Access-Control-Allow-Origin")

    assert allowed("https://a.test") is None
    silk.configure('web.cors_origins = ["https://a.test"]')
    assert (allowed("https://a.test"), allowed("https://b.test")) == ("https://a.test", None)


def test_the_rate_limit_is_per_client_and_believes_only_its_proxies(silk):
    silk.configure('[web]\nrequests_per_minute = 3\nproxies = ["192.0.2.1"]')

    def refused(client, forwarded):
        return [client.get("/tips", headers={"X-Forwarded-For": hops}).status_code for hops in forwarded].count(429)

    each_different = [f"198.51.100.{n}" for n in range(10)]
    assert refused(silk.client("192.0.2.1"), each_different) == 0
    # The minute may turn once meanwhile.
    assert refused(silk.client("192.0.2.1"), [f"{forged}, 203.0.113.9" for forged in each_different]) >= 4
    assert refused(silk.client("192.0.2.2"), each_different) >= 4


def test_the_operators_name_logo_and_colour_are_used(silk, client):
    (silk.home / "logo.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    silk.configure('[web]\nname = "Acme <Search>"\nlogo = "logo.svg"\ncolour = "#ffee00"')
    assert dom(client.get("/")).findtext(".//title") == "Acme <Search>"
    assert client.get("/logo").mimetype == "image/svg+xml"
    assert "--brand: #ffee00; --on-brand: #000" in client.get("/theme.css").text


def test_metrics_count_each_sites_pages(client, sites):
    assert f'silkline_pages{{site="{sites[0].url}"}} 13.0' in client.get("/metrics").text
    assert client.get("/healthz").json == {"status": "ok"}


def test_no_results_says_what_to_try(client):
    assert "without the filters" in client.get("/search?q=lock&type=pdf").text


def test_an_engine_that_is_down_gives_503_and_keeps_its_address_private(client):
    port = free_port()
    settings = client.application.extensions["silkline"].settings.on_local_node(f"http://127.0.0.1:{port}")
    down = create_app(Store(settings)).test_client()
    for path in ("/", "/search?q=a", "/api/search?q=a", "/healthz", "/directory"):
        response = down.get(path)
        assert response.status_code == 503 and str(port) not in response.text
    assert "silkline_engine_up 0.0" in down.get("/metrics").text
