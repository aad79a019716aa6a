import http.client
import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from config.errors import SilklineError
from silkline import node
from silkline.node import accounts, health, install, launch, processes, relocation
from tests.silk import eventually

ENSURE = """
import json, pathlib, sys
from silkline import node
found, started = node.ensure(pathlib.Path(sys.argv[1]), lambda line: None)
print(json.dumps([found.pid, started]))
"""
CHECKOUT = Path(__file__).parents[2]

only_root = pytest.mark.skipif(not accounts.is_root(), reason="needs root")


def request(running, method, path, body=None):
    with closing(http.client.HTTPConnection(urlsplit(running.url).netloc, timeout=60)) as connection:
        connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
        return json.load(connection.getresponse())


def add_note(running, text):
    request(running, "PUT", "/notes")
    assert request(running, "POST", "/notes/_doc?refresh=true", {"text": text})["result"] == "created"


def notes(running):
    hits = request(running, "GET", "/notes/_search")["hits"]["hits"]
    return sorted(hit["_source"]["text"] for hit in hits)


def discard(home):
    node.stop(home)
    target = (home / "engine").resolve()
    if target.is_relative_to(relocation.SHARED):
        shutil.rmtree(target.parent, ignore_errors=True)


@contextmanager
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@contextmanager
def impostor(marker, **options):
    """A process that carries a marker and is no server."""
    command = ["/bin/sh", "-c", "echo; read line", marker.option]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        process.stdout.readline()
        yield process


@pytest.fixture
def homes(tmp_path):
    yield tmp_path
    for home in tmp_path.iterdir():
        discard(home)


@pytest.fixture(scope="module")
def awkward_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("node") / "private" / 'my dätä, 100%: "#1" $x'
    home.parent.mkdir(mode=0o700)
    yield home
    discard(home)


@pytest.fixture(scope="module")
def rivals(awkward_home):
    """What two commands report after starting together, from a hostile environment."""
    with closed_port() as port, ThreadPoolExecutor() as pool:
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(CHECKOUT), os.environ.get("PYTHONPATH", "")]),
            "JAVA_TOOL_OPTIONS": "-XX:NoSuchOption",
            "WIKI_PASSWORD": "secret",
            "http_proxy": f"http://127.0.0.1:{port}",
            "no_proxy": "",
        }

        def command(_):
            arguments = [sys.executable, "-c", ENSURE, awkward_home.name]
            return subprocess.check_output(arguments, cwd=awkward_home.parent, env=environment, umask=0o077)

        install.ensure(print)
        return [json.loads(output) for output in pool.map(command, range(2))]


@pytest.fixture(scope="module")
def running(awkward_home, rivals):
    return node.find(awkward_home)


def test_two_commands_get_one_node_that_outlives_them(rivals, running):
    assert sorted(rivals) == [[running.pid, False], [running.pid, True]]
    assert os.getsid(running.pid) == running.pid


def test_a_running_node_is_reused_silently(awkward_home, running):
    said = []
    assert node.ensure(awkward_home, said.append) == (running, False)
    assert said == []


def test_the_server_is_not_root_and_no_folder_was_opened_up(awkward_home, running):
    assert 0 not in psutil.Process(running.pid).uids()
    for folder in (awkward_home.parent, awkward_home, awkward_home / "engine"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_the_server_gets_none_of_the_callers_environment(running):
    try:
        environment = psutil.Process(running.pid).environ()
    except psutil.AccessDenied:
        pytest.skip("this container hides other users' environments from root")
    assert not {"WIKI_PASSWORD", "JAVA_TOOL_OPTIONS", "http_proxy"} & set(environment)


def test_it_listens_on_loopback_only(running):
    (details,) = request(running, "GET", "/_nodes/http,transport")["nodes"].values()
    addresses = details["http"]["bound_address"] + details["transport"]["bound_address"]
    assert {address.rpartition(":")[0] for address in addresses} == {"127.0.0.1"}


def test_the_index_lives_in_the_data_folder_and_not_in_the_install(awkward_home, running):
    add_note(running, "here")
    uuid = request(running, "GET", "/notes")["notes"]["settings"]["index"]["uuid"]
    assert (awkward_home / "engine/data/nodes/0/indices" / uuid).is_dir()
    installation = install.ensure(print)
    installed_at = installation.receipt.stat().st_mtime
    assert [p for p in installation.folder.glob("*/**/*") if p.lstat().st_mtime > installed_at] == []


def test_a_write_does_not_create_an_index(running):
    answer = request(running, "PUT", "/misspelt/_doc/1", {"text": "lost"})
    assert answer["error"]["type"] == "index_not_found_exception"


def test_the_kept_modules_work_without_the_scripting_one(running):
    analysis = {"tokenizer": "standard", "filter": ["porter_stem"], "text": "crawling"}
    assert request(running, "POST", "/_analyze", analysis)["tokens"][0]["token"] == "crawl"
    mapping = {"mappings": {"properties": {"rank": {"type": "rank_feature"}}}}
    assert request(running, "PUT", "/ranks", mapping)["acknowledged"]
    request(running, "PUT", "/ranks/_doc/1?refresh=true", {"rank": 2})
    assert request(running, "POST", "/ranks/_delete_by_query", {"query": {"match_all": {}}})["deleted"] == 1


def test_data_survives_a_kill_a_copy_and_a_move(homes):
    original, copy, moved = homes / "original", homes / "copy", homes / "moved"
    first, _ = node.ensure(original, print)
    add_note(first, "shared")
    server = processes.serving(original)
    os.kill(first.pid, signal.SIGKILL)
    eventually(lambda: not server.is_alive())
    assert node.find(original) is None
    shutil.copytree(original, copy, symlinks=True)

    restarted, started = node.ensure(original, print)
    assert started
    assert restarted.url == first.url
    assert notes(restarted) == ["shared"]

    assert node.find(copy) is None
    copied, _ = node.ensure(copy, print)
    add_note(copied, "only in the copy")
    assert notes(restarted) == ["shared"]

    copy.rename(moved)
    after_move, started = node.ensure(moved, print)
    assert started
    assert notes(after_move) == ["only in the copy", "shared"]
    assert processes.started_for(copy) == []

    assert node.stop(moved)
    assert not node.stop(moved)
    assert node.find(original) == restarted

    original.rename(homes / "elsewhere")
    assert node.find(original) is None
    assert node.stop(original)


def test_a_failed_start_names_the_cause_and_the_log(homes):
    home = homes / "broken"
    (home / "engine/data").mkdir(parents=True)
    (home / "engine/data/nodes").write_text("not a folder")
    with pytest.raises(SilklineError, match=r"^[^\n]*data/nodes[^\n]*; see .*console\.log$"):
        node.ensure(home, print)
    assert node.find(home) is None


def test_a_data_folder_that_is_a_file_gives_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SilklineError, match="File exists"):
        node.ensure(tmp_path / "file", print)


