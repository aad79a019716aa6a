"""Asking other engines in parallel, under a deadline, and merging their lists with ours by rank."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from config.settings import Settings
from indexing.search.features.peers import PeerFailed, PeerPage, ask_peer
from indexing.search.query.parser import parse
from indexing.search.query.request import SearchRequest
from indexing.search.results.answer import Answer, Result
from indexing.search.results.snippets import SNIPPET_CHARACTERS, Highlighter

BACKOFF_SECONDS = 60.0
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Replies:
    pages: dict[str, list[PeerPage]] = field(default_factory=dict)
    silent: dict[str, str] = field(default_factory=dict)


class Federation:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(32, "peer")
        self._backing_off: dict[str, tuple[float, str]] = {}

    def ask(self, settings: Settings, query: str, size: int) -> Callable[[], Replies]:
        """Start asking. The function that is returned waits for the replies, until the deadline."""
        now = time.monotonic()
        deadline, replies, asked = now + settings.web.peer_seconds, Replies(), {}
        for peer in settings.peer:
            until, reason = self._backing_off.get(peer.url, (0, ""))
            if until > now:
                replies.silent[peer.name] = f"{reason} a moment ago, and is not asked again for a minute"
            else:
                asked[peer] = self._pool.submit(ask_peer, peer.url, query, size, deadline)

        def collect() -> Replies:
            wait(asked.values(), max(0, deadline - time.monotonic()))
            for peer, future in asked.items():
                try:
                    replies.pages[peer.name] = future.result(0)
                except (PeerFailed, TimeoutError) as error:
                    replies.silent[peer.name] = reason = str(error) or "did not answer in time"
                    self._backing_off[peer.url] = (time.monotonic() + BACKOFF_SECONDS, reason)
                    logger.warning("The peer %s %s", peer.name, reason)
            return replies

        return collect


def merged(local: Answer, request: SearchRequest, replies: Replies) -> Answer:
    """Scores of different engines cannot be compared, so: every first result, then every second, and so on."""
    if local.corrected and any(replies.pages.values()):  # the word is real, though not here
        local = Answer(request)
    marker = Highlighter(parse(request.q), "en")
    lists = [local.results]
    for name, pages in replies.pages.items():
        lists.append(
            [
                Result(
                    p.page,
                    marker.mark(p.page.title),
                    marker.mark(p.page.body[:SNIPPET_CHARACTERS]),
                    0,
                    anchor=p.anchor,
                    source=name,
                )
                for p in pages
            ]
        )
    own = {result.page.url for result in local.results}
    unique: dict[str, Result] = {}
    for result in (result for rank in zip_longest(*lists) for result in rank if result):
        if not (result.source and result.page.url in own):
            unique.setdefault(result.page.url, result)
    shown = list(unique.values())[request.start : request.start + request.size]
    foreign = len(unique) - len(own)
    return replace(
        local,
        request=request,
        total=local.total + foreign,
        reachable=local.reachable + foreign,
        results=[replace(r, position=n, indented=False) for n, r in enumerate(shown, request.start + 1)],
        silent_peers=replies.silent,
    )
