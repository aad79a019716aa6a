"""Data that release 0.1.0 itself has written, and what each visitor was shown of it."""

import base64
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from indexing.store import schema
from indexing.store.index import Index, Write
from indexing.store.schema import Kind
from tests.forms import PASSWORD
from tests.indexing.jobs.migration.release import QUERIES, USERS, Release, ask, client_of
from tests.silk import CHECKOUT
from tests.web import Reply, page, redirect

COMMIT = "631903a"
ROWS = [
    {"id": "plain", "title": "Plain row", "text": "common rowplain"},
    {"id": "a b/ü", "url": "https://rows.test/both", "title": "Both", "text": "common rowboth"},
    {"url": "https://rows.test/bare", "title": "Bare", "text": "common rowbare"},
    {"id": 7, "title": "Private row", "text": "common rowprivate", "private": True},
    {"url": "https://rows.test/private", "title": "Private address", "text": "common rowaddress", "private": True},
    {"id": "pay", "url": "https://rows.test/pay", "title": "Pay", "text": "common rowpay", "groups": ["hr", "board"]},
    {"id": "staff", "title": "Rota", "text": "common rowstaff", "groups": ["staff"]},
]
# Pins, synonyms and categories as its console stores them, and clicks as its server does.
CURATE = """
import json, sys, time
from config.web import Category, Pin, SynonymGroup
from indexing.jobs import accounts
from indexing.records.visit import Click
from silkline.wiring import open_store

given, store = json.load(sys.stdin), open_store()
for name, groups in given["users"].items():
    accounts.add_user(store, name, given["password"], groups, name == "boss")
for url in given["pins"]:
    store.pins.put(url, Pin(keywords=["pinned", url.rpartition("/")[2]], url=url, title="A pin", description="Of it"))
store.synonyms.put("s", SynonymGroup(words=["dragline", "lifeline"]))
store.categories.put("c", Category(name="Webs", description="Of spiders", urls=[given["clicked"]]))
for visitor in range(30):
    store.visits.add_click(Click("silk", given["clicked"], 2, str(visitor), time.time()))
store.visits.refresh()
print(json.dumps({name: accounts.issue_token(store, name, False) for name in given["users"]}))
"""
DEFINITIONS = """
import json
from config.settings import EngineSettings
from indexing.store.schema import Kind, definition

print(json.dumps({kind: definition(kind, EngineSettings()) for kind in Kind}))
"""


@dataclass
class Written:
    silk: Release
    sites: dict
    tokens: dict  # by user; a stranger is ""
    shown: dict  # by user and query
    status: dict
    backup: Path
    indices: dict  # by kind: its definition and its documents

    def copy_to(self, silk):
        """Give a test these very indices, under its own prefix."""
        silk.configure((self.silk.home / "silkline.toml").read_text())
        silk.env["WIKI_PASSWORD"] = PASSWORD
        client = client_of(silk)
        for kind, (definition, documents) in self.indices.items():
            alias = schema.alias(silk.env["SILKLINE_INDEX"], kind)
            client.indices.create(index=f"{alias}-1", aliases={alias: {}}, **definition)
            Index(client, alias).write((Write("index", alias, *document) for document in documents), refresh=True)

    def fetched(self):
        return [site.at(path) for site in self.sites.values() for path in site.paths()]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    try:
        archive = subprocess.run(["git", "archive", COMMIT], cwd=CHECKOUT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"this copy has no git history, and so no commit {COMMIT} to upgrade from")
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _pages(*paths):
    return {path: page(f"Page {path}", f"common {path.replace('/', 'x')}") for path in paths}


def _hub(routes):
    """Home pages that were alike would be folded into one result."""
    name = next(iter(routes))
    return {"/": page(f"Home of {name}", f"common {name * 3}", list(routes)), **routes}


def _behind_password(routes):
    expected = "Basic " + base64.b64encode(f"crawler:{PASSWORD}".encode()).decode()
    refusal = Reply(status=401, headers={"WWW-Authenticate": "Basic"})
    return {"*": lambda asked: routes.get(asked.path) if asked.headers["Authorization"] == expected else refusal}


