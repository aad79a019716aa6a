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
    from config.site_url import site_url
    from indexing.jobs.sites.adding import sync_sites
    from silkline.children import Children
    from silkline.sample import forget_sample, sample_site
    from silkline.scheduler import keep_fresh
    from silkline.server import check_port
    from silkline.wiring import borrowed_store

    named = [site_url(url) for url in urls or ()]
    check_port(host, port)
    with ExitStack() as stack:
        store = stack.enter_context(borrowed_store())
        forget_sample(store)
        if sample:
            named.append(stack.enter_context(sample_site(store)))
        children = stack.enter_context(Children())
        server = children.start("silkline", "serve", "--host", host, "--port", str(port))
        first_pass = ["site", "-a", f"url={' '.join(named)}"] if named else []
        sync_sites(store)
        if not named and not store.sites():
            say("There is no site yet. Add one with: silkline site add https://example.org/")
        keep_fresh(children, delay_setting(delay), first_pass, server)
        say("Stopping.")
