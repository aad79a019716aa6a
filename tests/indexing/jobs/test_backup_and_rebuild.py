import json
import zipfile
from pathlib import Path

import pytest

from config.web import Pin
from indexing.access import accounts
from indexing.jobs.rebuild import rebuild
from indexing.store import generations, schema
from indexing.store.index import Index
from indexing.store.schema import FORMAT, Kind
from tests.silk import Silk, eventually
from tests.web import Reply, hub, page

FIXTURES = Path(__file__).parent / "backups"


@pytest.fixture
def site(silk, web):
    site = web(hub({f"/{n}": page(f"Page {n}", f"word{n} <i class=ad>advert</i>", [("/0", "zero")]) for n in range(5)}))
    silk.crawl(site.url)
    site.log.clear()
    return site


@pytest.fixture
def other(relay, tmp_path_factory):
    other = Silk(tmp_path_factory.mktemp("other"), relay.url)
    yield other
    other.close()


def everything(silk):
    indices = (Index(silk.store.client, schema.alias(silk.store.settings.index, kind)) for kind in Kind)
    hits = (hit for index in indices for hit in index.scan() if hit["_source"].get("kind") not in ("lease", "progress"))
    return sorted(json.dumps([hit["_id"], hit["_source"]], sort_keys=True) for hit in hits)


def index_names(silk):
    return sorted(silk.store.client.indices.get_alias(index=f"{silk.store.settings.index}-*").body)


def test_a_backup_carries_everything_to_another_prefix_and_overwrites_only_when_told(silk, site, other, tmp_path):
    accounts.add_user(silk.store, "boss", "long password", ["a"], is_admin=True)
    silk.store.pins.put("p", Pin(keywords=["word1"], url="https://a.test/"))
    silk.run("backup", file := tmp_path / "backup.zip")
    assert file.stat().st_mode & 0o077 == 0
    assert "exists" in silk.run("backup", file, status=1)
    other.load({"id": 1, "text": "earlier"})
    assert "--overwrite" in other.run("restore", file, status=1)
    assert other.search("earlier").total == 1
    other.run("restore", file, "--overwrite")
    assert everything(other) == everything(silk)
    assert other.found("word1") == ["/1"] and other.search("word1").pinned
    assert len(index_names(other)) == len(Kind)
    assert "0 indexed" in other.crawl() and "/1" not in site.paths()


def test_a_damaged_or_newer_backup_changes_nothing(silk, tmp_path):
    silk.load({"id": 1, "text": "earlier"})
    before, good = everything(silk), (FIXTURES / f"format-{FORMAT}.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr("silkline-backup.json", json.dumps({"format": FORMAT + 1}))
    (tmp_path / "cut.zip").write_bytes(good[:-100])
    (tmp_path / "flipped.zip").write_bytes(good[:200] + bytes([good[200] ^ 1]) + good[201:])
    for name, cause in (
        ("newer", "newer Silkline"),
        ("cut", "damaged"),
        ("flipped", "damaged"),
        ("absent", "No such file"),
    ):
        assert cause in silk.run("restore", tmp_path / f"{name}.zip", "--overwrite", status=1)
    assert everything(silk) == before


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_backup_of_each_format_opens_whole(silk, version):
    silk.run("restore", FIXTURES / f"format-{version}.zip")
    for _ in range(2):
        assert silk.found("dragline") == ["/silk"] and silk.found("imported") == ["/id-1"]
        assert silk.search("lifeline").total == 1  # a synonym
        assert silk.store.users.get("keeper").groups == ("staff",)
        assert silk.why(silk.search("dragline").results[0].page.url).pagerank > 1
        rebuild(silk.store, print)


def test_a_rebuild_extracts_again_with_no_fetch_and_keeps_the_signals(silk, site):
    silk.configure(f'[[site]]\nurl = "{site.url}"\nignore_selector = ".ad"')
    before = silk.why(site.at("/0"))
    assert "Rebuilt 6 pages" in silk.run("rebuild")
    after = silk.why(site.at("/0"))
    assert "advert" in before.text and "advert" not in after.text
    assert (after.pagerank, after.link_text) == (pytest.approx(before.pagerank), before.link_text)
    assert site.log == [] and len(index_names(silk)) == len(Kind)


def test_changes_made_during_a_rebuild_are_kept_and_search_goes_on(silk, site, relay):
    silk.load({"id": "gone", "text": "doomed"}, {"id": "edited", "text": "before"})
    during, writers = [], []

    def meddle(asked):
        if "/_block/write" in asked.path:
            relay.fault = at_swap
            silk.load(
                {"id": "gone", "delete": True},
                {"id": "edited", "text": "after"},
                {"id": "new", "text": "fresh"},
            )

    def at_swap(asked):
        if asked.path.startswith("/_aliases"):
            relay.fault = None
            writers.append(silk.start("import", silk.home / "late.jsonl"))
            eventually(lambda: any(b'"late' in sent.body and sent.ended for sent in relay.server.log))
            during.append(silk.found("word1"))

    (silk.home / "late.jsonl").write_text('{"id": "l", "text": "latecomer"}')
    relay.fault = meddle
    silk.run("rebuild")
    assert writers[0].wait(60) == 0 and during == [["/1"]]
    totals = {word: silk.search(word).total for word in ("doomed", "before", "after", "fresh", "latecomer")}
    assert totals == {"doomed": 0, "before": 0, "after": 1, "fresh": 1, "latecomer": 1}


def test_a_rebuild_killed_with_writes_blocked_leaves_the_old_index_serving_and_writable(silk, site, relay):
    def kill(asked):
        if asked.path.startswith("/_aliases"):
            process.kill()
            return Reply(status=503)
        return None

    relay.fault = kill
    process = silk.start("rebuild")
    assert process.wait(60) == -9
    relay.fault = None
    assert silk.found("word1") == ["/1"]
    silk.load({"id": 1, "text": "afterwards"})
    silk.run("rebuild")
    assert silk.search("afterwards").total == 1 and len(index_names(silk)) == len(Kind)


def label(silk, version, *kinds):
    for kind in kinds:
        generations.label(silk.store, kind, schema.alias(silk.store.settings.index, kind), version)


def test_a_newer_format_is_refused_untouched(silk, site):
    label(silk, FORMAT + 1, Kind.URLS)
    before = index_names(silk), everything(silk)
    for verb in ("status", "crawl", "rebuild"):
        assert "newer Silkline" in silk.run(verb, status=1)
    assert (index_names(silk), everything(silk)) == before


def test_an_upgrade_that_fails_in_the_middle_of_a_scan_ends_and_changes_nothing(silk, site):
    label(silk, 1, *Kind)  # which its records are not
    before = index_names(silk), everything(silk)
    assert silk.start("rebuild").wait(60) == 1
    assert (index_names(silk), everything(silk)) == before