def _sites(web):
    found, found_inside = (web(_hub(_pages(path))) for path in ("/found", "/inside"))
    twin = page("Twin", "common twice")
    routes = {
        "/silk": page("Silk", "common silk silk dragline"),
        "/clicked": page("Thread", "common silk"),
        "/links": page("Links", "common", [("/target", "wallaby"), "/missing", found.url]),
        "/twin": twin,
        "/twin-again": twin,
        "/alias": page("Alias", "common alias", head='<link rel="canonical" href="/silk">'),
        "/moved": redirect("/target"),
        "/failing": Reply(status=500),
        "/unlisted": page("Unlisted", head='<meta name="robots" content="noindex">'),
        "/hr/": page("People", "common", [("/hr/pay", "pay"), ("/noted", "bilby")]),
    }
    public = web(_hub(routes | _pages("/target", "/open", "/noted", "/hr/pay")))
    plan = page("Plan", "common quokka", [(public.at("/open"), "numbat")])
    return {
        "public": public,
        "found": found,
        "found inside": found_inside,
        "wiki": web(_behind_password(_hub({"/plan": plan, "/any/": page("Any", "common")}))),
        "slashless": web(_hub(_pages("/about", "/hr", "/hr/leave"))),
        "taken out": web(_hub({"/old": page("Old", "common", [found_inside.url])})),
        "held": web(_hub(_pages(*(f"/{n}" for n in range(24))))),
        "busy": web(_hub(_pages("/busy"))),
    }


def _configuration(sites):
    return f"""
        trust_this_machine = true
        crawl.allow_private = ["{sites["found"].host}", "{sites["found inside"].host}"]
        crawl.delay = 0
        [[site]]
        url = "{sites["public"].url}"
        discover_hosts = 1
        [[site]]
        url = "{sites["public"].at("/hr/")}"
        groups = ["hr"]
        [[site]]
        url = "{sites["wiki"].url}"
        auth = {{ type = "basic", user = "crawler", password_env = "WIKI_PASSWORD" }}
        [[site]]
        url = "{sites["slashless"].url}"
        [[site]]
        url = "{sites["slashless"].at("/hr")}"
        groups = ["hr"]
    """


@pytest.fixture(scope="module")
def _written(source, relay, module_web, tmp_path_factory):
    old, sites = Release(tmp_path_factory.mktemp("old"), relay.url, source), _sites(module_web)
    old.env["WIKI_PASSWORD"] = PASSWORD
    taken_out = f'[[site]]\nurl = "{sites["taken out"].url}"\ngroups = ["staff"]\ndiscover_hosts = 1'
    try:
        old.configure(_configuration(sites) + taken_out)
        old.run("site", "add", sites["held"].url, sites["busy"].url)
        old.crawl(status=None)
        old.configure(_configuration(sites))
        sites["held"].routes = {"/": sites["held"].routes["/"]}
        sites["busy"].routes = {"*": Reply(status=429, headers={"Retry-After": "3000"})}
        old.crawl("--force", status=None)
        (old.home / "rows.json").write_text(json.dumps(ROWS))
        old.run("import", old.home / "rows.json")
        tokens = _curate(old, sites)
        server, address = old.serve()
        shown = {name: {query: ask(address, query, token) for query in QUERIES} for name, token in tokens.items()}
        server.terminate()
        server.wait()
        old.run("backup", backup := old.home / "backup.zip")
        yield Written(old, sites, tokens, shown, old.json("status"), backup, _indices(old))
    finally:
        old.close()
        relay.server.log.clear()  # its requests are not ours to check


@pytest.fixture
def written(_written):
    for site in _written.sites.values():
        site.log.clear()
    return _written


def _curate(old, sites):
    public = sites["public"]
    pins = [public.at("/silk"), sites["wiki"].at("/plan"), "https://rows.test/private"]
    given = {"users": USERS, "password": PASSWORD, "pins": pins, "clicked": public.at("/clicked")}
    (old.source / "curate.py").write_text(CURATE)
    old.run(program="curate", stdin=json.dumps(given))
    return {"": None} | json.loads(old.stdout)


def _indices(old):
    (old.source / "definitions.py").write_text(DEFINITIONS)
    old.run(program="definitions")
    client, indices = client_of(old), {}
    for kind, definition in json.loads(old.stdout).items():
        hits = Index(client, schema.alias(old.env["SILKLINE_INDEX"], kind)).scan()
        indices[Kind(kind)] = definition, [(hit["_id"], hit["_source"]) for hit in hits]
    return indices
