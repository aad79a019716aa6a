from silkline.commands.options import Delay, delay_setting


def worker(delay: Delay = None) -> None:
    """Recrawl and rank on schedule, until stopped, without serving."""
    from config.logs import say
    from config.settings import load_settings
    from silkline.supervisor import Supervisor, crawl_child
    from silkline.wiring import opened, with_engine

    settings = load_settings()
    store = opened(with_engine(settings))
    say(f"Keeping {len(store.sites())} site(s) fresh.")
    Supervisor(store, settings, crawl_child(delay_setting(delay))).run()
