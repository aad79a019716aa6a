"""What meaning adds to a query and to a web process.

python -m benchmarks.meaning site QUERIES     on the index that the environment names; a query is a line's first cell
python -m benchmarks.meaning million [N]      on a million passages, or N, whose vectors are random
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy
import psutil

from benchmarks.harness import fresh_silkline, milliseconds, timed
from benchmarks.many_sites import query_seconds
from config.settings import load_settings
from config.sites import SiteOptions
from indexing.jobs.sites.adding import add_sites
from indexing.meaning.model import length, model_key
from indexing.records.page import Page
from indexing.records.vectors import PASSAGE, PageVectors
from indexing.urls import digest
from silkline.wiring import with_engine
from tests import staff_site
from tests.silk import Silk

PASSAGES_A_PAGE, DIMENSIONS = 20, 384


def compare(silk, queries):
    medians = []
    for name, weight in (("warm-up", 0), ("words", 0), ("meaning", 1)):
        silk.configure(f"[ranking]\nmeaning = {weight}")
        server, url = silk.serve()

        seconds = query_seconds(f"{url}/api/search", queries)
        memory = max(worker.memory_info().rss for worker in psutil.Process(server.pid).children()) / 2**20
        server.terminate()
        command = min(timed(silk, "search", query)[0] for query in queries[:3])
        print(f"{name}: {milliseconds(seconds)}; web process {memory:.0f} MB; `silkline search` {command:.2f} s")
        medians.append(statistics.median(seconds))
    print(f"Meaning adds {(medians[2] - medians[1]) * 1000:.1f} ms to the median")


def site(file):
    settings = with_engine(load_settings())
    with tempfile.TemporaryDirectory() as home:
        silk = Silk(Path(home), settings.elasticsearch.url).with_meaning()
        silk.env["SILKLINE_INDEX"] = settings.index
        compare(silk, [line.split("\t")[0] for line in Path(file).read_text().splitlines()[:100]])


def million(count="1000000"):
    chance, texts = numpy.random.default_rng(0), list(staff_site.PAGES.values())
    with fresh_silkline() as silk:
        store = silk.with_meaning().store
        (added,) = add_sites(store, [SiteOptions(url="https://site.test/")]).sites
        model, places = model_key(store.settings.meaning), numpy.zeros(PASSAGES_A_PAGE, PASSAGE)

        def writes():
            for number in range(int(count) // PASSAGES_A_PAGE):
                url, (title, text) = f"{added.url}{number}", texts[number % len(texts)]
                key, spread = digest(url), length(DIMENSIONS) / DIMENSIONS**0.5
                vectors = chance.normal(0, spread, (PASSAGES_A_PAGE, DIMENSIONS)).astype(numpy.int8)
                yield store.pages.saving(
                    Page(url, added.id, title, text, stemmer="en", content_hash=key, version=key), None
                )
                yield store.vectors.saving(PageVectors(url, added.id, key, model, True, places, vectors))

        store.pages.write(writes())
        for index in (store.pages, store.vectors):
            index.refresh()
        started = time.perf_counter()
        silk.run("search", "vacation")
        print(f"The first search, which copies the vectors to disk: {time.perf_counter() - started:.1f} s")
        compare(silk, list(staff_site.QUESTIONS) * 3)


if __name__ == "__main__":
    {"site": site, "million": million}[sys.argv[1]](*sys.argv[2:])
