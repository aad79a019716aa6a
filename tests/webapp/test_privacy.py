"""Words are planted in a private page and a private document, and no route may show them to the wrong visitor."""

import re
from urllib.parse import urlencode

import pytest
import urllib3

from indexing.access import accounts
from tests.forms import PASSWORD, signed_in, submit
from tests.web import Reply, hub, page

# Queries carry only `quokka`, or a part or a misspelling of it, so an echo of the query is no leak.
TELLTALES = ("zanzibar", "quokkaplan", "Wombat", "Treasury")
SHARED = " ".join(f"common{n}" for n in range(80))


@pytest.fixture(scope="module")
def sites(module_web):
    public = module_web(hub({"/open": page("Open day", "Visitors welcome."), "/twin": page("Twin", SHARED)}))
    secret = page(
        "Wombat merger",
        "The quokkaplan moves to zanzibar. Visitors welcome. quokka",
        [(public.at("/open"), "numbat")],
    )
    return public, module_web(hub({"/vault/plan": secret, "/vault/more": secret + "x", "/t": page("Twin", SHARED)}))


def configuration(sites, access='groups = ["board"]'):
    public, private = sites
    return f"""
        trust_this_machine = true
        sign_on.proxies = ["192.0.2.1"]
        pin = [{{keywords = ["quokka", "visitors"], url = "{private.at("/vault/plan")}"}}]
        category = [{{name = "Treasury", description = "zanzibar", urls = ["{private.at("/vault/")}"]}}]
        [[site]]
        url = "{public.url}"
        category = "Open"
        [[site]]
        url = "{private.url}"
        category = "Treasury/Wombat"
        {access}
    """


@pytest.fixture(scope="module")
def crawled(module_silk, sites):
    module_silk.configure(configuration(sites))
    module_silk.crawl()
    module_silk.load({"id": 1, "title": "Wombat ledger", "text": "quokka zanzibar visitors", "groups": ["board"]})
    for name, groups in (("member", ["board"]), ("outsider", ["sales"])):
        accounts.add_user(module_silk.store, name, PASSWORD, groups, is_admin=False)
    return module_silk


@pytest.fixture
def silk(crawled, sites):
    crawled.configure(configuration(sites))
    return crawled


def walk(client, sites, **options):
    """Every route of the app, so a new one joins by itself, with every parameter that could draw the page out."""
    private = sites[1]
    plan = private.at("/vault/plan")
    queries = [
        "quokka",
        "quokk",
        "quokkaplna",
        "quokkap*",
        "visitors",
        f"link:{sites[0].at('/open')}",
        "-a OR inurl:vault",
    ]
    asked = [
        {},
        *({"q": q, "url": plan, "topics": 1} for q in queries),
        {"url": "https://imported.invalid/id-1"},
    ]
    asked += [
        {"q": "visitors", "site": private.host},
        {"category": "treasury"},
        {"q": "visitors category:treasury"},
    ]
    for rule in client.application.url_map.iter_rules():
        path = re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule)
        path = re.sub(r"<[^>]*>", "search.css", path)
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            for parameters in asked:
                if path != "/logout":
                    response = client.open(f"{path}?{urlencode(parameters)}", method=method, **options)
                    assert response.status_code < 500
                    echoed = private.host in str(parameters)
                    yield (
                        path,
                        response.text + ("Wombat" if private.host in response.text and not echoed else ""),
                    )


def leaks(client, sites, **options):
    return {path for path, text in walk(client, sites, **options) if any(word in text for word in TELLTALES)}


def test_a_stranger_and_another_group_see_nothing_on_any_route(silk, sites):
    assert leaks(silk.client(), sites) == set()
    assert leaks(signed_in(silk, "outsider"), sites) == set()


def test_the_same_walk_does_show_it_to_a_member(silk, sites):
    assert leaks(signed_in(silk, "member"), sites) >= {
        *("/search", "/cache", "/directory", "/metrics", "/api/search", "/api/search.atom", "/api/suggest"),
        "/api/directory",
    }


def test_counts_spelling_and_link_text_tell_a_stranger_nothing(silk):
    stranger, member = silk.client(), signed_in(silk, "member")
    answer = stranger.get("/api/search?q=visitors").json
    assert answer["total"] == 1 and [choice["count"] for choice in answer["facets"]["site"]] == [1]
    assert stranger.get("/api/search?q=quokkaplna").json["corrected"] is None
    assert member.get("/api/search?q=quokkaplna").json["corrected"] == "quokkaplan"
    assert stranger.get("/api/search?q=numbat").json["total"] == 0
    assert "Open day" in member.get("/api/search?q=numbat").text


