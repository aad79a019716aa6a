"""Growth.

python -m benchmarks.scale crawl URL...    time and memory of a crawl, or of generated sites of these sizes
python -m benchmarks.scale hosts           200 hosts that each answer in 200 ms, with default politeness
python -m benchmarks.scale pagerank        a million pages and ten million links
python -m benchmarks.scale queries [N]     query times on N generated pages, by default a million
"""

import random
import resource
import sys
import time

import urllib3

from benchmarks.harness import Hosts, Language, fresh_silkline, milliseconds, timed
from config.sites import SiteOptions
from indexing.jobs.link_graph import LinkGraph
from indexing.jobs.pagerank import pagerank
from indexing.jobs.sites import add_sites
from indexing.records.page import Links, Page, Signals
from indexing.store.index import Write
from indexing.store.pages import document
from indexing.urls import digest


def crawl(*sites):
    for site in sites:
        with fresh_silkline() as silk:
            url = Hosts(1, int(site)).urls[0] if site.isdigit() else site
            seconds, memory = timed(silk, "crawl", url, "--delay", "0")
            pages, urls = silk.store.pages.count(), silk.store.urls.count()
            print(
                f"{pages:,} pages of {urls:,} URLs: {seconds:.0f} s, {seconds / urls * 1000:.1f} ms a URL, {memory:.0f} MB"
            )


def hosts():
    sites = Hosts(200, 40, latency=0.2)
    with fresh_silkline() as silk:
        seconds, _ = timed(silk, "crawl", *sites.urls)
        pages = silk.store.pages.count()
        print(f"{pages:,} pages in {seconds:.1f} s: {pages / seconds:.0f} a second")


def rank(count=1_000_000):
    """Through the ranking job's own graph code, with link texts, and without the engine."""
    chance, words = random.Random(0), Language().words
    urls = [f"https://site.test/section/page-{number}.html" for number in range(count)]

    def links():
        for url in urls:
            targets = (int(count * chance.random() ** 3) for _ in range(10))
            yield Links(url, "site", {urls[target]: [words[target % len(words)]] for target in targets})

    started = time.perf_counter()
    graph = LinkGraph(urls, {}, frozenset({"site"}))
    scores = pagerank(count, graph.read(links()), range(count))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{time.perf_counter() - started:.0f} s, {memory:.1f} GB, mean rank {sum(scores) / count:.3f}")


def queries(count="1000000"):
    """The pages, of 60 words each, are written straight to the index."""
    language, chance = Language(), random.Random(0)
    with fresh_silkline() as silk:
        store = silk.store
        (site,) = add_sites(store, [SiteOptions(url="https://site.test/")])

        def writes():
            for number in range(int(count)):
                url, text = f"https://site.test/{number}", language.text(60)
                page = Page(url, site.id, text[:30], text, stemmer="en", content_hash=digest(url), version="1")
                yield Write("index", store.pages.name, digest(url), document(page, Signals(chance.paretovariate(2))))

        store.pages.write(writes())
        store.pages.refresh()
        url, pool, seconds = silk.serve()[1], urllib3.PoolManager(), []
        for _ in range(600):
            # Like stop words, the 100 commonest are seldom what people search for.
            words = (language.words[int(100 * 1000 ** chance.random()) - 1] for _ in range(chance.randint(1, 3)))
            started = time.perf_counter()
            assert pool.request("GET", f"{url}/api/search", fields={"q": " ".join(words)}).status == 200
            seconds.append(time.perf_counter() - started)
        print(f"{store.pages.count():,} pages, after 100 queries to warm up: {milliseconds(seconds[100:])}")


if __name__ == "__main__":
    {"crawl": crawl, "hosts": hosts, "pagerank": rank, "queries": queries}[sys.argv[1]](*sys.argv[2:])
