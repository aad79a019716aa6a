"""The pace that a host starts at, from Scrapy's settings, its sites' options and the default."""

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from config.settings import POLITE_DELAY
from crawler.http.pace import POLITE_IN_FLIGHT, Pace
from crawler.selection import Selection
from indexing.store.store import Store


class Pacing:
    def __init__(self, scrapy: BaseSettings, store: Store, selection: Selection) -> None:
        self._scrapy, self._store, self._selection = scrapy, store, selection

    def new_pace(self, host: str) -> Pace:
        default = self._store.settings.crawl.delay
        asked = [site.options.delay for site in self._selection.sites.on_host(host) if site.options.delay is not None]
        delay = max(asked, default=default)
        if self._is_given("DOWNLOAD_DELAY"):
            delay = self._scrapy.getfloat("DOWNLOAD_DELAY")
        if not self._selection.is_named(host):  # no delay is for one's own site, not for those that it links to
            delay = max(delay, default or POLITE_DELAY)
        lifted = delay == 0 or self._is_given("CONCURRENT_REQUESTS_PER_DOMAIN")
        return Pace(delay, self._scrapy.getint("CONCURRENT_REQUESTS_PER_DOMAIN") if lifted else POLITE_IN_FLIGHT)

    def _is_given(self, setting: str) -> bool:
        return (self._scrapy.getpriority(setting) or 0) > SETTINGS_PRIORITIES["project"]
