"""Pinned and sponsored results. They sit apart, and the organic order knows nothing of them."""

from datetime import date

from config.web import Pin
from indexing.search.query.parser import parse, sought
from indexing.search.results.answer import Pinned
from indexing.search.visibility.pages import VisiblePages
from indexing.urls import host_of, with_fragment
from indexing.words import WORD, stem

MAX_PINNED = 3


def pinned(visible: VisiblePages, query: str, today: date) -> list[Pinned]:
    if not visible.snapshot.pins:
        return []
    asked = _stems(" ".join(node.text for node in sought(parse(query))))
    running = (pin for pin in visible.snapshot.pins if pin.until is None or today <= pin.until)
    matching = (pin for pin in running if any(words and words <= asked for words in map(_stems, pin.keywords)))
    best: dict[str, Pin] = {}
    for pin in sorted(matching, key=lambda pin: -pin.bid):
        best.setdefault(_page_url(pin), pin)
    return [_shown(visible, url, pin) for url, pin in best.items() if visible.may_mention(url)][:MAX_PINNED]


def _page_url(pin: Pin) -> str:
    return with_fragment(pin.url) or pin.url


def _stems(text: str) -> set[str]:
    return {stem(word, "en") for word in WORD.findall(text)}


def _shown(visible: VisiblePages, url: str, pin: Pin) -> Pinned:
    text = None if pin.title and pin.description else visible.text(url) or visible.text(url.partition("#")[0])
    title = pin.title or (text.page.title if text else host_of(url))
    description = pin.description or (text.page.description if text and not text.page.nosnippet else "")
    return Pinned(pin.url, title, description, pin.sponsor)
