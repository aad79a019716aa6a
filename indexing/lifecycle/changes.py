"""The note that pages have changed since they were last ranked. It is in the engine, so it outlasts a kill."""

import uuid

from indexing.store.store import Store

REQUEST = "ranking requested"


def request_ranking(store: Store) -> None:
    store.values.put(REQUEST, uuid.uuid4().hex, refresh=False)


def ranking_requested(store: Store) -> bool:
    return store.values.get(REQUEST) is not None
