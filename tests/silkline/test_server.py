"""`silkline serve`, over real sockets."""

import http.client
import json
import resource
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil
import pytest
import urllib3

from indexing.access import accounts
from tests.silk import eventually, free_port
from webapp.app import MAX_REQUEST_BYTES

SEARCH = b"GET /api/search?q=silk HTTP/1.1\r\nHost: a\r\n\r\n"
SLOW = {
    "nothing": b"",
    "half a line": SEARCH[:12],
    "half the headers": SEARCH[:-4],
    "half a body": b"POST /login HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\ncsrf=",
    "half a chunk": b"POST /api/click HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nq=",
    "a request, and never closes": b"GET /embed.js HTTP/1.0\r\n\r\n",
}
LOGO_BYTES = 8_000_000  # more than the kernel takes on behalf of a client that does not read


@pytest.fixture(scope="module")
def served(module_silk):
    (module_silk.home / "logo.png").write_bytes(bytes(LOGO_BYTES))
    module_silk.configure('web.logo = "logo.png"\nsign_on = {proxies = ["127.0.0.1"], admin_groups = ["admins"]}')
    module_silk.load({"url": "https://a.test/", "text": "silk café"})
    accounts.add_user(module_silk.store, "robot", None, (), is_admin=False)
    return module_silk.serve()[1]


def connect(url, sent=b""):
    client = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=30)
    client.sendall(sent)
    return client


def read(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, response.read()


def ask(url, sent):
    with connect(url, sent) as client:
        return read(client)


@contextmanager
def crowd(url, sent, count):
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, count + 500), most))
    with ExitStack() as stack:
        yield [stack.enter_context(connect(url, sent)) for _ in range(count)]


def searches_are_answered(url):
    return all(json.loads(ask(url, SEARCH)[1])["total"] == 1 for _ in range(8))


def is_refused(url):
    try:
        connect(url).close()
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize("count", [50, 1000])
@pytest.mark.parametrize("sends", SLOW)
def test_slow_senders_stop_no_search(served, sends, count):
    with crowd(served, SLOW[sends], count):
        assert searches_are_answered(served)


@pytest.mark.parametrize("count", [50, 1000])
def test_clients_that_never_read_stop_no_search(served, count):
    large, small = b"GET /logo HTTP/1.1\r\nHost: a\r\n\r\n", b"GET /embed.js HTTP/1.1\r\nHost: a\r\n\r\n"
    with crowd(served, large, 50), crowd(served, small, count - 50):
        assert searches_are_answered(served)
    assert ask(served, large) == (200, bytes(LOGO_BYTES))


def test_a_slow_client_is_answered_once_it_has_finished(served):
    with connect(served, SEARCH[:12]) as client:
        assert searches_are_answered(served)
        client.sendall(SEARCH[12:])
        assert read(client)[0] == 200
        client.sendall(SEARCH)
        client.shutdown(socket.SHUT_WR)
        assert read(client)[0] == 200 and client.recv(1) == b""


def test_a_client_that_closes_its_half_at_once_is_answered(served):
    for _ in range(50):
        with connect(served, SEARCH) as client:
            client.shutdown(socket.SHUT_WR)
            assert read(client)[0] == 200


def test_more_slow_clients_than_the_server_has_files_for_stop_no_search(module_silk, served):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    process = module_silk.start(
        "serve", "--port", port, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    )
    assert "Search at" in process.stderr.readline()
    with crowd(url, SLOW["half a line"], 1200):
        assert searches_are_answered(url)
    process.terminate()
    assert process.communicate()[1] == ""


def test_long_queries_and_headers(served):
    refusal = urllib3.request("GET", f"{served}/api/search?q={'a' * 200_000}")
    assert refusal.status == 400 and refusal.json()["error"].startswith("q:")
    for size, status in ((100_000, 200), (200_000, 431)):
        assert urllib3.request("GET", f"{served}/healthz", headers={"Cookie": "a=" + "b" * size}).status == status
    assert ask(served, b"GET /" + b"a" * (2**20 - 4))[0] == 431


@pytest.mark.parametrize("target", ["/api/%73earch?q=caf%C3%A9", "http://a/api/search?q=silk"])
def test_each_spelling_of_a_target_is_understood(served, target):
    assert json.loads(ask(served, f"GET {target} HTTP/1.1\r\nHost: a\r\n\r\n".encode())[1])["total"] == 1


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_is_taken_up_to_the_limit(served, module_silk, chunked):
    headers = {"Authorization": f"Bearer {accounts.issue_token(module_silk.store, 'robot', may_write=True)}"}
    for size, status in ((MAX_REQUEST_BYTES, 200), (MAX_REQUEST_BYTES + 1, 413), (2 * MAX_REQUEST_BYTES, 413)):
        body = b'{"id": 1, "text": "padded"}'.rjust(size)
        sent = iter([body]) if chunked else body
        answer = urllib3.request("POST", f"{served}/api/documents", body=sent, headers=headers, timeout=60)
        assert answer.status == status


def test_sign_on_headers_count_only_from_the_proxy_and_only_with_hyphens(served):
    def status(*lines, source="127.0.0.1"):
        connection = http.client.HTTPConnection(served.removeprefix("http://"), source_address=(source, 0))
        connection.putrequest("GET", "/admin/pins")
        for line in lines:
            connection.putheader(*line.split(": "))
        connection.endheaders()
        with connection.sock:
            return connection.getresponse().status

    user = "X-Forwarded-User: sam"
    assert status(user, "X-Forwarded-Groups: staff", "X-Forwarded-Groups: admins") == 200
    assert status(user, "X-Forwarded-Groups: staff", "X_Forwarded_Groups: admins") == 403
    assert status("X_Forwarded_User: sam", "X_Forwarded_Groups: admins") == 302
    assert status(user, "X-Forwarded-Groups: admins", "X-Forwarded-For: 127.0.0.1", source="127.0.0.2") == 302


def test_sigterm_finishes_the_search_in_hand_and_waits_for_no_slow_client(silk, relay):
    silk.load({"url": "https://a.test/", "text": "silk"})
    process, url = silk.serve()
    arrived, released = threading.Event(), threading.Event()

    def hold(_):
        arrived.set()
        released.wait()

    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        stack.callback(released.set)
        slow = [stack.enter_context(connect(url, sent)) for sent in SLOW.values()]
        assert searches_are_answered(url)
        relay.fault = hold
        health = pool.submit(ask, url, b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")
        assert arrived.wait(60)
        process.terminate()
        assert slow[0].recv(1) == b""
        released.set()
        assert health.result()[0] == 200
        assert process.wait(60) == 0
    (log,) = silk.home.glob("*.log")
    assert [line.split()[0] for line in log.read_text().splitlines()] == ["Search", "To"]


def test_a_worker_is_replaced_and_none_outlives_the_server(silk):
    silk.load({"url": "https://a.test/", "text": "silk"})
    process, url = silk.serve()
    assert searches_are_answered(url)
    for worker in psutil.Process(process.pid).children():
        worker.kill()
        worker.wait(60)
    assert searches_are_answered(url)
    with crowd(url, SLOW["half a body"], 50):
        process.kill()
        eventually(lambda: is_refused(url))
