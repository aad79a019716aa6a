"""For monitors: health and Prometheus metrics. Both are read from the engine, so any process will do."""

import time
from collections.abc import Iterator

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from indexing.diagnostics.status import overview
from indexing.store.connection import EngineError
from webapp import visitor
from webapp.api import as_json
from webapp.services import services

WINDOW_SECONDS = 300
_PER_SITE = {
    "queued": ("silkline_urls_queued", "URLs that wait for their first visit"),
    "failing": ("silkline_urls_failing", "URLs whose last visit failed"),
    "held": ("silkline_removals_held", "Removals that wait for the operator"),
}
blueprint = Blueprint("operations", __name__)


@blueprint.get("/healthz")
def health() -> Response:
    try:
        services().store.pages.count()
    except EngineError:
        return as_json({"status": "the search engine is not answering"}, 503)
    return as_json({"status": "ok"})


@blueprint.get("/metrics")
def metrics() -> Response:
    registry = CollectorRegistry()
    registry.register(_Figures())
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


class _Figures(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            figures = list(self._read())
        except EngineError:
            figures = []
        yield GaugeMetricFamily("silkline_engine_up", "Whether the search engine answers", bool(figures))
        yield from figures

    def _read(self) -> Iterator[GaugeMetricFamily]:
        """Of the sites that the asker may see; a scraper with an administrator's token sees all."""
        store, visible = services().store, visitor.visible_pages()
        sizes = visible.pages_per_site()
        pages = GaugeMetricFamily("silkline_pages", "Searchable pages", labels=["site"])
        for site in visible.sites:
            pages.add_metric([site.url], sizes.get(site.id, 0))
        yield pages
        sites = [site for site in overview(store, refresh=False).sites if visible.sites.get(site.id)]
        for field, (name, meaning) in _PER_SITE.items():
            family = GaugeMetricFamily(name, meaning, labels=["site"])
            for row in sites:
                family.add_metric([row.url], getattr(row, field))
            yield family
        yield GaugeMetricFamily("silkline_crawling", "Whether a crawl is under way", visible.is_being_crawled())
        count, percentiles = store.usage.timings(time.time() - WINDOW_SECONDS)
        yield GaugeMetricFamily("silkline_recent_searches", "Searches in the last five minutes", count)
        seconds = GaugeMetricFamily("silkline_recent_search_seconds", "How long they took", labels=["percentile"])
        for percentile, value in percentiles.items():
            seconds.add_metric([percentile], float("nan") if value is None else float(value))
        yield seconds
