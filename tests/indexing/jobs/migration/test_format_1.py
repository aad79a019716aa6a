import json
import threading

import pytest

from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json
from indexing.store.schema import FORMAT, Kind
from tests.forms import signed_in
from tests.indexing.jobs.migration.release import Release, client_of, get, headers, parameters, urls_in
from tests.silk import eventually
from tests.web import Reply


@pytest.fixture
def old(silk, source, written):
    """Release 0.1.0, on the same indices as `silk`."""
    written.copy_to(silk)
    old = Release(silk.home, silk.engine_url, source)
    old.env = silk.env | {"PYTHONPATH": str(source)}
    yield old
    old.close()


NOT_UPGRADED = [1] * (len(Kind) - 1) + [FORMAT]  # and an empty index for vectors


def formats(silk):
    """Of every index under the prefix, with an alias or not."""
    found = client_of(silk).indices.get_mapping(index=f"{silk.env['SILKLINE_INDEX']}-*").body
    return [index["mappings"]["_meta"]["format"] for index in found.values()]


def check_whole(silk, written):
    assert formats(silk) == [FORMAT] * len(Kind)
    pages = {source["url"] for _, source in written.indices[Kind.PAGES][1]}
    assert {page.url for page in silk.store.pages.listed()} == pages
    assert {copy.url for copy in silk.store.copies.read(pages)} == pages
    client, inside = silk.client(), written.sites["found inside"].url
    for name, token in written.tokens.items():
        for query, before in written.shown[name].items():
            now = urls_in(client.get("/api/search", query_string=parameters(query), headers=headers(token)).json)
            # A host that a private site led to now has that site's readers.
            expected = [url for url in before if name in ("boss", "member") or not url.startswith(inside)]
            assert sorted(now) == sorted(expected), (name, query)


def test_the_release_wrote_what_these_tests_rest_on(written):
    public, stranger, boss = written.sites["public"], written.shown[""], written.shown["boss"]
    assert set(boss["common"]) == {page["url"] for _, page in written.indices[Kind.PAGES][1]}
    assert {"duplicate", "canonical", "redirect", "gone", "refused"} <= written.status["urls"].keys()
    sites = {site["url"]: site for site in written.status["sites"]}
    assert sites[written.sites["held"].url]["held"] == 24 and sites[public.url]["failing"] == 1
    assert sites[written.sites["found inside"].url]["pages"] == 2
    assert any(source["kind"] == "rest" for _, source in written.indices[Kind.TABLES][1])
    assert public.at("/target") in stranger["wallaby"] and public.at("/silk") in stranger["lifeline"]
    assert public.at("/open") in boss["numbat"] and public.at("/noted") in boss["bilby"]
    assert stranger["numbat"] == stranger["bilby"] == []
    assert (len(stranger["pinned"]), len(boss["pinned"])) == (1, 3)


@pytest.mark.parametrize("way", ["in place", "restored"])
def test_everything_is_kept_and_goes_on_working(silk, written, way):
    if way == "in place":
        written.copy_to(silk)
        said = silk.run("status")
        assert "Upgrading pages: 0 of" in said and "Upgrading" not in silk.stdout + silk.run("status")
    else:
        silk.configure((written.silk.home / "silkline.toml").read_text())
        silk.env["WIKI_PASSWORD"] = written.silk.env["WIKI_PASSWORD"]
        assert "Restoring pages: 0 of" in silk.run("restore", written.backup)
    check_whole(silk, written)
    public, held = written.sites["public"], written.sites["held"]
    assert written.fetched() == []
    assert signed_in(silk, "clerk").get("/api/search?q=rowpay").json["total"] == 1
    assert len(list(silk.store.usage.clicks("silk"))) == 30
    assert urls_in(silk.search("silk").json()) == written.shown["boss"]["silk"]
    for path, words in {"/failing": "HTTP 500", "/missing": "HTTP 404", "/twin-again": "duplicate of"}.items():
        assert words in silk.why(public.at(path)).reason
    for _, state in written.indices[Kind.URLS][1]:
        assert silk.why(state["url"]).reason

    silk.crawl(status=None)
    # A crawl by hand always reads the listings again, and tries what failed.
    listings = ("/robots.txt", "/sitemap.xml")
    assert {url for url in written.fetched() if not url.endswith(listings)} == {public.at("/failing")}
    assert written.sites["busy"].log == []
    check_whole(silk, written)
    silk.run("rebuild")
    check_whole(silk, written)
    assert "Removed 24 pages" in silk.run("site", "confirm", held.url)

    def imported(*rows):
        result = import_rows(silk.store, from_json(list(rows)))
        return result.added, result.replaced, result.deleted, result.errors

    moved = {"id": "a b/ü", "url": "https://rows.test/moved", "text": "newer"}
    bare = {"url": "https://rows.test/bare", "text": "newer"}
    assert imported({"id": 7, "text": "newer"}, moved, bare) == (0, 3, 0, [])
    assert silk.store.pages.facts([row := "https://imported.invalid/id-7"])[row].access.is_private
    assert imported(*({"id": key, "delete": True} for key in ("plain", "a b/ü", 7, "pay", "staff"))) == (0, 0, 5, [])
    assert sorted(url for page in silk.store.pages.listed() if not (url := page.url).startswith("http://")) == [
        "https://rows.test/bare",
        "https://rows.test/private",
    ]


