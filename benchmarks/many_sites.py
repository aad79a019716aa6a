"""Many sites at once.

python -m benchmarks.many_sites small [COUNT]   2,000 sites of two pages: the crawl, its memory, and a query
python -m benchmarks.many_sites troubled [MINUTES]   200 sites under `up`, a tenth of them in trouble
python -m benchmarks.many_sites groups          20,000 rows with a group each
python -m benchmarks.many_sites large           16 files of 60 MB
"""

import asyncio
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from email.utils import formatdate

import urllib3
from aiohttp import web

from benchmarks.harness import Hosts, Language, fresh_silkline, milliseconds, timed
from indexing.access import accounts
from indexing.store.index import term
from tests.silk import eventually

FETCH_ONLY = """
import sys, scrapy
from scrapy.crawler import AsyncCrawlerProcess

class FetchOnly(scrapy.Spider):
    name = "fetch"
    async def start(self):
        for url in sys.stdin.read().split():
            yield scrapy.Request(url, meta={"download_slot": url.split("/")[2]}, callback=lambda _: None)

settings = {"LOG_LEVEL": "ERROR", "CONCURRENT_REQUESTS": 300, "DOWNLOAD_DELAY": 0.1, "TELNETCONSOLE_ENABLED": False}
process = AsyncCrawlerProcess(settings | {"REMOTE_CONTROL_ENABLED": False})
process.crawl(FetchOnly)
process.start()
"""


def query_seconds(url, queries, **headers):
    pool, seconds = urllib3.PoolManager(headers=headers), []
    for query in queries * 2:
        started = time.perf_counter()
        assert pool.request("GET", url, fields={"q": query}).status == 200
        seconds.append(time.perf_counter() - started)
    return seconds[len(queries) :]


def common_queries():
    words = Language(5000).words
    return [" ".join(random.Random(number).sample(words[:300], 1 + number % 2)) for number in range(200)]


def small(count=2000):
    medians = []
    for sites in (Hosts(count, 2), Hosts(1, 2 * count)):
        with fresh_silkline() as silk:
            (silk.home / "sites.txt").write_text("\n".join(sites.urls))
            adding, _ = timed(silk, "site", "add", silk.home / "sites.txt")
            seconds, memory = timed(silk, "crawl", *(() if len(sites.urls) > 1 else ("--delay", 0)))
            moments = [moment for log in sites.log.values() for moment, _ in log]
            print(
                f"{len(sites.urls):,} site(s), {silk.store.pages.count():,} pages: added in {adding:.1f} s, crawled in"
            )
            print(f"  {seconds:.1f} s and {memory:.0f} MB; first to last request {max(moments) - min(moments):.1f} s")
            if len(sites.urls) > 1:
                asked = [f"http://127.0.0.1:{port}{path}" for port, log in sites.log.items() for _, path in log]
                started = time.perf_counter()
                subprocess.run([sys.executable, "-c", FETCH_ONLY], input=" ".join(asked), text=True, check=True)
                print(f"  Stock Scrapy, only fetching those {len(asked):,} URLs: {time.perf_counter() - started:.1f} s")
            url = silk.serve()[1]
            medians.append([])
            for path in ("/api/search", "/search"):
                seconds = query_seconds(url + path, common_queries())
                medians[-1].append(statistics.median(seconds))
                print(f"  {path}: {milliseconds(seconds)}")
    print("Median query, many sites to one: API {:.2f}, page {:.2f}".format(*map(float.__truediv__, *medians)))


class Troubled(Hosts):
    """Each site has a feed. Of every forty, one hangs, one fails, one throttles and one asks for a long delay."""

    def __init__(self, count, pages):
        self.news = {}  # port -> (word, when it was announced)
        self.heard = {}  # word -> when its feed was first read
        self.asked = set()
        super().__init__(count, pages)

    def trouble(self, port):
        return {0: "hangs", 10: "fails", 20: "throttles", 30: "delays"}.get(self.urls.index(self.url_of(port)) % 40)

    def url_of(self, port):
        return f"http://127.0.0.1:{port}/"

    async def _answer(self, request):
        port, path = request.url.port, request.path
        self.asked.add(port)
        trouble, (word, announced) = self.trouble(port), self.news.get(port, ("old", 1e9))
        if path == "/robots.txt":
            delay = "Crawl-delay: 30" if trouble == "delays" else ""
            return web.Response(text=f"User-agent: *\n{delay}\nSitemap: {self.url_of(port)}feed")
        if trouble in ("fails", "throttles") and path != "/":
            return web.Response(status=500 if trouble == "fails" else 429, headers={"Retry-After": "45"})
        if trouble == "hangs" and path != "/":
            await asyncio.Event().wait()
        if path == "/feed":
            self.heard.setdefault(word, time.monotonic())
            item = f"<item><link>{self.url_of(port)}news</link><pubDate>{formatdate(announced)}</pubDate></item>"
            return web.Response(text=f'<rss version="2.0"><channel>{item}</channel></rss>')
        if path == "/news":
            return web.Response(text=f"<title>News</title><main><p>{word}", content_type="text/html")
        return await super()._answer(request)


