"""Scrapy's settings that do nothing here, since the component that reads them is not used."""

from collections.abc import Iterator

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

# By the start of the name, with what holds in its place.
_UNUSED = {
    "AUTOTHROTTLE_": "the pace always follows the host's answers; DOWNLOAD_DELAY sets the least gap",
    "COMPRESSION_": "compressed answers are always read",
    "CONCURRENT_CONNECTIONS_": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "CONNECTION_KEEPALIVE_": "",
    "COOKIES_": "give the site `auth` in the configuration file",
    "CRAWLSPIDER_": "give the site `follow_links` in the configuration file",
    "DEPTH_PRIORITY": "the order of a crawl is fixed",
    "DEPTH_STATS_": "",
    "DNS": "",
    "DOWNLOAD_BIND_ADDRESS": "",
    "DOWNLOAD_FAIL_ON_DATALOSS": "an answer that is cut short always fails",
    "DOWNLOAD_TLS_": "",
    "DOWNLOAD_WARNSIZE": "",
    "DOWNLOADER_CLIENT": "",
    "DOWNLOADER_STATS": "the counts are under silkline/ in the stats",
    "DUPEFILTER_": "the frontier has each URL once",
    "FILES_STORE": "documents are indexed, and not saved as files",
    "FTP_": "only http and https are fetched",
    "HTTP2_": "",
    "HTTPAUTH_": "give the site `auth` in the configuration file",
    "HTTPCACHE_": "requests are conditional, and each page's copy is stored",
    "HTTPERROR_": "each status has a fixed meaning",
    "HTTPPROXY_": "give the site `proxy` in the configuration file",
    "HTTPX_": "",
    "IMAGES_STORE": "",
    "JOBDIR": "every crawl goes on from where the last one stopped",
    "JSONVALIDATION_": "",
    "MEMDEBUG_": "",
    "MEMUSAGE_": "",
    "METAREFRESH_": "a refresh is always followed",
    "PERIODIC_LOG_": "",
    "REDIRECT_ENABLED": "redirects are always followed; REDIRECT_MAX_TIMES limits them",
    "REDIRECT_HTTP_CODES": "",
    "REDIRECT_PRIORITY_": "",
    "REFERER_": "no referrer is sent",
    "REFERRER_": "no referrer is sent",
    "REMOTE_CONTROL_": "",
    "RETRY_EXCEPTIONS": "",
    "RETRY_GIVE_UP_": "",
    "RETRY_HTTP_CODES": "408, 429 and 5xx are retried",
    "RETRY_PRIORITY_": "",
    "ROBOTSTXT_": "robots.txt is always obeyed, for the token Silkline",
    "STATSMAILER_": "",
    "TELNETCONSOLE_": "",
    "TWISTED_DNS_": "",
    "URLLENGTH_LIMIT": "a URL has at most 2,048 characters",
}


def unused_settings(settings: BaseSettings) -> Iterator[str]:
    """A line for each of them that was given for this run."""
    for name in sorted(map(str, settings)):
        start = next((start for start in _UNUSED if name.startswith(start)), None)
        if start and (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]:
            yield f"{name} has no effect in Silkline{': ' if _UNUSED[start] else ''}{_UNUSED[start]}."
