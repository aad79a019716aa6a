"""Access on crawled sites: what a rule covers, and that nothing but an explicit word ends it."""

import base64

import pytest

from config.web import Pin
from indexing.access import accounts
from indexing.records.site import site_id
from tests.forms import PASSWORD, fields_of, signed_in
from tests.silk import eventually
from tests.web import Reply, hub, page, redirect

TRUSTED = "trust_this_machine = true\n"
AUTH = 'auth = {type = "basic", user = "crawler", password_env = "SITE_SECRET"}'
PAGES = hub(
    {
        "/news": page("News", "common gossip"),
        "/hrm": page("Rhythm", "common pulse"),
        "/hr/": page("People", "common people", ["/hr/pay.html", ("/news", "numbat")]),
        "/hr/pay.html": page("Pay", "common salaries"),
    }
)
OUTSIDE_HR = ["/hrm", "/news"]


def entry(url, *lines):
    return "\n".join(("[[site]]", f'url = "{url}"', *lines, ""))


@pytest.fixture
def site(web):
    return web(PAGES | {"/hr": redirect("/hr/")})


@pytest.fixture
def wiki(silk, web):
    silk.env["SITE_SECRET"] = "s3cret-passphrase"
    expected = f"Basic {base64.b64encode(b'crawler:s3cret-passphrase').decode()}"
    routes = dict(PAGES)
    wiki = web({"*": lambda a: routes.get(a.path) if a.headers["Authorization"] == expected else Reply("", 401)})
    wiki.pages = routes
    silk.configure(TRUSTED + entry(wiki.url, 'groups = ["staff"]', AUTH))
    silk.crawl()
    return wiki


def test_a_url_inside_a_site_is_visited_as_part_of_it(silk, wiki):
    wiki.pages["/hr/new.html"] = page("New", "common unlinked")
    assert f"is part of {wiki.url}" in silk.crawl(wiki.at("/hr/new.html"), wiki.at("/hr/pay.html"))
    assert "is part of" in silk.run("site", "add", wiki.at("/hr/"))
    assert silk.indexed() == sorted(wiki.pages) and wiki.paths().count("/hr/pay.html") == 2
    assert [row["url"] for row in silk.json("site", "list")] == [wiki.url]
    assert silk.seen_by_stranger("common") == []


def test_a_site_inside_another_inherits_its_credentials_and_its_readers(silk, wiki):
    silk.run("site", "add", wiki.at("/hr/"), "--exclude", "*.tmp")
    silk.crawl("--force")
    assert silk.indexed() == sorted(PAGES) and silk.seen_by_stranger("common") == []
    assert "members of staff" in silk.why(wiki.at("/hr/pay.html")).access
    silk.configure(TRUSTED + entry(wiki.url, 'groups = ["staff"]', AUTH) + entry(wiki.at("/hr/"), 'groups = ["hr"]'))
    silk.crawl("--force")
    assert silk.indexed() == sorted(PAGES)
    assert [rule["groups"] for rule in silk.json("site", "access")] == [["staff"], ["hr"]]


def test_a_page_that_alone_is_forbidden_goes_and_a_lockout_removes_nothing(silk, wiki):
    wiki.pages["/hr/pay.html"] = Reply(status=403)
    silk.crawl("--force")
    assert "/hr/pay.html" not in silk.indexed()
    assert not list(silk.store.copies.read([wiki.at("/hr/pay.html")]))
    left = silk.indexed()
    wiki.pages.update(dict.fromkeys(left[1:], Reply(status=403)))  # the start page is open to anyone
    silk.crawl(wiki.at("/news"))
    assert silk.indexed() == left


def test_a_folder_with_no_closing_slash_is_hidden_at_once_with_its_link_text(silk, site):
    silk.crawl(site.url)
    assert "/news" in silk.seen_by_stranger("numbat")
    silk.configure(TRUSTED + entry(site.at("/hr"), 'groups = ["hr"]'))
    for _ in range(2):
        assert silk.seen_by_stranger("common") == OUTSIDE_HR
        assert silk.seen_by_stranger("numbat") == []
        silk.crawl()
    assert silk.indexed() == sorted(PAGES)


def test_a_private_folder_that_comes_first_does_not_keep_its_whole_host(silk, site):
    silk.configure(TRUSTED + entry(site.at("/hr"), 'groups = ["hr"]'))
    silk.crawl()
    silk.crawl(site.url)
    assert silk.seen_by_stranger("common") == OUTSIDE_HR


def test_a_rule_covers_pages_that_are_stored_under_www(silk):
    silk.load(
        {"url": "https://www.a.test/hr/pay", "text": "common"}, {"url": "https://www.a.test/a", "text": "common x"}
    )
    silk.configure(TRUSTED + entry("http://a.test/hr/", 'groups = ["hr"]'))
    assert silk.seen_by_stranger("common") == ["/a"]


def test_a_discovered_host_has_the_readers_of_the_site_that_led_there(silk, web, site):
    private = web({"/": page("Start", links=[site.url])})
    allowed = f'crawl.allow_private = ["{site.host}"]\n'
    silk.configure(TRUSTED + allowed + entry(private.url, "discover_hosts = 1", 'groups = ["staff"]'))
    silk.crawl()
    assert silk.found("gossip") == ["/news"] and silk.seen_by_stranger("common") == []
    silk.configure(TRUSTED + allowed + entry(private.url, "discover_hosts = 1", "public = true"))
    assert silk.seen_by_stranger("gossip") == ["/news"]