def troubled(minutes=10):
    """Feeds fall due every 15 minutes at the soonest, so each that announces a change is made due in the store."""
    sites, chance, late, starts = Troubled(200, 30), random.Random(0), [], []
    healthy = [port for port in (int(url.split(":")[2][:-1]) for url in sites.urls) if not sites.trouble(port)]
    with fresh_silkline() as silk:
        silk.run("site", "add", *sites.urls[:-20])
        url, end, urls = silk.serve("up")[1], time.monotonic() + minutes * 60, silk.store.urls
        for new in sites.urls[-20:]:  # the first while the others are on their first pass
            port = int(new.split(":")[2][:-1])
            silk.run("site", "add", new)
            added = time.monotonic()
            starts.append(eventually(lambda port=port: port in sites.asked, 60) and time.monotonic() - added)
        while time.monotonic() < end:
            port, word = chance.choice(healthy), f"news{len(late)}x"
            feeds = [
                s for s in urls.where(term("host", f"127.0.0.1:{port}")) if s.url.endswith("/feed") and s.visited_at
            ]
            if feeds:
                sites.news[port] = (word, time.time())
                urls.write(urls.changing(state, replace(state, due_at=0)) for state in feeds)
                search = f"{url}/api/search?q={word}&correct=false"
                eventually(lambda search=search: urllib3.request("GET", search).json()["total"], 300)
                late.append(time.monotonic() - sites.heard[word])
        failing = sum(bool(row["fault"] or row["failing"]) for row in silk.json("status")["sites"])
    print(f"{len(starts)} sites added meanwhile: first request after at most {max(starts):.1f} s")
    print(f"{len(late)} changes, searchable after the feed was read in a median of {statistics.median(late):.1f} s")
    print(f"  and at most {max(late):.1f} s")
    print(f"`status` shows trouble for {failing} sites")


def groups():
    language = Language(5000)
    with fresh_silkline() as silk:
        silk.configure("trust_this_machine = true")
        texts, medians = [language.text(60) for _ in range(20_000)], []
        # The same 1,000 rows are seen through one group, and through a group each.
        rows = ({"id": n, "text": text, "groups": [f"g{n}", *["all"] * (n < 1000)]} for n, text in enumerate(texts))
        (silk.home / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        print(f"Imported in {timed(silk, 'import', silk.home / 'rows.jsonl')[0]:.1f} s")
        url = silk.serve()[1]
        for name, memberships in (("warm-up", ["all"]), ("one", ["all"]), ("many", [f"g{n}" for n in range(1000)])):
            accounts.add_user(silk.store, name, None, memberships, is_admin=False)
            token = accounts.issue_token(silk.store, name, may_write=False)
            seconds = query_seconds(f"{url}/api/search", common_queries(), Authorization=f"Bearer {token}")
            medians.append(statistics.median(seconds))
            print(f"{name}: {milliseconds(seconds)}")
        print(f"1,000 groups to one: {medians[2] / medians[1]:.2f}")


class LargeFiles(Hosts):
    def __init__(self):
        self.body = b"%PDF-1.4\n" + os.urandom(60 * 2**20)
        super().__init__(1, 0)

    async def _answer(self, request):
        if request.path.startswith("/file"):
            return web.Response(body=self.body + request.path.encode(), content_type="application/pdf")
        if request.path != "/":
            return web.Response(status=404)
        links = "".join(f'<p><a href="/file{number}.pdf">File {number}</a>' for number in range(16))
        return web.Response(text=f"<title>Files</title>{links}", content_type="text/html")


def large():
    with fresh_silkline() as silk:
        seconds, memory = timed(silk, "crawl", "--delay", 0, *LargeFiles().urls)
        print(f"{silk.store.pages.count()} pages in {seconds:.0f} s and {memory:.0f} MB")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    {"small": small, "troubled": troubled, "groups": groups, "large": large}[sys.argv[1]](*map(int, sys.argv[2:]))
