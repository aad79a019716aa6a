"""Scrapy's log lines without the items in them, which hold whole pages."""

from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult

from indexing.lifecycle.outcomes import Visit


class BriefLogFormatter(LogFormatter):
    def scraped(self, item: Any, response: Any, spider: Any) -> LogFormatterResult:
        return {"level": 10, "msg": "Indexed %(url)s", "args": {"url": item["url"]}}

    def dropped(self, item: Visit, exception: BaseException, response: Any, spider: Any) -> LogFormatterResult:
        arguments = {"url": item.state.url, "reason": exception}
        return {"level": 10, "msg": "Not indexed %(url)s: %(reason)s", "args": arguments}
