import os
import shutil
import socket
import subprocess
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
import urllib3

from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json
from indexing.jobs.ranking.job import LAST_RUN
from silkline import node
from tests.silk import Silk, eventually
from tests.web import Reply


def finds(url, word):
    with suppress(urllib3.exceptions.HTTPError):
        answer = urllib3.request("GET", f"{url}/api/search", fields={"q": word}, retries=False, timeout=5)
        return answer.status == 200 and answer.json()["total"] == 1


def child(process, verb):
    for each in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            if verb in each.cmdline():
                return each
    return None


def log_of(silk, url):
    return (silk.home / f"{urlsplit(url).port}.log").read_text()


def test_up_restarts_its_children_and_outlasts_a_typo(silk):
    silk.load({"id": 1, "text": "alpha"})
    process, url = silk.serve("up")
    eventually(lambda: finds(url, "alpha"))
    for verb in ("serve", "serve", "recrawl"):
        first = eventually(lambda verb=verb: child(process, verb))
        first.kill()
        eventually(lambda verb=verb, first=first: child(process, verb) not in (None, first) and finds(url, "alpha"))
    assert log_of(silk, url).count("The web server was ended by signal 9") == 1

    for text, cause in (("[crawl", "not valid TOML"), ("[crawl]\ndealy = 1", "dealy")):
        silk.configure(text)
        if crawl := child(process, "recrawl"):
            crawl.kill()
        eventually(lambda cause=cause: any("cannot start" in s and cause in s for s in log_of(silk, url).splitlines()))
        assert finds(url, "alpha")
    silk.configure("")
    eventually(lambda: child(process, "recrawl"))
    family = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    assert process.wait(60) == 0
    assert all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in family)


def test_a_worker_ranks_new_pages_in_a_child_of_low_priority(silk):
    worker = silk.start("worker")
    eventually(lambda: child(worker, "recrawl"))
    import_rows(silk.store, from_json([{"id": 1, "text": "alpha"}]))
    ranking = eventually(lambda: child(worker, "rank"))
    eventually(lambda: ranking.nice() > os.nice(0))
    assert eventually(lambda: silk.store.rankings.get(LAST_RUN)).pages == 1


def test_up_outlasts_a_cluster_that_goes_away(silk, relay):
    silk.load({"id": 1, "text": "alpha"})
    silk.configure("[elasticsearch]\npatience = 0")
    process, url = silk.serve("up")
    eventually(lambda: finds(url, "alpha"))
    relay.fault = lambda _: Reply("{}", 503)
    eventually(lambda: "answered 503" in log_of(silk, url))
    server = child(process, "serve")
    server.kill()
    eventually(lambda: "The web server exited with status 1" in log_of(silk, url))
    relay.fault = None
    eventually(lambda: finds(url, "alpha"))
    assert process.poll() is None


@pytest.fixture
def local():
    """With a node of its own, and one page."""

    def at(home):
        made.append(own := Silk(home, ""))
        own.run("import", stdin='{"id": 1, "text": "alpha"}')
        return own

    made = []
    yield at
    for own in made:
        for process in own._processes:
            process.terminate()
            process.wait()
        node.stop(own.home)


def kill_engine(home):
    running = node.find(home)
    psutil.Process(running.pid).kill()
    return running


def test_up_restarts_its_engine_follows_it_to_another_port_and_stops_meanwhile(local, tmp_path):
    silk = local(tmp_path)
    process, url = silk.serve("up")
    eventually(lambda: finds(url, "alpha"))
    server = child(process, "serve")
    first = kill_engine(silk.home)
    eventually(lambda: "running again" in log_of(silk, url) and finds(url, "alpha"))
    assert node.find(silk.home).url == first.url and child(process, "serve") == server

    def take_its_port():
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", urlsplit(first.url).port))

    kill_engine(silk.home)
    with eventually(take_its_port):
        eventually(lambda: child(process, "serve") not in (None, server) and finds(url, "alpha"), 120)
    assert log_of(silk, url).count("The search engine has died") == 1

    last = kill_engine(silk.home)
    eventually(lambda: node.find(silk.home) not in (None, last))
    process.terminate()
    assert process.wait(60) == 0
    assert node.find(silk.home) is None
    assert "Traceback" not in log_of(silk, url)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_called_that_and_up_goes_on_once_there_is_room(small_disk, local):
    silk = local(small_disk / "home")
    node.stop(silk.home)
    filler = small_disk / "filler"

    def fill():
        with filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(small_disk).free - 64 * 1024)

    fill()
    (line,) = silk.run("engine", "start", status=1).splitlines()
    assert "disk" in line and "is full" in line
    filler.unlink()

    process, url = silk.serve("up")
    fill()
    eventually(lambda: "is full" in log_of(silk, url))
    kill_engine(silk.home)
    eventually(lambda: "has died" in log_of(silk, url))
    filler.unlink()
    eventually(lambda: "running again" in log_of(silk, url) and finds(url, "alpha"))
    assert "1 added" in silk.run("import", stdin='{"id": 2, "text": "beta"}')
    assert log_of(silk, url).count("is full") == 1 and process.poll() is None
