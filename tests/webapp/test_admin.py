import csv
import io
import re
import time

import pytest

from indexing.access import accounts
from indexing.jobs.upkeep import tidy
from indexing.records.site import site_id
from tests.forms import PASSWORD, signed_in, submit
from tests.silk import eventually
from tests.web import Reply, hub, page


@pytest.fixture
def admin(silk):
    accounts.add_user(silk.store, "boss", PASSWORD, (), is_admin=True)
    return signed_in(silk, "boss")


def test_every_admin_route_needs_an_administrator_and_every_change_a_token(silk, admin):
    accounts.add_user(silk.store, "plain", PASSWORD, (), is_admin=False)
    stranger, plain = silk.client(), signed_in(silk, "plain")
    rules = [rule for rule in admin.application.url_map.iter_rules() if rule.rule.startswith("/admin")]
    for rule in rules:
        path = re.sub(r"<[^>]*>", "x", re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            assert stranger.open(path, method=method).status_code in (302, 403)
            assert plain.open(path, method=method).status_code == 403
        if "POST" in rule.methods:
            assert admin.post(path, data={"csrf": "forged"}).status_code == 403
    assert len(rules) > 10


def test_the_first_run_prints_a_link_that_works_once(silk):
    silk.serve()
    (log,) = silk.home.glob("*.log")
    link = eventually(lambda: re.search(r"/admin/setup\?token=\S+", log.read_text()))[0]
    client = silk.client()
    assert client.get("/admin/setup?token=guess").status_code == 403
    assert submit(client, link, username="boss", password="short").status_code == 400
    assert submit(client, link, username="boss", password=PASSWORD).status_code == 303
    assert client.get("/admin").status_code == 200
    assert silk.client().get(link).status_code == 403


def test_a_site_is_added_previewed_edited_paused_recrawled_and_removed(silk, admin, web):
    site = web(
        hub(
            {
                "/old/a": page("A", "alpha", ["/missing"]),
                "/old/b": page("B", "beta"),
                "/c": page("C", "gamma"),
            }
        )
    )
    assert submit(admin, "/admin", "/admin/sites", url="ftp://a.test/").status_code == 400
    detail = submit(admin, "/admin", "/admin/sites", url=site.url).location
    silk.crawl()
    shown = admin.get(detail).text
    assert "4 indexed" in shown and "Top pages by PageRank" in shown
    assert re.search(rf"/missing</a></td><td>HTTP 404</td><td><a href=\"{site.at('/old/a')}\"", shown)
    assert "<meter" in admin.get("/admin/why", query_string={"url": site.at("/c"), "q": "gamma"}).text
    assert "lacks" in admin.get("/admin/why", query_string={"url": site.at("/c"), "q": "alpha"}).text

    assert "would drop <b>2</b>" in submit(admin, detail, f"{detail}/rules", exclude="/old/*\r\n").text
    assert len(silk.indexed()) == 4
    submit(admin, detail, f"{detail}/rules", exclude="/old/*", save="1")
    assert silk.indexed() == ["/", "/c"]

    submit(admin, detail, f"{detail}/pause")
    submit(admin, detail, f"{detail}/recrawl")
    site.log.clear()
    silk.run("crawl", "recrawl", program="scrapy")
    assert site.log == []
    submit(admin, detail, f"{detail}/resume")
    silk.crawl()
    assert "/c" in site.paths()
    submit(admin, detail, f"{detail}/remove")
    assert silk.indexed() == [] and len(silk.store.sites()) == 0


def test_held_removals_are_rejected_or_confirmed(silk, admin, web):
    site = web(hub({f"/{n}": page(f"Page {n}", f"word{n}") for n in range(12)}))
    silk.crawl(site.url)
    site.routes = {"/": site.routes["/"], "*": Reply(status=404)}
    detail = f"/admin/sites/{site_id(site.url)}"
    for action, left in (("reject", 13), ("confirm", 1)):
        silk.crawl("--force")
        assert "12 removals held" in admin.get(detail).text
        submit(admin, detail, f"{detail}/{action}")
        assert len(silk.indexed()) == left and "removals held" not in admin.get(detail).text


def test_what_the_file_sets_is_shown_as_such_and_wins(silk, admin):
    silk.configure('synonyms = [["a", "b"]]\n[[site]]\nurl = "https://a.test/"\ndepth = 2')
    detail = f"/admin/sites/{site_id('https://a.test/')}"
    assert "the file always wins" in admin.get(detail).text
    assert "configuration file" in admin.get("/admin/synonyms").text
    assert submit(admin, detail, f"{detail}/rules", depth="5", save="1").status_code == 400
    assert submit(admin, detail, f"{detail}/remove").status_code == 400


def test_a_fruitless_query_leads_to_a_synonym_and_is_exported_inert_and_expires(silk, admin):
    silk.load({"url": "https://a.test/hr/leave", "text": "holiday allowance"})
    for query in ("vacation", "vacation", "=cmd|' /C calc'!A0"):
        admin.get("/search", query_string={"q": query})
    eventually(lambda: admin.get("/admin/queries").text.count("Add a synonym") == 4)
    assert "/admin/synonyms?words=vacation" in admin.get("/admin/queries").text
    rows = list(csv.reader(io.StringIO(admin.get("/admin/queries/fruitless.csv").data.decode("utf-8-sig"))))
    assert rows[1] == ["vacation", "2", "0", "0"] and rows[2][0].startswith("'=")

    assert submit(admin, "/admin/synonyms", words="vacation, ").status_code == 400
    submit(admin, "/admin/synonyms", words="vacation, holiday")
    submit(admin, "/admin/pins", keywords="vacation", url="https://a.test/form", until="2999-01-01")
    submit(admin, "/admin/categories", name="People", urls="https://a.test/hr/")
    answer = admin.get("/api/search?q=vacation+category:people").json
    assert answer["total"] == len(answer["pinned"]) == 1
    key = re.search(r"edit=(\w+)", admin.get("/admin/pins").text)[1]
    submit(
        admin,
        f"/admin/pins?edit={key}",
        "/admin/pins",
        replaces=key,
        keywords="leave",
        url="https://a.test/form",
    )
    assert [pin.keywords for pin in silk.store.pins.all()] == [("leave",)]
    submit(admin, "/admin/pins", re.search(r"/admin/pins/\w+/delete", admin.get("/admin/pins").text)[0])
    assert silk.store.pins.all() == []

    eventually(lambda: silk.store.usage.count() == 4)
    tidy(silk.store, time.time() + 91 * 86400)
    assert silk.store.usage.count() == 0
