"""`scrapy crawl recrawl`: one pass over whatever is due, for cron and for the scheduler."""

from crawler.spiders.base import FrontierSpider
from indexing.records.site import Site
from indexing.store.store import Store


class RecrawlSpider(FrontierSpider):
    name = "recrawl"

    def choose_sites(self, store: Store) -> list[Site]:
        # The scheduler comes every minute, so it leaves failures and sitemaps until their turn.
        self.by_hand = not self.settings.getbool("SILKLINE_SCHEDULED")
        return list(store.sites())
