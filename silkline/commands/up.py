from contextlib import ExitStack
from typing import Annotated

import typer

from silkline.commands.options import DEFAULT_HOST, DEFAULT_PORT, Delay, Host, Port, Urls, delay_setting


def up(
    urls: Urls = None,
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    delay: Delay = None,
    sample: Annotated[bool, typer.Option("--sample", help="Search a small bundled site.")] = False,
) -> None:
    """Crawl, serve and keep fresh, until stopped."""
    from config.logs import say
    from config.settings import load_settings
    from config.site_url import site_url
    from config.sites import SiteOptions
    from indexing.jobs.sites.adding import add_sites
    from silkline.children import Child
    from silkline.sample import forget_sample, sample_site
    from silkline.server import check_port
    from silkline.supervisor import Supervisor, crawl_child
    from silkline.wiring import borrowed_store

    named = [site_url(url) for url in urls or ()]
    check_port(host, port)
    settings = load_settings()
    with ExitStack() as stack:
        store = stack.enter_context(borrowed_store())
        forget_sample(store)
        add_sites(store, (SiteOptions(url=url) for url in named))  # here, in case the crawl dies as it starts
        if sample:
            named.append(stack.enter_context(sample_site(store)))
        if not named and not store.sites():
            say("There is no site yet. Add one with: silkline site add https://example.org/")
        serve = ("silkline", "serve", "--host", host, "--port", str(port))
        server = Child("The web server", serve, check=lambda: check_port(host, port))
        Supervisor(store, settings, crawl_child(delay_setting(delay), named), server).run()