def test_commands_that_start_at_once_each_find_it_upgraded(silk, written):
    written.copy_to(silk)
    search, crawl = silk.start("search", "wallaby", "--json"), silk.start("crawl")
    _, address = silk.serve()
    assert sorted(urls_in(get(address, "wallaby").json())) == sorted(written.shown[""]["wallaby"])
    (found, said), (_, crawl_said) = search.communicate(), crawl.communicate()
    assert sorted(urls_in(json.loads(found))) == sorted(written.shown["boss"]["wallaby"])
    said += crawl_said + "".join(log.read_text() for log in silk.home.glob("*.log"))
    assert said.count("Upgrading pages: 0 of") == 1 and "Traceback" not in said and "older" not in said
    check_whole(silk, written)


STAGES = {
    "creating": lambda asked: asked.method == "PUT" and asked.path.endswith("-links-2"),
    "copying": lambda asked: asked.path.startswith("/_bulk") and b"-copies-2" in asked.body,
    "swapping": lambda asked: asked.path.startswith("/_aliases"),
    "dropping": lambda asked: asked.method == "DELETE" and "-pages-1" in asked.path,
    "ranking": lambda asked: asked.path.startswith("/_bulk") and b'{"update"' in asked.body,
    "ending": lambda asked: asked.method == "PUT" and asked.path.endswith("-ledger/_mapping"),
}


@pytest.mark.parametrize("stage", STAGES)
def test_the_next_command_finishes_what_a_kill_left(silk, written, relay, stage):
    def kill(asked):
        if STAGES[stage](asked):
            process.kill()
            return Reply(status=503)
        return None

    written.copy_to(silk)
    relay.fault = kill
    process = silk.start("status")
    assert process.wait(120) == -9
    relay.fault = None
    assert "The upgrade is done" in silk.run("search", "common")
    check_whole(silk, written)


def test_an_older_server_that_is_left_running_shows_nothing_private(silk, old, written, tmp_path):
    _, address = old.serve()
    upgrade, statuses = silk.start("status"), set()

    def look():
        for query, before in written.shown[""].items():
            answer = get(address, query)
            statuses.add(answer.status)
            assert answer.status != 200 or set(urls_in(answer.json())) <= set(before), query

    while upgrade.poll() is None:
        look()
    assert upgrade.returncode == 0 and 200 in statuses
    check_whole(silk, written)
    statuses.clear()
    look()
    assert statuses == {500}
    assert "newer Silkline" in old.run("status", status=1)


def test_what_an_older_process_writes_meanwhile_is_not_lost(silk, old, relay):
    def meddle(asked):
        if STAGES["copying"](asked):
            relay.fault = None
            old.run("import", silk.home / "late.jsonl")

    (silk.home / "late.jsonl").write_text('{"id": "late", "text": "latecomer"}')
    relay.fault = meddle
    assert "Stop it" in silk.run("status", status=1)
    assert sorted(formats(silk)) == NOT_UPGRADED
    assert silk.json("search", "latecomer")["total"] == 1


def test_an_older_import_that_outlasts_the_upgrade_fails_and_stores_no_page(silk, old, written, relay):
    waiting, upgraded = threading.Event(), threading.Event()

    def hold(asked):
        if asked.path.startswith("/_bulk") and b"latecomer" in asked.body:
            waiting.set()
            upgraded.wait(120)

    (silk.home / "late.jsonl").write_text('{"id": "late", "text": "latecomer"}')
    relay.fault = hold
    late = old.start("import", silk.home / "late.jsonl")
    eventually(waiting.is_set)
    silk.run("status")
    upgraded.set()
    assert late.wait(60) == 1
    check_whole(silk, written)


def test_an_older_crawl_must_be_stopped_first(silk, old, web):
    site = web({"/": Reply("<p>Slow", until=threading.Event())})
    old.start("crawl", site.url)
    site.wait_for("/")
    assert "Stop it" in silk.run("status", status=1)
    assert sorted(formats(silk)) == NOT_UPGRADED
    site.stop()
