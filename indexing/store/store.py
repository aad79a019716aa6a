"""Every kind of record under one prefix."""

import time
from functools import cached_property

from config.settings import Settings
from config.web import Category, Pin, SynonymGroup
from indexing.records.access import AccessRule, DeletedRow
from indexing.records.account import Attempts, SignIn, Token, User
from indexing.records.host import Backoff, RobotsFile
from indexing.records.passes import PROGRESS_SECONDS, Fault, History, Progress
from indexing.records.ranking import Changes, RankingRun
from indexing.records.site import Site, Sites
from indexing.records.vectors import ModelTrouble
from indexing.store import schema
from indexing.store.claims import Claims
from indexing.store.connection import connect, refuses_strangers, server_name
from indexing.store.copies import Copies
from indexing.store.index import Index
from indexing.store.leases import Lease, Leases
from indexing.store.links import LinkIndex
from indexing.store.pages import Pages
from indexing.store.schema import Kind
from indexing.store.tables import Table
from indexing.store.url_states import UrlStates
from indexing.store.usage import Usage
from indexing.store.vectors import VectorIndex

SITES, ACCESS_RULES = "site scope", "access rule"
REBUILD = "job rebuild"
ENRICHING = "enriching "  # and a URL
SNAPSHOT_SECONDS = 1.0  # how long a web process may go on with the sites and rules as it last read them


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
        self.vectors = VectorIndex(client, names[Kind.VECTORS])
        self.usage = Usage(client, names[Kind.USAGE])
        self.tables = tables = Index(client, names[Kind.TABLES])
        # Not "site": a server of format 1 that is still running would take these, with no groups, for public.
        self.site_records = Table(tables, SITES, Site)
        self.access_rules = Table(tables, ACCESS_RULES, AccessRule)
        self.deleted_rows = Table(tables, "deleted row", DeletedRow)
        self.robots = Table(tables, "robots", RobotsFile)
        self.backoffs = Table(tables, "backoff", Backoff)
        self.lease_records = Table(tables, "lease", Lease)
        self.values = Table(tables, "value", str)
        self.changes = Table(tables, "changes", Changes)
        self.rankings = Table(tables, "ranking", RankingRun)
        self.users = Table(tables, "user", User)
        self.tokens = Table(tables, "token", Token)
        self.sign_ins = Table(tables, "sign-in", SignIn)
        self.attempts = Table(tables, "attempts", Attempts)
        self.pins = Table(tables, "pin", Pin)
        self.synonyms = Table(tables, "synonyms", SynonymGroup)
        self.categories = Table(tables, "category", Category)
        self.progress = Table(tables, "progress", Progress)
        self.faults = Table(tables, "fault", Fault)
        self.histories = Table(tables, "history", History)
        self.model_troubles = Table(tables, "model trouble", ModelTrouble)
        self.server, self.format = "", schema.FORMAT
        client.on_block = self._outwait_rebuild

    def open(self, patient: bool = False) -> "Store":
        """Check the server and create what is missing. A patient store then waits out the engine's lapses."""
        self.server = server_name(self.client)
        self.format = schema.prepare(self.client, self.settings.index, self.settings.elasticsearch)
        self.client.patience = self.settings.elasticsearch.patience if patient else 0
        return self

    @cached_property
    def is_secured(self) -> bool:
        """Asked of the engine itself: one that wants no password accepts any."""
        return refuses_strangers(self.settings.elasticsearch)

    def _outwait_rebuild(self, index: str) -> bool:
        """A rebuild blocks writes for its last moments. Lift the block of one that was killed in them."""
        lease = self.lease_records.get(REBUILD)
        if lease and not lease.is_live(time.time()):
            schema.block_writes(self.client, [index], False)
        time.sleep(0.2)
        return lease is not None

    def sites(self) -> Sites:
        return Sites(self.site_records.all())

    def live_progress(self) -> list[Progress]:
        return [row for row in self.progress.all() if row.at > time.time() - 5 * PROGRESS_SECONDS]

    def is_busy(self, but: str = "") -> bool:
        """Whether any process holds a lease, other than the one named. Enrichment can lose nothing, so it is no bar."""
        self.tables.refresh()
        return any(name != but for name in self.live_leases())

    def live_leases(self) -> list[str]:
        names = (lease.name for lease in self.lease_records.all() if lease.is_live(time.time()))
        return [name for name in names if not name.startswith(ENRICHING)]

    def leases(self) -> Leases:
        return Leases(self.lease_records)
