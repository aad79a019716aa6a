"""Private content goes only into an engine that can keep it private."""

from config.errors import SilklineError
from indexing.store.store import Store


def keeps_secrets(store: Store) -> bool:
    return store.settings.trust_this_machine or store.is_secured


def privacy_problem(store: Store, what: str) -> str:
    return (
        f"{what} is private, and the search engine has no password, so anyone who can reach its port could "
        "read it. Either name a secured cluster in SILKLINE_ELASTICSEARCH_URL, or, if you trust every user "
        f"of this machine, put trust_this_machine = true at the top of {store.settings.file}"
    )


def check_privacy(store: Store, what: str) -> None:
    """Call it before storing something private."""
    if not keeps_secrets(store):
        raise SilklineError(privacy_problem(store, what))