def test_looking_and_stopping_create_nothing(tmp_path):
    assert node.find(tmp_path / "absent") is None
    assert not node.stop(tmp_path / "absent")
    assert list(tmp_path.iterdir()) == []


def test_a_taken_port_is_passed_over(tmp_path):
    preferred = launch.free_port(tmp_path)
    with socket.create_server(("127.0.0.1", preferred)):
        assert launch.free_port(tmp_path) != preferred
    assert launch.free_port(tmp_path) == preferred


def test_another_server_on_the_port_is_not_taken_for_ours(tmp_path, monkeypatch):
    class Stranger(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"cluster_name": "other", "status": "green"}')

    monkeypatch.setattr(health, "ANSWER_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Stranger) as stranger:
        threading.Thread(target=stranger.handle_request, daemon=True).start()
        server = processes.Server(psutil.Process(), processes.Marker.new(tmp_path, stranger.server_port))
        with pytest.raises(SilklineError, match="does not answer"):
            health.wait_until_ready(server, tmp_path, print)


@only_root
def test_a_marker_counts_only_under_the_servers_account(tmp_path):
    marker = processes.Marker.new(tmp_path, 1)
    with impostor(marker, user=54321):
        assert node.find(tmp_path) is None
    with impostor(marker, user=accounts.for_server(tmp_path).uid) as process:
        assert node.find(tmp_path).pid == process.pid


@only_root
def test_root_leaves_a_users_folder_to_that_user(tmp_path):
    os.chown(tmp_path, 54321, 54321)
    assert accounts.for_server(tmp_path) == accounts.Account(54321, 54321)


def test_a_relocated_index_follows_a_move_and_is_not_shared_with_a_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(relocation, "SHARED", tmp_path / "shared")
    original, copy, moved = tmp_path / "original", tmp_path / "copy", tmp_path / "moved"
    (original / "engine").mkdir(parents=True)
    (original / "engine/index").write_text("pages")
    said = []
    relocation.relocate(original, said.append)
    target = (original / "engine").resolve()
    assert str(target) in said[0]

    original.rename(moved)
    relocation.separate_from_original(moved, print)
    assert (moved / "engine").resolve() == target

    shutil.copytree(moved, copy, symlinks=True)
    relocation.separate_from_original(copy, print)
    assert (copy / "engine").resolve() != target
    assert (copy / "engine/index").read_text() == (moved / "engine/index").read_text() == "pages"


def test_a_half_finished_install_is_redone_and_its_failure_is_one_line(tmp_path, monkeypatch, capfd):
    half_finished = install.Installation(tmp_path / install.ensure(lambda line: None).folder.name)
    half_finished.java.parent.mkdir(parents=True)
    half_finished.java.touch()
    monkeypatch.setattr(install, "cache_folder", lambda: tmp_path)
    with closed_port() as port:
        for name, value in {"https_proxy": f"http://127.0.0.1:{port}", "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        with pytest.raises(SilklineError, match=r"^Cannot install the local engine: [^\n]*conda-forge[^\n]*$"):
            install.ensure(lambda line: None)
    assert not half_finished.java.exists()
    assert capfd.readouterr().out == ""


def test_importing_the_package_loads_no_heavy_library():
    script = "import sys, silkline.node; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True).split()
    assert not {"rattler", "rich", "elasticsearch"} & set(modules)
