"""Scrapy's settings. Each can be overridden with `scrapy crawl -s NAME=VALUE`."""

BOT_NAME = "silkline"
SPIDER_MODULES = ["crawler.spiders"]

# Named, not imported: starting the local node is the business of the package above this one.
SILKLINE_OPEN_STORE = "silkline.wiring.open_store_for_crawl"
SILKLINE_ENRICH = True
SILKLINE_SCHEDULED = False
SILKLINE_SUMMARY_TO_STDOUT = False  # stdout may be carrying `-O -:json`

USER_AGENT = "Silkline/0.1 (self-hosted search engine)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
DOWNLOAD_MAXSIZE = 64 * 1024 * 1024
DOWNLOAD_TIMEOUT = 120
DOWNLOAD_VERIFY_CERTIFICATES = True
REDIRECT_MAX_TIMES = 10
RETRY_TIMES = 2

# The frontier bounds what is in hand, and the politeness middleware paces each host.
CONCURRENT_REQUESTS = 0  # no limit, which requests that wait on slow hosts could fill
CONCURRENT_REQUESTS_PER_DOMAIN = 16
CONCURRENT_ITEMS = 1
RESPONSE_MAX_ACTIVE_SIZE = 0
DOWNLOAD_DELAY_JITTER = 0
DUPEFILTER_CLASS = "scrapy.dupefilters.BaseDupeFilter"
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"

# Not as base handlers: without its reactor, Scrapy swaps those for its own, which check no address.
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https"), "crawler.http.handler.GuardedDownloadHandler")
# A redirect is a verdict on a URL, so it goes through the frontier like a link.
DOWNLOADER_MIDDLEWARES_BASE = {
    "crawler.middlewares.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "crawler.middlewares.credentials.CredentialsMiddleware": 700,
    "crawler.middlewares.politeness.PolitenessMiddleware": 800,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
ITEM_PIPELINES = {
    "crawler.pipelines.extract.ExtractPipeline": 100,
    "crawler.pipelines.index.IndexPipeline": 200,
    "crawler.pipelines.export.ExportPipeline": 300,
}
# Without the two consoles that run code for whoever connects.
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "scrapy.extensions.logstats.LogStats": 0,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "crawler.pipelines.export.SpreadsheetSafeExporter"}
LOG_LEVEL = "WARNING"
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
LOG_FORMATTER = "crawler.run.logs.BriefLogFormatter"
WARN_ON_GENERATOR_RETURN_VALUE = False