def test_copies_do_not_fold_across_the_boundary(silk):
    assert [hit["similar"] for hit in silk.client().get("/api/search?q=common7").json["results"]] == [0]
    assert signed_in(silk, "member").get("/api/search?q=common7").json["total"] == 2


def test_a_change_of_groups_counts_at_the_next_request(silk, sites):
    def sees(client):
        return client.get("/api/search?q=quokkaplan").json["total"] > 0

    member, outsider, stranger = signed_in(silk, "member"), signed_in(silk, "outsider"), silk.client()
    assert [*map(sees, (member, outsider, stranger))] == [True, False, False]
    silk.configure(configuration(sites, 'groups = ["sales", "legal"]'))
    assert [*map(sees, (member, outsider, stranger))] == [False, True, False]
    silk.configure(configuration(sites, "public = false"))
    assert [*map(sees, (member, outsider, stranger))] == [True, True, False]


def test_a_new_private_folder_is_hidden_before_it_is_crawled_again(silk, sites):
    stranger = silk.client()
    silk.configure(
        configuration(sites, f'public = true\n[[site]]\nurl = "{sites[1].at("/vault/")}"\ngroups = ["board"]')
    )
    assert stranger.get("/api/search?q=quokkaplan").json["total"] == 0
    assert stranger.get(f"/api/search?q=common7+site:{sites[1].host}").json["total"] == 1


def test_sign_on_headers_count_only_from_the_proxy(silk):
    headers = {
        "X-Forwarded-User": "someone",
        "X-Forwarded-Groups": "staff, board",
        "X-Forwarded-For": "192.0.2.1",
    }
    totals = [
        silk.client(a).get("/api/search?q=quokkaplan", headers=headers).json["total"]
        for a in ("192.0.2.1", "127.0.0.1")
    ]
    assert totals[0] > 0 and totals[1] == 0


def test_sign_on_through_a_real_proxy(silk, sites, web):
    silk.configure(configuration(sites).replace("192.0.2.1", "127.0.0.1"))
    _, url = silk.serve()

    def forward(asked):
        identity = {"X-Forwarded-User": "someone", "X-Forwarded-Groups": asked.headers["Cookie"]}
        return Reply(urllib3.request("GET", url + asked.path, headers=identity).data)

    proxy = web({"*": forward})
    totals = [
        urllib3.request("GET", proxy.at("/api/search?q=quokkaplan"), headers={"Cookie": g}).json()["total"]
        for g in ("board", "sales")
    ]
    assert totals[0] > 0 and totals[1] == 0


def test_accounts_and_tokens_from_the_command_line(silk):
    silk.run("user", "add", "Robin", "--group", "board,x", stdin=f"{PASSWORD}\n")
    assert PASSWORD not in str(silk.store.users.get("robin"))
    client = signed_in(silk, "robin")
    silk.run("user", "token", "robin")
    bearer = {"Authorization": f"Bearer {silk.stdout.strip()}"}
    assert "zanzibar" in silk.client().get("/api/search?q=quokka", headers=bearer).text
    assert "zanzibar" in silk.run("search", "quokka", "--as", "robin")
    silk.run("user", "set", "robin", "--group", "")
    assert "zanzibar" not in client.get("/api/search?q=quokka").text
    assert "zanzibar" not in silk.run("search", "quokka", "--as", "robin")
    assert "Sign out" in client.get("/").text
    accounts.set_password(silk.store, "robin", "another password")
    assert "Sign out" not in client.get("/").text
    silk.run("user", "remove", "robin")
    assert silk.client().get("/api/search?q=quokka", headers=bearer).status_code == 401


def test_guessing_is_throttled_without_locking_the_user_out(silk):
    guesser = silk.client("192.0.2.66")
    statuses = [submit(guesser, "/login", username="member", password=f"guess{n}").status_code for n in range(7)]
    assert statuses == [401] * 5 + [429] * 2
    assert submit(guesser, "/login", username="member", password=PASSWORD).status_code == 429
    assert signed_in(silk, "member").get("/").headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("onward", "reached"), [("/tips", "/tips"), ("//a.test", "/"), ("/%5Ca.test", "/"), ("/%09/a.test", "/")]
)
def test_signing_in_leads_only_to_this_site(silk, onward, reached):
    assert submit(silk.client(), f"/login?next={onward}", username="member", password=PASSWORD).location == reached


def test_private_content_is_refused_on_an_engine_with_no_password(silk, sites):
    silk.configure(configuration(sites).replace("trust_this_machine = true", 'elasticsearch.password = "unchecked"'))
    sites[1].log.clear()
    refusal = silk.crawl(status=1)
    assert "trust_this_machine" in refusal and "secured cluster" in refusal
    assert sites[1].log == []
    assert "trust_this_machine" in silk.run("import", stdin='{"id": 2, "text": "a", "groups": "b"}', status=1)
