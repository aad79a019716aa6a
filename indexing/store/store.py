"""Every kind of record under one prefix."""

from collections.abc import Collection

from config.settings import Settings
from indexing.records.host import Rest, RobotsFile
from indexing.records.site import Site, Sites
from indexing.store import schema
from indexing.store.claims import Claims
from indexing.store.connection import connect, server_name
from indexing.store.copies import Copies
from indexing.store.index import Index, Write
from indexing.store.leases import Lease, Leases
from indexing.store.ledger import Ledger
from indexing.store.links import LinkIndex
from indexing.store.pages import Pages
from indexing.store.schema import Kind
from indexing.store.url_states import UrlStates
from indexing.store.visits import Visits
from indexing.urls import digest


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.client = client = connect(settings.elasticsearch)
        names = {kind: schema.alias(settings.index, kind) for kind in Kind}
        self.pages = Pages(client, names[Kind.PAGES])
        self.urls = UrlStates(client, names[Kind.URLS])
        self.links = LinkIndex(client, names[Kind.LINKS])
        self.copies = Copies(client, names[Kind.COPIES])
        self.claims = Claims(client, names[Kind.CLAIMS])
        self.visits = Visits(client, names[Kind.VISITS])
        self.ledger = ledger = Index(client, names[Kind.LEDGER])
        self.site_records = Ledger(ledger, "site", Site)
        self.robots = Ledger(ledger, "robots", RobotsFile)
        self.rests = Ledger(ledger, "rest", Rest)
        self.lease_records = Ledger(ledger, "lease", Lease)
        self.values = Ledger(ledger, "value", str)
        self.server = ""

    def open(self, patient: bool = False) -> "Store":
        """Check the server and create what is missing. A patient store then waits out the engine's lapses."""
        self.server = server_name(self.client)
        schema.prepare(self.client, self.settings.index, self.settings.elasticsearch)
        self.client.patience = self.settings.elasticsearch.patience if patient else 0
        return self

    def sites(self) -> Sites:
        return Sites(self.site_records.all())

    def leases(self) -> Leases:
        return Leases(self.lease_records)

    def remove_pages(self, urls: Collection[str]) -> None:
        # The page goes last: while it is there, a repeat of the removal finds it.
        for index in (self.links, self.copies, self.pages):
            index.write((Write("delete", index.name, digest(url)) for url in urls), refresh=True)
