"""A restore publishes nothing that is private today."""

import pytest

from config.web import Pin
from indexing.jobs.backup import backup, restore
from tests.silk import Silk
from tests.web import Reply, hub, page

TRUST = "trust_this_machine = true\n"
ROW = {"id": 1, "url": "https://a.test/1", "text": "quokka"}


@pytest.fixture
def file(silk, tmp_path):
    silk.configure(TRUST)
    return tmp_path / "backup.zip"


def shown(silk, query):
    """How many results and pins a stranger gets."""
    answer = silk.client().get("/api/search", query_string={"q": query}).json
    return answer["total"] + len(answer["pinned"])


def test_a_rule_that_was_added_after_the_backup_stays(silk, web, file):
    site = web(hub({"/open": page("Open"), "/hr/": page("Pay", "quokka", [("/open", "numbat")])}))
    silk.crawl(site.url)
    backup(silk.store, file)
    assert (shown(silk, "quokka"), shown(silk, "numbat")) == (1, 2)
    silk.run("site", "add", site.at("/hr/"), "--group", "hr")
    restore(silk.store, file, overwrite=True)
    assert (shown(silk, "quokka"), shown(silk, "numbat"), shown(silk, "open")) == (0, 0, 1)
    assert silk.found("quokka") == ["/hr/"]


@pytest.mark.parametrize("removal", ["the word", "the site"])
def test_a_public_folder_of_a_private_site_is_not_opened_again(silk, web, file, removal):
    site = web(hub({"/open/": page("Open", "quokka")}))
    outer = f'{TRUST}[[site]]\nurl = "{site.url}"\ngroups = ["staff"]\n'
    inner = f'[[site]]\nurl = "{site.at("/open/")}"\n'
    silk.configure(f"{outer}{inner}public = true")
    silk.crawl()
    backup(silk.store, file)
    assert shown(silk, "quokka") == 1
    silk.configure(outer + inner if removal == "the word" else outer)
    if removal == "the site":
        silk.run("site", "remove", site.at("/open/"))
    restore(silk.store, file, overwrite=True)
    assert shown(silk, "quokka") == 0 and silk.found("quokka") == ["/open/"]


@pytest.mark.parametrize(
    "changes",
    [
        [ROW | {"groups": ["hr"]}],
        [ROW | {"private": True}, {"id": 1, "delete": True}],
        [ROW | {"groups": ["hr"], "url": "https://a.test/moved"}],
        [ROW | {"url": "https://a.test/hr/moved"}],
    ],
    ids=["made private", "then deleted", "made private and moved", "moved into a private folder"],
)
def test_a_row_that_has_turned_private_stays_so_through_any_restore(silk, file, tmp_path, changes):
    silk.run("site", "add", "https://a.test/hr/", "--group", "hr")
    silk.load(ROW)
    silk.store.pins.put("p", Pin(keywords=["quokka"], url=ROW["url"]))
    backup(silk.store, file)
    assert shown(silk, "quokka") == 2
    for change in changes:
        silk.load(change)
    for _ in range(2):
        restore(silk.store, file, overwrite=True)
        assert shown(silk, "quokka") == 0 and silk.found("quokka") == ["/1"]


def test_a_private_row_is_remembered_through_a_backup_that_lacks_it(silk, file, tmp_path):
    backup(silk.store, tmp_path / "empty.zip")
    silk.load(ROW)
    backup(silk.store, file)
    silk.load(ROW | {"groups": ["hr"]})
    for each in (tmp_path / "empty.zip", file):
        restore(silk.store, each, overwrite=True)
    assert shown(silk, "quokka") == 0 and silk.found("quokka") == ["/1"]


def test_the_link_text_of_a_row_that_has_turned_private_is_hidden_before_any_ranking(silk, relay, file):
    row = {"id": 1, "title": "Plan", "html": page("Plan", links=[("https://a.test/open", "numbat")])}
    silk.load(row, {"url": "https://a.test/open", "text": "welcome"})
    backup(silk.store, file)
    assert shown(silk, "numbat") == 2
    silk.load(row | {"groups": ["hr"]})
    swapped = []

    def kill(asked):
        if swapped:
            relay.fault = None
            process.kill()
            return Reply(status=503)
        if asked.path.startswith("/_aliases"):
            swapped.append(asked)
        return None

    relay.fault = kill
    process = silk.start("restore", file, "--overwrite")
    assert process.wait(60) == -9
    assert shown(silk, "numbat") == 0
    restore(silk.store, file, overwrite=True)
    assert shown(silk, "numbat") == 0 and shown(silk, "welcome") == 1


def test_private_pages_are_refused_by_an_untrusted_engine_before_any_is_written(silk, relay, file, tmp_path_factory):
    silk.load({"id": 0, "text": "welcome"}, ROW | {"groups": ["hr"]})
    backup(silk.store, file)
    other = Silk(tmp_path_factory.mktemp("other"), relay.url)
    try:
        start = len(relay.server.log)
        assert "trust_this_machine" in other.run("restore", file, status=1)
        assert not any(b"quokka" in asked.body or b"welcome" in asked.body for asked in relay.server.log[start:])
        assert other.indexed() == []
    finally:
        other.close()
