"""The ranking job: PageRank, link text and near-duplicate clusters, written back in one update a page."""

import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from indexing.records.page import Signals
from indexing.records.site import Sites, Source
from indexing.store.pages import Listed, signals_hash
from indexing.store.store import Store

REQUEST = "ranking requested"
WRITERS, BATCH = 3, 100
TOLERANCE = 0.02  # an update re-analyses the whole page, and a smaller change moves no result


@dataclass(frozen=True)
class Ranked:
    pages: int
    rewritten: int


def request_ranking(store: Store) -> None:
    """Kept in the engine, so that a crawl that is killed still gets its ranking."""
    store.values.put(REQUEST, uuid.uuid4().hex, refresh=False)


def ranking_requested(store: Store) -> bool:
    return store.values.get(REQUEST) is not None


def rank(store: Store, only_if_requested: bool = False) -> Ranked | None:
    with store.leases().holding("job rank"):
        request = store.values.get(REQUEST)
        if only_if_requested and request is None:
            return None
        ranked = _rank(store, TOLERANCE if only_if_requested else 1e-6)
        store.values.change(REQUEST, lambda latest: None if latest == request else latest)
        return ranked


def _rank(store: Store, tolerance: float) -> Ranked:
    # networkx and scipy take half a second to import, which a pass with nothing to rank need not pay.
    from indexing.jobs.ranking.link_graph import LinkGraph
    from indexing.jobs.ranking.pagerank import pagerank

    sites = store.sites()
    pages, copied = _clustered(store, sites)
    trusted = frozenset(site.id for site in sites if site.source is not Source.DISCOVERED)
    graph = LinkGraph([page.url for page in pages], [page.site for page in pages], store.urls.aliases(), trusted)
    landings = [number for number, page in enumerate(pages) if page.site in trusted]
    scores = pagerank(len(pages), graph.read(store.links.every()), landings)

    def write_back(start: int) -> tuple[int, int]:
        writes = []
        for number, page in enumerate(pages[start : start + BATCH], start):
            cluster = copied.get(page.url) or _access(sites, page) + page.content_hash
            anchors, others = graph.anchors(number), graph.anchor_sites(number)
            signals = Signals(scores[number], anchors, cluster, page.url in copied, others)
            if _differs(page, signals, tolerance):
                writes.append(store.pages.signalling(page, signals))
        return len(writes), len(store.pages.write(writes))

    with ThreadPoolExecutor(WRITERS) as pool:  # the engine gives each request one core
        outcomes = list(pool.map(write_back, range(0, len(pages), BATCH)))
    store.pages.refresh()
    if any(lost for _, lost in outcomes):  # changed or removed meanwhile
        request_ranking(store)
    return Ranked(len(pages), sum(sent - lost for sent, lost in outcomes))


def _clustered(store: Store, sites: Sites) -> tuple[list[Listed], dict[str, str]]:
    """The pages, less their sketches, and the cluster of each that has copies among pages of the same access."""
    from indexing.jobs.ranking.near_duplicates import clusters

    audiences: dict[str, list[Listed]] = defaultdict(list)
    for page in store.pages.listed():
        audiences[_access(sites, page)].append(page)
    cluster = {url: key + name for key, alike in audiences.items() for url, name in clusters(alike).items()}
    sizes = Counter(cluster.values())
    light = [replace(page, minhash="", names="") for alike in audiences.values() for page in alike]
    return light, {url: name for url, name in cluster.items() if sizes[name] > 1}


def _access(sites: Sites, page: Listed) -> str:
    return site.access if (site := sites.get(page.site)) else ""


def _differs(page: Listed, signals: Signals, tolerance: float) -> bool:
    if page.pagerank is None or signals.pagerank is None:
        return True
    moved = abs(page.pagerank - signals.pagerank) > tolerance * max(signals.pagerank, 0.01)
    return moved or page.signals_hash != signals_hash(signals)
