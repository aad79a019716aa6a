"""Running an earlier release, and asking any release the same things."""

import urllib3

from config.settings import load_settings
from indexing.store.store import Store
from tests.silk import Silk

USERS = {"boss": [], "clerk": ["hr"], "member": ["staff"], "guest": []}
# Every page; link text from a public page, a private site and a private folder; a synonym; the pins; the clicks.
QUERIES = ("common", "wallaby", "numbat", "bilby", "lifeline", "pinned", "silk", "category:webs")


class Release(Silk):
    def __init__(self, home, engine_url, source):
        super().__init__(home, engine_url)
        self.source = source
        self.env["PYTHONPATH"] = str(source)

    def start(self, *arguments, **options):
        return super().start(*arguments, cwd=self.source, **options)


def client_of(silk):
    """Unlike `silk.store`, it upgrades nothing."""
    return Store(load_settings(silk.env)).client


def parameters(query):
    return {"q": query, "size": 100, "per_site": 0}


def headers(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def urls_in(answer):
    return [hit["page_url"] for hit in answer["results"]] + [f"pin {pin['url']}" for pin in answer["pinned"]]


def get(address, query, token=None):
    return urllib3.request("GET", f"{address}/api/search", fields=parameters(query), headers=headers(token))


def ask(address, query, token=None):
    return urls_in(get(address, query, token).json())
