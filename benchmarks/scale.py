"""Growth.

python -m benchmarks.scale crawl URL...    time and memory of a crawl, or of generated sites of these sizes
python -m benchmarks.scale hosts           200 hosts that each answer in 200 ms, with default politeness
python -m benchmarks.scale million [N]     ranking and query times on a million generated pages, or N
"""

import base64
import random
import sys
import time

import urllib3

from benchmarks.harness import Hosts, Language, fresh_silkline, milliseconds, timed
from config.sites import SiteOptions
from indexing.content.fingerprints import PERMUTATIONS
from indexing.jobs.sites.adding import add_sites
from indexing.records.page import Links, Page
from indexing.urls import digest


def crawl(*sites):
    for site in sites:
        with fresh_silkline() as silk:
            url = Hosts(1, int(site)).urls[0] if site.isdigit() else site
            seconds, memory = timed(silk, "crawl", url, "--delay", "0")
            pages, urls = silk.store.pages.count(), silk.store.urls.count()
            each = seconds / urls * 1000
            print(f"{pages:,} pages of {urls:,} URLs: {seconds:.0f} s, {each:.1f} ms a URL, {memory:.0f} MB")


def hosts():
    sites = Hosts(200, 40, latency=0.2)
    with fresh_silkline() as silk:
        seconds, _ = timed(silk, "crawl", *sites.urls)
        pages = silk.store.pages.count()
        print(f"{pages:,} pages in {seconds:.1f} s: {pages / seconds:.0f} a second")


def million(count="1000000"):
    """The pages, of 60 words and 10 links each, are written straight to the index."""
    language, chance, size = Language(), random.Random(0), int(count)
    with fresh_silkline() as silk:
        store = silk.store
        (site,) = add_sites(store, [SiteOptions(url="https://site.test/")]).sites

        def writes():
            for number in range(size):
                url, text = f"{site.url}pages/{number}.html", language.text(60)
                sketch = base64.b64encode(chance.randbytes(2 * PERMUTATIONS)).decode()
                page = Page(url, site.id, text[:30], text, stemmer="en", content_hash=digest(url), minhash=sketch)
                yield store.pages.saving(page, None)
                targets = (int(size * chance.random() ** 3) for _ in range(10))
                texts = {f"{site.url}pages/{n}.html": [language.words[n % len(language.words)]] for n in targets}
                yield store.links.saving(Links(url, site.id, texts))

        store.pages.write(writes())
        seconds, memory = timed(silk, "rank")
        print(f"silkline rank: {seconds:.0f} s, {memory / 1024:.1f} GB", flush=True)
        url, pool, seconds = silk.serve()[1], urllib3.PoolManager(), []
        for _ in range(1100):
            # Like stop words, the 100 commonest are seldom what people search for.
            words = (language.words[int(100 * 1000 ** chance.random()) - 1] for _ in range(chance.randint(1, 3)))
            started = time.perf_counter()
            assert pool.request("GET", f"{url}/api/search", fields={"q": " ".join(words)}).status == 200
            seconds.append(time.perf_counter() - started)
        print(f"{store.pages.count():,} pages, after 100 queries to warm up: {milliseconds(seconds[100:600])}")
        print(f"The next 500 queries: {milliseconds(seconds[600:])}")


if __name__ == "__main__":
    {"crawl": crawl, "hosts": hosts, "million": million}[sys.argv[1]](*sys.argv[2:])
