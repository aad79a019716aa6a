"""`scrapy crawl site -a url=URL`: follow links and sitemaps within a site."""

from config.errors import SilklineError
from config.logs import say
from config.site_url import site_url
from config.sites import SiteOptions
from crawler.spiders.base import FrontierSpider
from indexing.jobs.sites.adding import add_sites
from indexing.records.site import Site, Sites, Source, site_id
from indexing.store.store import Store


class SiteSpider(FrontierSpider):
    name = "site"

    def choose_sites(self, store: Store) -> list[Site]:
        known = store.sites()
        added = add_sites(store, [_options(known, site_url(url)) for url in self.urls])
        for url, site in added.urls.items():
            say(f"{url} is part of {site.url}")
        if sites := added.sites or [site for site in known if site.source is not Source.IMPORT]:
            return sites
        raise SilklineError("There is no site to crawl yet. Name one: silkline crawl https://example.org/")


def _options(known: Sites, url: str) -> SiteOptions:
    """Naming a site that was known only by its sitemaps has its links followed from now on."""
    return SiteOptions(url=url, follow_links=True) if known.get(site_id(url)) else SiteOptions(url=url)
