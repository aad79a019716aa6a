import os
from typing import Annotated

import typer

from silkline.commands.options import Delay, NoEnrich, Urls, delay_setting


def crawl(
    urls: Urls = None,
    delay: Delay = None,
    max_pages: Annotated[int | None, typer.Option(min=1, help="Stop after this many pages.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Revisit every known URL, and robots.txt, now.")] = False,
    no_enrich: NoEnrich = False,
) -> None:
    """Crawl what is new or due, rank it, and then read it for meaning."""
    from config.site_url import site_url
    from silkline.wiring import opening_for_crawl

    arguments = {"url": " ".join(map(site_url, urls or ())), "force": force, "max_pages": max_pages}
    given = [part for name, value in arguments.items() if value for part in ("-a", f"{name}={value}")]
    given += ["-s", "SILKLINE_ENRICH=0"] if no_enrich else []
    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler.settings"
    opening_for_crawl()
    from scrapy.cmdline import execute

    execute(["scrapy", "crawl", "site", "-s", "SILKLINE_SUMMARY_TO_STDOUT=1", *given, *delay_setting(delay)])
