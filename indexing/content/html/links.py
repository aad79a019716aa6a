"""The links of a page: which to follow, and which are votes."""

from collections.abc import Iterable
from functools import lru_cache

from indexing.content.html.action_links import acting_links
from indexing.content.html.blocks import Anchor, Block, Zone, tidy
from indexing.records.page import Links
from indexing.urls import folder_of, normalize

MAX_LINKS = 100_000
MAX_LINK_CHARACTERS = 10_000_000  # under a long <base>, a few bytes of markup make a long URL
MAX_TEXTS_PER_TARGET = 200
MAX_LINK_TEXT = 120

_resolve = lru_cache(maxsize=20_000)(normalize)


def link_actions(base: str, blocks: Iterable[Block], follow: Iterable[str]) -> dict[str, str]:
    """Those of the targets to follow that act, by what any link to them says, even one that is `nofollow`."""
    followed, folder = set(follow), folder_of(base)
    links = ((_target(link, base, folder), link) for block in blocks for link in block.links)
    return acting_links((target, link) for target, link in links if target and target in followed)


def read_links(
    url: str, site: str, base: str, blocks: Iterable[Block], own: Iterable[Block]
) -> tuple[tuple[str, ...], Links]:
    follow: dict[str, None] = {}
    content: dict[str, list[str]] = {}
    template: dict[str, None] = {}
    authored, folder = set(map(id, own)), folder_of(base)
    room = MAX_LINK_CHARACTERS
    for block in blocks:
        for link in block.links:
            target = _target(link, base, folder)
            if target is None or target == url or not link.follow or len(follow) == MAX_LINKS or room <= 0:
                continue
            if target not in follow:
                follow[target] = None
                room -= len(target)
            if not link.votes or block.zone is Zone.HIDDEN:
                continue
            if id(block) not in authored:
                template[target] = None
                continue
            texts = content.setdefault(target, [])
            text = tidy(link.text)[:MAX_LINK_TEXT]
            if text and len(texts) < MAX_TEXTS_PER_TARGET and text not in texts:
                texts.append(text)
    return tuple(follow), Links(url, site, content, tuple(t for t in template if t not in content))


def _target(link: Anchor, base: str, folder: str) -> str | None:
    href = link.href.partition("#")[0].strip()
    # Pages of one folder share most targets, and only these forms depend on the page itself.
    return _resolve(href, base if href[:1] in "?" or ":" in href[:6] else folder)
