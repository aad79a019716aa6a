from silkline.commands.options import Delay, delay_setting


def worker(delay: Delay = None) -> None:
    """Recrawl and rank on schedule, until stopped, without serving."""
    from config.logs import say
    from silkline.children import Children
    from silkline.scheduler import keep_fresh
    from silkline.wiring import open_store

    store = open_store()
    with Children() as children:
        say(f"Keeping {len(store.sites())} site(s) fresh.")
        keep_fresh(children, delay_setting(delay))
