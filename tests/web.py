"""Real web servers on loopback, one tiny site for each behaviour under test."""

import mimetypes
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    until: threading.Event | None = None  # the reply is held until this is set, or the server stops


@dataclass
class Asked:
    path: str
    headers: dict
    method: str
    body: bytes
    began: float
    ended: float | None = None
    status: int | None = None


def page(title, text="", links=(), head="", lang=""):
    """`links` are hrefs, or (href, text) pairs."""
    pairs = [link if isinstance(link, tuple) else (link, "more") for link in links]
    anchors = "".join(f'<li><a href="{href}">{words}</a>' for href, words in pairs)
    language = f' lang="{lang}"' if lang else ""
    return (
        f"<!doctype html><html{language}><head><meta charset=utf-8><title>{title}</title>{head}</head>"
        f"<body><main><h1>{title}</h1><p>{text}</p><ul>{anchors}</ul></main></body></html>"
    )


def hub(pages, title="Home"):
    """The pages, and a home page that links to each."""
    return {"/": page(title, "The start of the site.", list(pages)), **pages}


def redirect(to, status=301):
    return Reply(status=status, headers={"Location": to})


class Web(ThreadingHTTPServer):
    """`routes` maps a path to text, bytes, a Reply, or a function of the request. "*" takes any other."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, routes=None, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.routes = dict(routes or {})
        self.log = []
        self.logged = threading.Condition()
        self.stopped = False
        self.host = f"{host}:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}/"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def at(self, path):
        return self.url + path.removeprefix("/")

    def paths(self):
        return [asked.path for asked in self.log]

    def wait_for(self, path, times=1):
        """Return once `path` has been asked for, whether or not it has been answered."""
        with self.logged:
            assert self.logged.wait_for(lambda: self.paths().count(path) >= times, 60), f"nobody asked for {path}"

    def wait_for_held(self, count):
        """Return once so many requests are unanswered at the same time."""
        with self.logged:
            enough = self.logged.wait_for(lambda: sum(asked.ended is None for asked in self.log) >= count, 60)
            assert enough, f"never {count} requests at once"

    def stop(self):
        if not self.stopped:
            self.stopped = True
            self.shutdown()
            self.server_close()

    def handle_error(self, request, client_address):
        pass  # clients are killed on purpose


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        if self.server.stopped:
            self.close_connection = True
            return
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.path, self.headers, self.command, sent, time.monotonic())
        with self.server.logged:
            self.server.log.append(asked)
            self.server.logged.notify_all()
        routes = self.server.routes
        found = routes.get(self.path, routes.get("*"))
        found = found(asked) if callable(found) else found
        reply = Reply("Not found", 404) if found is None else found if isinstance(found, Reply) else Reply(found)
        while reply.until and not reply.until.wait(0.1):
            if self.server.stopped:
                self.close_connection = True
                return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        kind = mimetypes.guess_type(self.path.partition("?")[0])[0] or "text/html"
        asked.status, asked.ended = reply.status, time.monotonic()
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in {"Content-Type": kind, "Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = answer  # noqa: N815

    def log_message(self, *_):
        pass
