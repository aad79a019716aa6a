"""The bundled sample site, served on loopback for as long as `silkline up --sample` runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from config.errors import SilklineError
from config.sites import SiteOptions
from indexing.jobs.sites.adding import add_sites
from indexing.jobs.sites.editing import remove_site
from indexing.store.store import Store

MARK = "sample site"


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments, directory=str(Path(__file__).with_name("site")))

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def sample_site(store: Store) -> Iterator[str]:
    """Its pages leave the index with it, since their links would lead nowhere."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (site,) = add_sites(store, [SiteOptions(url=f"http://127.0.0.1:{server.server_port}/", delay=0)]).sites
        store.values.put(MARK, site.id)
        try:
            yield site.url
        finally:
            server.shutdown()
            with suppress(SilklineError):
                forget_sample(store)


def forget_sample(store: Store) -> None:
    if identifier := store.values.get(MARK):
        if site := store.site_records.get(identifier):
            remove_site(store, site)
        store.values.delete(MARK)
