"""Time each feature through each interface, on the sites given.

python -m benchmarks.features SMALL_SITE_URL LARGE_SITE_URL
"""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import urllib3

from benchmarks.harness import Language, fresh_silkline, milliseconds, timed
from indexing.access import accounts

CLIENTS, LOAD_SECONDS = 32, 60


def measure(site):
    print(f"\n{site}")
    with fresh_silkline() as silk:
        seconds, memory = timed(silk, "crawl", "site", "-a", f"url={site}", "-s", "DOWNLOAD_DELAY=0", program="scrapy")
        print(f"scrapy crawl: {seconds:.1f} s, {memory:.0f} MB")
    with fresh_silkline() as silk:
        seconds, memory = timed(silk, "crawl", site, "--delay", "0")
        pages = list(silk.store.pages.listed())
        print(f"crawl: {seconds:.1f} s, {seconds / len(pages) * 1000:.1f} ms a page, {memory:.0f} MB")
        seconds, _ = timed(silk, "crawl", "--force", "--delay", "0")
        rewritten = {page.revision for page in silk.store.pages.listed()} - {page.revision for page in pages}
        print(f"unchanged recrawl: {seconds:.1f} s, {len(rewritten)} pages rewritten")
        asked = [
            {"q": " ".join(page.names.partition("\n")[0].split()[-2:]), "url": page.url}
            for page in random.Random(0).choices(pages, k=200)
        ]
        time_routes(silk, asked, pages[0].site)
        time_commands(silk, asked[0])


def time_routes(silk, asked, site):
    accounts.add_user(silk.store, "timer", None, (), is_admin=True)
    token = {"Authorization": f"Bearer {accounts.issue_token(silk.store, 'timer', False)}"}
    url, pool = silk.serve()[1], urllib3.PoolManager()
    routes = {
        "API, cold": ("/api/search", asked),
        "API": ("/api/search", asked),
        "page": ("/search", asked),
        "page, filtered": ("/search", [each | {"type": "html", "lang": "en"} for each in asked]),
        "suggestion": ("/api/suggest", [{"q": each["q"][: max(3, len(each["q"]) - 3)]} for each in asked]),
        "topics": ("/api/topics", asked[:50]),
        "cached copy": ("/cache", asked[:50]),
        "directory": ("/directory", asked[:30]),
        "admin, sites": ("/admin", asked[:30]),
        "admin, one site": (f"/admin/sites/{site}", asked[:30]),
        "admin, why": ("/admin/why", asked[:30]),
    }
    for name, (path, requests) in routes.items():
        seconds, headers = [], token if path.startswith("/admin") else {}
        for parameters in requests:
            started = time.perf_counter()
            status = pool.request("GET", f"{url}{path}?{urlencode(parameters)}", headers=headers).status
            seconds.append(time.perf_counter() - started)
            assert status == 200, (path, parameters, status)
        print(f"{name}: {milliseconds(seconds)}")


def time_commands(silk, asked):
    backup, rows, language = silk.home / "backup.zip", silk.home / "rows.jsonl", Language()
    rows.write_text("\n".join(json.dumps({"id": n, "text": language.text(100)}) for n in range(5000)))
    commands = {
        "--help": ["--help"],
        "search": ["search", asked["q"]],
        "why --query": ["why", asked["url"], "--query", asked["q"]],
        "rank": ["rank"],
        "backup": ["backup", backup],
        "restore": ["restore", backup, "--overwrite"],
        "rebuild": ["rebuild"],
        "import of 5,000 rows": ["import", rows],
    }
    for name, arguments in commands.items():
        print(f"{name}: {timed(silk, *arguments)[0]:.2f} s")


def under_load(small, large):
    with fresh_silkline() as silk:
        timed(silk, "crawl", small, "--delay", "0")
        titles = [page.names.partition("\n")[0].split()[-1] for page in silk.store.pages.listed()]
        url, crawl = silk.serve()[1], silk.start("crawl", large, "--delay", "0")
        deadline = time.monotonic() + LOAD_SECONDS

        def client(number):
            chance, pool, answers = random.Random(number), urllib3.PoolManager(retries=False), []
            while (started := time.monotonic()) < deadline:
                status = pool.request("GET", f"{url}/api/search", fields={"q": chance.choice(titles)}).status
                answers.append((status, time.monotonic() - started))
            return answers

        with ThreadPoolExecutor(CLIENTS) as clients:
            answers = [answer for some in clients.map(client, range(CLIENTS)) for answer in some]
        errors = sum(status != 200 for status, _ in answers)
        print(f"\n{CLIENTS} clients, crawl still running: {crawl.poll() is None}; {errors} errors")
        print(f"{len(answers) / LOAD_SECONDS:.0f} a second, {milliseconds([seconds for _, seconds in answers])}")


if __name__ == "__main__":
    for address in sys.argv[1:]:
        measure(address)
    if len(sys.argv) > 2:
        under_load(sys.argv[1], sys.argv[-1])
