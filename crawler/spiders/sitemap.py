"""`scrapy crawl sitemap -a url=URL`: only the pages that sitemaps list, anywhere on that host."""

import re

from config.errors import SilklineError
from config.site_url import site_url
from config.sites import SiteOptions
from crawler.spiders.base import FrontierSpider
from indexing.jobs.sites.adding import add_sites
from indexing.records.site import Site, site_id
from indexing.store.store import Store
from indexing.urls import origin, path_of


class SitemapSpider(FrontierSpider):
    name = "sitemap"
    listed_only = True

    def choose_sites(self, store: Store) -> list[Site]:
        if not self.urls:
            raise SilklineError("Name a site or a sitemap: scrapy crawl sitemap -a url=https://example.org/")
        return add_sites(store, [_options(store, site_url(url)) for url in self.urls]).sites


def _options(store: Store, url: str) -> SiteOptions:
    root = f"{origin(url)}/"
    # Where the URL turns out to be a page after all, robots.txt is asked instead.
    sitemap = f"{root}robots.txt" if re.fullmatch(r"/|/robots\.txt", path_of(url)) else url
    if store.site_records.get(site_id(root)):
        return SiteOptions(url=root, sitemaps=(sitemap,))
    return SiteOptions(url=root, sitemaps=(sitemap,), follow_links=False)
