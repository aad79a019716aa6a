"""What the benchmarks share: a Silkline of their own, generated sites, and timing."""

import asyncio
import random
import statistics
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import psutil
from aiohttp import web

from config.settings import load_settings
from silkline.wiring import with_engine
from tests.silk import Silk, free_port

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@contextmanager
def fresh_silkline(engine_url=None):
    """A prefix of its own on the usual engine, dropped afterwards."""
    with tempfile.TemporaryDirectory() as home:
        silk = Silk(Path(home), engine_url or with_engine(load_settings()).elasticsearch.url)
        try:
            yield silk
        finally:
            silk.close()


def timed(silk, *arguments, program="silkline"):
    """Run a command. Return its seconds, and the most memory in MB that it and its workers held at once."""
    started, peak = time.perf_counter(), [0]
    process = silk.start(*arguments, program=program, stdout=subprocess.DEVNULL)

    def watch(parent):
        while process.poll() is None:
            try:
                peak.append(sum(each.memory_info().rss for each in (parent, *parent.children())))
            except psutil.Error:
                return
            time.sleep(0.25)

    threading.Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return time.perf_counter() - started, max(peak) / 2**20


def milliseconds(seconds):
    cuts = statistics.quantiles(seconds, n=100)
    return f"median {cuts[49] * 1000:.1f} ms, p95 {cuts[94] * 1000:.1f} ms, p99 {cuts[98] * 1000:.1f} ms"


class Language:
    """Made-up words whose frequencies follow Zipf's law."""

    def __init__(self, size=100_000):
        self._chance = chance = random.Random(0)
        self.words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(size)]
        self._weights = list(accumulate(1 / rank for rank in range(1, size + 1)))

    def text(self, length):
        return " ".join(self._chance.choices(self.words, cum_weights=self._weights, k=length))


class Hosts:
    """Many small sites on loopback ports. Each logs when every request began."""

    def __init__(self, count, pages, latency=0.0):
        self.pages, self._latency, self._language = pages, latency, Language(5000)
        self.log = defaultdict(list)  # port -> (time, path)
        self._ready = threading.Event()
        threading.Thread(target=asyncio.run, args=(self._serve(count),), daemon=True).start()
        self._ready.wait()

    async def _serve(self, count):
        runner = web.ServerRunner(web.Server(self._answer))
        await runner.setup()
        for _ in range(count):
            await web.TCPSite(runner, "127.0.0.1", free_port()).start()
        self.urls = [f"http://127.0.0.1:{port}/" for _, port in runner.addresses]
        self._ready.set()
        await asyncio.Event().wait()

    async def _answer(self, request):
        self.log[request.url.port].append((time.monotonic(), request.path))
        await asyncio.sleep(self._latency)
        name = request.path.removeprefix("/p") if request.path != "/" else "0"
        if not name.isdigit():
            return web.Response(status=404)
        children = range(int(name) * 10 + 1, min(int(name) * 10 + 11, self.pages))
        links = "".join(f'<li><a href="/p{child}">{self._language.text(2)}</a>' for child in children)
        body = f"<title>{self._language.text(4)}</title><main><p>silk {self._language.text(300)}<ul>{links}</ul>"
        return web.Response(text=body, content_type="text/html")
