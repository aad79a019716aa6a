"""The ranking job: PageRank, link text and near-duplicate clusters, written back in one update a page."""

import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from indexing.access.catalog import Catalog, read_catalog
from indexing.access.rules import AccessRules
from indexing.jobs.ranking.schedule import is_due
from indexing.lifecycle.changes import Unranked, count_changes, mark_ranked, read_unranked, request_ranking
from indexing.records.page import Signals
from indexing.records.ranking import RankingRun
from indexing.records.site import Source
from indexing.store.pages import Listed, signals_hash
from indexing.store.store import SNAPSHOT_SECONDS, Store
from indexing.urls import digest

LEASE, LAST_RUN = "job rank", "last"
WRITERS, BATCH = 3, 100
TOLERANCE = 0.02  # an update re-analyses the whole page, and a smaller change moves no result


@dataclass(frozen=True)
class Ranked:
    pages: int
    rewritten: int
    missed: int = 0  # changed or removed before they could be rewritten


def rank(store: Store, only_if_requested: bool = False) -> Ranked | None:
    with store.leases().holding(LEASE):
        unranked = read_unranked(store)
        if only_if_requested and not unranked:
            return None
        return _run(store, unranked, TOLERANCE if only_if_requested else 1e-6)


def ranking_is_due(store: Store, now: float) -> bool:
    """Whether the schedule calls for a ranking that no process has begun."""
    unranked = read_unranked(store)
    if not (unranked and is_due(unranked, store.rankings.get(LAST_RUN), now)):
        return False
    lease = store.lease_records.get(LEASE)
    return lease is None or not lease.is_live(now)


def rank_if_due(store: Store) -> Ranked | None:
    """Ask the schedule under the lease, since another worker may just have ranked."""
    with store.leases().holding(LEASE):
        unranked = read_unranked(store)
        if not is_due(unranked, store.rankings.get(LAST_RUN), time.time()):
            return None
        return _run(store, unranked, TOLERANCE)


def _run(store: Store, unranked: Unranked, tolerance: float) -> Ranked:
    began, start = time.time(), time.monotonic()
    ranked = _rank(store, tolerance)
    store.rankings.put(LAST_RUN, RankingRun(time.time(), time.monotonic() - start, ranked.pages), refresh=False)
    count_changes(store, ranked.missed)
    if ranked.missed and unranked.request:  # those pages still have the link text of the earlier readers
        request_ranking(store)
    mark_ranked(store, unranked, began)
    return ranked


def _rank(store: Store, tolerance: float) -> Ranked:
    # networkx and scipy take half a second to import, which a pass with nothing to rank need not pay.
    from indexing.jobs.ranking.link_graph import LinkGraph, Node
    from indexing.jobs.ranking.pagerank import pagerank

    catalog = _settled_catalog(store)
    rules = catalog.rules
    pages, clustered = _clustered(store, rules)
    trusted = frozenset(site.id for site in catalog.sites if site.source is not Source.DISCOVERED)
    nodes = [Node(page.url, page.access, _token(rules, page)) for page in pages]
    graph = LinkGraph(nodes, store.urls.aliases(), trusted)
    landings = [number for number, page in enumerate(pages) if page.site in trusted]
    scores = pagerank(len(pages), graph.read(store.links.every()), landings)

    def write_back(start: int) -> tuple[int, int]:
        writes = []
        for number, page in enumerate(pages[start : start + BATCH], start):
            cluster = clustered.get(page.url) or _readers(rules, page) + page.content_hash
            anchors, tokens = graph.anchors(number), graph.anchor_rules(number)
            signals = Signals(scores[number], anchors, cluster, page.url in clustered, tokens)
            if _differs(page, signals, tolerance):
                writes.append(store.pages.signalling(page, signals))
        unwritten = store.pages.offer(writes)  # a page whose update is refused keeps the signals that it has
        return len(writes) - len(unwritten.refused), len(unwritten.lost)

    with ThreadPoolExecutor(WRITERS) as pool:  # the engine gives each request one core
        outcomes = list(pool.map(write_back, range(0, len(pages), BATCH)))
    store.pages.refresh()
    return Ranked(len(pages), sum(sent - lost for sent, lost in outcomes), sum(lost for _, lost in outcomes))


def _clustered(store: Store, rules: AccessRules) -> tuple[list[Listed], dict[str, str]]:
    """The pages, less their sketches, and the cluster of each that has near-duplicates with the same readers."""
    from indexing.jobs.ranking.near_duplicates import clusters

    audiences: dict[str, list[Listed]] = defaultdict(list)
    for page in store.pages.listed():
        audiences[_readers(rules, page)].append(page)
    cluster = {url: key + name for key, alike in audiences.items() for url, name in clusters(alike).items()}
    sizes = Counter(cluster.values())
    light = [replace(page, minhash="", names="") for alike in audiences.values() for page in alike]
    return light, {url: name for url, name in cluster.items() if sizes[name] > 1}


def _settled_catalog(store: Store) -> Catalog:
    """Link text is not written under a private rule until every web process has seen that rule."""
    catalog = read_catalog(store)
    newest = max((rule.changed_at for rule in catalog.rules if catalog.rules.of_rule(rule).is_private), default=0)
    time.sleep(min(max(0, newest + SNAPSHOT_SECONDS - time.time()), SNAPSHOT_SECONDS))
    return catalog


def _readers(rules: AccessRules, page: Listed) -> str:
    """Equal for pages that the same people may see; empty for a public one."""
    access = rules.of_url(page.url, page.access)
    return digest("private", *access.groups)[:8] if access.is_private else ""


def _token(rules: AccessRules, page: Listed) -> str:
    return "" if page.access.public or page.access.groups else rules.token(rules.deciding(page.url))


def _differs(page: Listed, signals: Signals, tolerance: float) -> bool:
    if page.pagerank is None or signals.pagerank is None:
        return True
    moved = abs(page.pagerank - signals.pagerank) > tolerance * max(signals.pagerank, 0.01)
    return moved or page.signals_hash != signals_hash(signals)
