"""Silkline as a user runs it, under an index prefix and a data folder of its own."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from functools import cached_property
from pathlib import Path

from config.settings import load_settings
from indexing.diagnostics.why import why
from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json
from indexing.jobs.ranking.job import rank
from indexing.records.access import OPERATOR
from indexing.search.answering import search
from indexing.search.query.request import parse_request
from indexing.search.visibility.cache import SearchCache
from indexing.search.visibility.pages import VisiblePages
from indexing.store import schema
from indexing.store.store import Store
from silkline.wiring import opened
from webapp.app import create_app

CHECKOUT = Path(__file__).parent.parent
SHARED_DATA = CHECKOUT.parent / "shared" / "data"


class Silk:
    def __init__(self, home, engine_url):
        self.home, self.engine_url = home, engine_url
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SILKLINE_")}
        self.env |= {
            "SILKLINE_HOME": str(home),
            "SILKLINE_INDEX": f"test{uuid.uuid4().hex[:10]}",
            "SILKLINE_ELASTICSEARCH_URL": engine_url,
            "SILKLINE_MODEL": "none",  # until a test asks for it
        }
        self._processes = []

    def configure(self, toml):
        (self.home / "silkline.toml").write_text(toml)
        self.__dict__.pop("store", None)

    def with_meaning(self):
        del self.env["SILKLINE_MODEL"]
        self.__dict__.pop("store", None)
        return self

    @cached_property
    def store(self):
        return opened(load_settings(self.env))

    def plain_store(self):
        """One that does not store the file's sites, as every command's does."""
        return Store(load_settings(self.env)).open()

    def start(self, *arguments, program="silkline", **options):
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "stdin": subprocess.DEVNULL,
            **options,
        }
        command = [sys.executable, "-P", "-m", program, *map(str, arguments)]
        self._processes.append(subprocess.Popen(command, env=self.env, text=True, **{"cwd": CHECKOUT, **options}))
        return self._processes[-1]

    def run(self, *arguments, status=0, program="silkline", stdin=""):
        """Return stdout, then stderr. `status` is the exit code to expect; None takes any."""
        process = self.start(*arguments, program=program, stdin=subprocess.PIPE)
        self.stdout, errors = process.communicate(stdin, timeout=240)
        assert "Traceback" not in errors, errors
        assert status in (None, process.returncode), self.stdout + errors
        return self.stdout + errors

    def json(self, *arguments):
        self.run(*arguments, "--json")
        return json.loads(self.stdout)

    def crawl(self, *arguments, status=0):
        return self.run("crawl", "--delay", "0", *arguments, status=status)

    def search(self, text, **options):
        self.store.pages.refresh()
        return search(VisiblePages(SearchCache(self.store), OPERATOR), parse_request(q=text, **options))

    def found(self, text, **options):
        """The paths of the results, best first."""
        return [_path(result.page.url) for result in self.search(text, **options).results]

    def seen_by_stranger(self, text):
        """The paths that a new web process finds for someone who is not signed in."""
        answer = self.client().get("/api/search", query_string={"q": text, "size": 100, "correct": False}).json
        return sorted(_path(result["page_url"]) for result in answer["results"])

    def client(self, address="127.0.0.1"):
        """A visitor of a new web process."""
        self.store.pages.refresh()
        client = create_app(Store(self.store.settings)).test_client()
        client.environ_base["REMOTE_ADDR"] = address
        return client

    def serve(self, verb="serve", *arguments):
        """Start the real server, and return its process and its URL."""
        port = free_port()
        log = (self.home / f"{port}.log").open("w")
        process = self.start(verb, *arguments, "--port", port, stdout=log, stderr=log)
        log.close()
        eventually(lambda: "Search at" in (self.home / f"{port}.log").read_text())
        return process, f"http://127.0.0.1:{port}"

    def load(self, *documents):
        """Import documents, which is quicker than a crawl where the crawl is not the point."""
        result = import_rows(self.store, from_json(list(documents)))
        assert result.errors == []
        rank(self.store, only_if_requested=True)

    def indexed(self):
        """The path of every stored page."""
        return sorted(_path(page.url) for page in self.store.pages.listed())

    def why(self, url):
        return why(self.store, url)

    def close(self):
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            try:
                process.communicate(timeout=30)
            except ValueError:  # its output has been read already
                process.wait()
        settings = load_settings({**self.env, "SILKLINE_CONFIG": os.devnull})
        client = Store(settings).client
        if names := [name for name, _ in schema.existing(client, settings.index).values()]:
            client.indices.delete(index=names)


def _path(url):
    return url[url.index("/", 8) :]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
