import re
import shutil
import threading

import pytest
import urllib3
from huggingface_hub import hf_hub_download

from config.meaning import DEFAULT_MODEL, DEFAULT_REVISION
from indexing.jobs.enrichment.job import enrich
from tests import staff_site
from tests.silk import eventually
from tests.web import Reply

PAGES = len(staff_site.PAGES)


@pytest.fixture
def silk(silk):
    return silk.with_meaning()


def embedded(said):
    return int(re.search(r"Embedded ([\d,]+)", said)[1].replace(",", ""))


def sections(*texts):
    html = "".join(f"<h2>Part {number}</h2><p>{text}" for number, text in enumerate(texts))
    return {"id": "long", "title": "Long", "html": f"<main>{html}</main>"}


def test_words_come_first_and_status_tells_of_the_rest(silk, web):
    site = web(staff_site.routes())
    silk.crawl(site.url, "--no-enrich")
    assert silk.found("annual") == ["/leave"] and silk.found("vacation") == []
    assert f"0 of {PAGES + 1} pages are searchable by meaning" in silk.run("status")
    assert embedded(silk.run("enrich")) == PAGES + 1
    assert "/leave" in silk.found("vacation") and not silk.json("status")["meaning"]["is_due"]


def test_a_passage_is_embedded_once_across_changes_rebuilds_and_restores(silk, tmp_path):
    texts = [text for _, text in staff_site.PAGES.values()]
    silk.load(sections(*texts))
    assert enrich(silk.store, print) == PAGES
    silk.load(sections("A new opening.", *texts[1:]))
    assert "have changed" in silk.run("status")
    assert enrich(silk.store, print) == 1
    assert "by meaning" not in silk.run("rebuild")
    silk.run("backup", tmp_path / "backup.zip")
    silk.run("restore", tmp_path / "backup.zip", "--overwrite")
    assert embedded(silk.run("enrich")) == 0 and silk.search("wifi").total == 1


def test_a_removed_page_takes_its_vectors_with_it(silk, web):
    site = web(staff_site.routes())
    silk.crawl(site.url)
    assert "/leave" in silk.found("vacation")
    site.routes["/leave"] = Reply("", 410)
    silk.crawl("--force", "--no-enrich")
    assert site.at("/leave") not in silk.store.vectors.listed() and "/leave" not in silk.found("vacation")
    silk.run("site", "remove", site.url)
    assert silk.store.vectors.listed() == {}


def test_workers_share_the_queue_and_a_killed_one_loses_nothing(silk, relay):
    silk.load(*({"id": number, "text": f"Notice {number} of the board."} for number in range(200)))
    holding, killed = threading.Event(), threading.Event()

    def hold(asked):
        if asked.path.startswith("/_bulk") and b'"vectors"' in asked.body:
            holding.set()
            killed.wait(60)
            return Reply("{}", 503)
        return None

    relay.fault = hold
    doomed = silk.start("enrich")
    eventually(holding.is_set)
    doomed.kill()
    doomed.wait()
    relay.fault = None
    killed.set()
    workers = [silk.start("enrich") for _ in range(2)]
    assert sum(embedded(worker.communicate(timeout=120)[0]) for worker in workers) == 200
    assert "200 of 200" in silk.run("status")


def test_without_the_model_search_goes_on_by_words_and_says_so_once(silk, web):
    hub, site = web(), web(staff_site.routes())
    silk.env |= {
        "HF_ENDPOINT": hub.url.rstrip("/"),
        "HF_HOME": str(silk.home / "hub"),
        "HF_HUB_CACHE": str(silk.home / "hub"),
    }
    assert silk.crawl(site.url).count("by words alone") == 1 and hub.log
    assert "by words alone" not in silk.crawl("--force")
    assert "by words alone" in silk.run("status") and "by words alone" in silk.run("enrich", status=1)
    assert silk.json("search", "annual")["total"] == 1


def test_a_model_in_a_folder_embeds_again_while_search_goes_on(silk):
    silk.load(*staff_site.rows())
    enrich(silk.store, print)
    (silk.home / "model").mkdir()
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(DEFAULT_MODEL, name, revision=DEFAULT_REVISION), silk.home / "model")
    silk.configure('[meaning]\nmodel = "model"\nfile = "model_quantized.onnx"')
    assert silk.found("annual leave") == ["/leave"] and silk.found("vacation") == []
    assert embedded(silk.run("enrich")) == PAGES and "/leave" in silk.found("vacation")
    silk.configure('[meaning]\nmodel = "./absent"')
    assert "is not a folder" in silk.run("status", status=1)


def test_languages_are_read_as_people_write_them_or_refused(silk):
    silk.configure('[meaning]\nlanguages = ["EN", "de-CH"]')
    assert silk.store.settings.meaning.languages == ("en", "de")
    silk.configure('[meaning]\nlanguages = ["english"]')
    assert "two-letter" in silk.run("enrich", status=1)


def test_up_enriches_in_the_background_and_its_server_notices(silk, web):
    site = web(staff_site.routes())
    _, url = silk.serve("up", site.url, "--delay", "0")

    def titles(query):
        return [hit["title"] for hit in urllib3.request("GET", f"{url}/api/search?q={query}").json()["results"]]

    eventually(lambda: "Annual leave" in titles("vacation"), 120)
    silk.load({"id": 1, "title": "Dogs", "text": "Puppies and other dogs are welcome in the office."})
    eventually(lambda: "Dogs" in titles("pets"), 120)
