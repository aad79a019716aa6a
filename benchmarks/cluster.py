"""Three workers crawl 30 hosts into a real three-node cluster, while one worker and one node are killed.

python -m benchmarks.cluster PREFIX          PREFIX is a conda environment that holds `opensearch`
python -m benchmarks.cluster PREFIX single   only run one node and print its URL, for the test suite

OpenSearch 2.19 needs Java 21 or older in that environment.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import psutil
import urllib3

from benchmarks.harness import Hosts, fresh_silkline
from tests.silk import eventually, free_port

HOSTS, PAGES, DELAY = 30, 80, 0.5
JAVA_OPTIONS = "-Xms512m\n-Xmx512m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n"


@contextmanager
def cluster(prefix, size):
    home, transports, nodes = Path(prefix, "libexec/opensearch"), [free_port() for _ in range(size)], {}
    (home / "plugins").mkdir(exist_ok=True)
    with ExitStack() as stack:
        for number, transport in enumerate(transports):
            folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
            shutil.copytree(home / "config", folder / "config")
            agent = [line for line in (home / "config/jvm.options").read_text().splitlines() if "javaagent" in line]
            (folder / "config/jvm.options").write_text(JAVA_OPTIONS + "\n".join(agent))
            settings = {
                "node.name": f"n{number}",
                "path.data": folder / "data",
                "path.logs": folder / "logs",
                "network.host": "127.0.0.1",
                "http.port": port,
                "transport.port": transport,
                "discovery.seed_hosts": ",".join(f"127.0.0.1:{other}" for other in transports),
                "cluster.initial_cluster_manager_nodes": ",".join(f"n{other}" for other in range(size)),
            }
            user = "nobody" if os.geteuid() == 0 else None
            for path in (folder, *folder.rglob("*")) if user else ():
                shutil.chown(path, user)
            places = {"JAVA_HOME": Path(prefix, "lib/jvm"), "PATH_CONF": folder / "config", "TMPDIR": folder}
            environment = {"PATH": os.defpath} | {f"OPENSEARCH_{name}": str(path) for name, path in places.items()}
            command = [home / "bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
            log = stack.enter_context((folder / "console.log").open("w"))
            process = subprocess.Popen(command, env=environment, user=user, cwd=home, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            nodes[f"http://127.0.0.1:{port}"] = process
        eventually(lambda: ask(min(nodes), "/_cluster/health").get("number_of_nodes") == size, 240)
        yield nodes


def ask(url, path):
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url + path, retries=False, timeout=60).json()
    return {}


def survive(nodes):
    sites = Hosts(HOSTS, PAGES)
    with fresh_silkline(",".join(nodes)) as silk:
        silk.configure("[elasticsearch]\nshards = 3\nreplicas = 1")
        silk.run("site", "add", *sites.urls)
        url, answers, done = silk.serve()[1], Counter(), threading.Event()

        def keep_searching():
            while not done.wait(0.1):
                answers[urllib3.request("GET", f"{url}/api/search?q=silk", retries=False, timeout=60).status] += 1

        threading.Thread(target=keep_searching, daemon=True).start()
        started = time.monotonic()
        workers = [silk.start("worker", "--delay", DELAY, stdout=None, stderr=None) for _ in range(3)]
        silk.store.client.patience = 60
        eventually(lambda: silk.store.pages.count() > HOSTS * PAGES / 4, 300)
        holders = Counter(lease.pid for lease in silk.store.lease_records.all())
        print(f"Hosts leased by each worker: {sorted(holders.values())}. Killing a worker.")
        for process in (*psutil.Process(workers[0].pid).children(), workers[0]):
            process.kill()
        eventually(lambda: silk.store.pages.count() > HOSTS * PAGES / 2, 300)
        manager = ask(min(nodes), "/_cat/cluster_manager?format=json")[0]["node"]
        print("Killing the elected node.")
        list(nodes.values())[int(manager[1:])].kill()
        eventually(lambda: silk.store.pages.count() >= HOSTS * PAGES and not silk.store.live_progress(), 400)
        done.set()
        fetches = Counter((port, path) for port, log in sites.log.items() for _, path in log)
        again = sum(count - 1 for count in fetches.values())
        gap = min(b[0] - a[0] for log in sites.log.values() for a, b in pairwise(log))
        print(f"{silk.store.pages.count():,} of {HOSTS * PAGES:,} pages in {time.monotonic() - started:.0f} s")
        print(f"{again} URLs fetched again; the shortest gap on any host was {gap:.3f} s, against {DELAY}")
        print(f"Searches by status: {dict(answers)}")


if __name__ == "__main__":
    with cluster(sys.argv[1], 1 if sys.argv[2:] else 3) as running:
        if sys.argv[2:]:
            print(*running, flush=True)
            min(running.values()).wait()
        else:
            survive(running)
