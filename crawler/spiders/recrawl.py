"""`scrapy crawl recrawl`: whatever is due, once for cron, or without end for `silkline up` and `worker`."""

from crawler.spiders.site import SiteSpider
from indexing.records.site import Site
from indexing.store.store import Store


class RecrawlSpider(SiteSpider):
    name = "recrawl"

    def choose_sites(self, store: Store) -> list[Site]:
        self.is_endless = self.settings.getbool("SILKLINE_SCHEDULED")
        if self.urls:
            return super().choose_sites(store)
        return [] if self.is_endless else list(store.sites())
