"""The ranking job: PageRank, link text and near-duplicate clusters, written back in one update a page."""

import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from indexing.records.page import Signals
from indexing.records.site import Source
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
    from indexing.jobs.link_graph import LinkGraph
    from indexing.jobs.near_duplicates import clusters
    from indexing.jobs.pagerank import pagerank

    pages = list(store.pages.listed())
    sites = store.sites()
    trusted = frozenset(site.id for site in sites if site.source is not Source.DISCOVERED)
    graph = LinkGraph([page.url for page in pages], store.urls.aliases(), trusted)
    landings = [number for number, page in enumerate(pages) if page.site in trusted]
    scores = pagerank(len(pages), graph.read(store.links.every()), landings)
    # Copies fold only among pages that the same people may see.
    audiences: dict[str, list[Listed]] = defaultdict(list)
    access = {site.id: site.access for site in sites}
    for page in pages:
        audiences[access.get(page.site, "")].append(page)
    cluster = {url: key + name for key, alike in audiences.items() for url, name in clusters(alike).items()}
    sizes = Counter(cluster.values())
    writes = []
    for number, page in enumerate(pages):
        group = cluster[page.url]
        others = tuple(sorted(graph.anchor_sites(number) - {page.site}))
        signals = Signals(scores[number], graph.anchors(number), group, sizes[group] > 1, others)
        if _differs(page, signals, tolerance):
            writes.append(store.pages.signalling(page, signals))
    with ThreadPoolExecutor(WRITERS) as pool:  # the engine gives each request one core
        batches = (writes[start : start + BATCH] for start in range(0, len(writes), BATCH))
        lost = [write for refused in pool.map(store.pages.write, batches) for write in refused]
    store.pages.refresh()
    if lost:  # changed or removed meanwhile
        request_ranking(store)
    return Ranked(len(pages), len(writes) - len(lost))


def _differs(page: Listed, signals: Signals, tolerance: float) -> bool:
    if page.pagerank is None or signals.pagerank is None:
        return True
    moved = abs(page.pagerank - signals.pagerank) > tolerance * max(signals.pagerank, 0.01)
    return moved or page.signals_hash != signals_hash(signals)
