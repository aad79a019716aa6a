"""`scrapy crawl site -a url=URL`: follow links and sitemaps within a site."""

from config.errors import SilklineError
from config.site_url import site_url
from config.sites import SiteOptions
from crawler.spiders.base import FrontierSpider
from indexing.jobs.sites import add_sites
from indexing.records.site import Site, Source
from indexing.store.store import Store


class SiteSpider(FrontierSpider):
    name = "site"

    def choose_sites(self, store: Store) -> list[Site]:
        depth = {"depth": limit} if (limit := self.settings.getint("DEPTH_LIMIT")) else {}
        named = [SiteOptions.model_validate({"url": site_url(url), "follow_links": True, **depth}) for url in self.urls]
        if sites := add_sites(store, named) or [site for site in store.sites() if site.source is not Source.IMPORT]:
            return sites
        raise SilklineError("There is no site to crawl yet. Name one: silkline crawl https://example.org/")