def test_removing_what_is_private_publishes_neither_its_link_text_nor_its_pins_nor_a_later_crawl(silk, web, site):
    private = web({"/": page("Start", "hidden", [(site.at("/hrm"), "quokka")])})
    silk.configure(TRUSTED)
    silk.run("site", "add", private.url, "--group", "staff")
    silk.crawl(site.url, private.url)
    silk.load({"id": 1, "text": "a", "groups": "b"}, {"url": "https://a.test/#/1", "text": "c", "groups": "b"})
    for url in (private.url, "https://imported.invalid/id-1", "https://a.test/#/1", "https://sponsor.test/"):
        silk.store.pins.put(url, Pin(keywords=["offer"], url=url, title="T", description="D"))
    assert "/hrm" in silk.found("quokka")
    silk.load({"id": 1, "delete": True}, {"url": "https://a.test/#/1", "delete": True})
    silk.run("site", "remove", private.url)
    assert silk.seen_by_stranger("quokka") == []
    assert [pin["url"] for pin in silk.client().get("/api/search?q=offer").json["pinned"]] == ["https://sponsor.test/"]
    silk.crawl(private.url)
    assert silk.found("hidden") == ["/"] and silk.seen_by_stranger("hidden") == []
    silk.run("site", "add", private.url, "--public")
    assert silk.seen_by_stranger("hidden") == ["/"]


def test_a_rule_that_only_the_web_server_has_seen_outlasts_a_typo_and_an_omission(silk, site):
    silk.crawl(site.url)
    silk.serve()
    silk.configure(TRUSTED + entry(site.url, 'groups = ["staff"]'))
    rules = silk.plain_store().access_rules
    eventually(lambda: rules.all()[0].access.groups)
    running = silk.client()
    for text in (TRUSTED + entry(site.url, 'gruops = ["staff"]'), TRUSTED + entry(site.url), TRUSTED):
        (silk.home / "silkline.toml").write_text(text)
        assert running.get("/api/search?q=common").json["total"] == 0
    silk.crawl()
    assert silk.seen_by_stranger("common") == []


def test_a_file_whose_rules_cannot_be_stored_stops_searches(silk, site, relay):
    silk.crawl(site.url)
    running = silk.client()
    assert running.get("/api/search?q=common").json["total"] == 4
    relay.fault = lambda asked: Reply("{}", 500) if "_bulk" in asked.path else None
    (silk.home / "silkline.toml").write_text(TRUSTED + entry(site.url, 'groups = ["staff"]'))
    assert running.get("/api/search?q=common").status_code == 503
    relay.fault = None
    assert running.get("/api/search?q=common").json["total"] == 0


def test_a_stale_or_emptied_form_publishes_nothing(silk, site):
    silk.configure(TRUSTED)
    silk.crawl(site.url)
    accounts.add_user(silk.store, "boss", PASSWORD, (), is_admin=True)
    admin, detail = signed_in(silk, "boss"), f"/admin/sites/{site_id(site.url)}"

    def save(fields, **changes):
        return admin.post(f"{detail}/rules", data=fields | changes | {"save": "1"}).status_code

    older = fields_of(admin, detail, "/rules")
    assert save(older, groups="staff") == 303
    assert save(older, description="Ours") == save(older, public="true") == 409
    assert save(fields_of(admin, detail, "/rules"), groups="") == 400
    assert silk.seen_by_stranger("common") == []
    assert save(fields_of(admin, detail, "/rules"), groups="", public="true") == 303
    assert len(silk.seen_by_stranger("common")) == 4


def test_publishing_one_page_or_a_twin_or_a_dropped_folder_publishes_nothing_else(silk, wiki):
    assert "hr/pay.html/ is seen by everyone" in silk.run("site", "add", wiki.at("/hr/pay.html"), "--public")
    assert silk.seen_by_stranger("common") == ["/hr/pay.html"]
    for url in (wiki.url, wiki.url.replace("http:", "https:")):
        assert "configuration file" in silk.run("site", "add", url, "--public", status=1)
    private = TRUSTED + entry(wiki.url, 'groups = ["staff"]', AUTH)
    silk.configure(private + entry(wiki.at("/hr/"), "public = true"))
    assert silk.seen_by_stranger("people") == ["/hr/"]
    silk.configure(private)
    assert silk.seen_by_stranger("common") == ["/hr/pay.html"]


def test_an_attempt_to_restrict_neither_misses_nor_widens(silk, site):
    silk.configure(TRUSTED)
    assert "takes no *" in silk.run("site", "add", site.at("/hr/*"), "--group", "hr", status=1)
    silk.run("site", "add", site.at("/hr"), "--group", "hr")
    assert "members of hr" in silk.run("site", "add", site.at("/hr"), "--private")
    silk.crawl(site.url)
    assert silk.seen_by_stranger("common") == OUTSIDE_HR and silk.indexed() == sorted(PAGES)


def test_a_new_inner_site_takes_its_pages_at_once(silk, site):
    silk.crawl(site.url)
    silk.run("site", "add", site.at("/hr/"), "--exclude", "pay.html")
    assert "/hr/pay.html" not in silk.indexed()
    silk.run("site", "remove", site.url)
    assert silk.indexed() == ["/hr/"]
    silk.run("site", "remove", site.at("/hr/"))
    assert silk.indexed() == [] and silk.store.copies.count() == silk.store.links.count() == 0
