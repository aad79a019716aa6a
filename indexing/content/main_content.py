"""Which blocks of a page are its main content."""

from collections.abc import Sequence
from dataclasses import dataclass

from indexing.content.blocks import Block, Zone, tidy
from indexing.content.template import block_key
from indexing.records.site import Recipe

MIN_ARTICLE_CHARACTERS = 500  # below this there is nothing for trafilatura to tell apart
MAX_ARTICLE_MARKUP = 2_000_000  # above this it takes many seconds, and the page is no article
_SURE_LENGTH = 25  # a shorter block can turn up inside an article's sentence by chance


@dataclass(frozen=True, slots=True)
class Split:
    main: list[Block]
    rest: list[Block]
    own: list[Block]  # neither furniture nor template: the links here are the author's


def split_content(blocks: Sequence[Block], html: str, is_article: bool, recipe: Recipe) -> Split:
    template = recipe.template.blocks if recipe.template else frozenset()
    fresh = [block for block in blocks if block_key(block) not in template] if template else list(blocks)
    marked = [block for block in fresh if block.zone is Zone.CONTENT]
    visible = [block for block in fresh if block.zone in (Zone.CONTENT, Zone.PLAIN)]
    own = main = marked or visible
    chosen_by_hand = bool(recipe.content_selector and marked)
    if not chosen_by_hand and (is_article or recipe.template is None) and _worth_reading(visible, html):
        if is_article or not marked or _is_mostly_prose(marked):
            main = _article(visible, html) or main
    if not any(block.text for block in main):
        main = [b for b in blocks if b.zone in (Zone.CONTENT, Zone.PLAIN)] or list(blocks)
    kept = set(map(id, main))
    return Split(main, [block for block in blocks if id(block) not in kept], own)


def _worth_reading(blocks: list[Block], html: str) -> bool:
    return len(html) <= MAX_ARTICLE_MARKUP and sum(len(b.text) for b in blocks) >= MIN_ARTICLE_CHARACTERS


def _is_mostly_prose(blocks: list[Block]) -> bool:
    return False


def _article(blocks: list[Block], html: str) -> list[Block]:
    """The blocks that trafilatura keeps. Taking them, and not its text, keeps their anchors and links."""
    import trafilatura  # a second to import, and most sites never need it

    extracted = trafilatura.extract(html, include_comments=False) or ""
    lines = [_letters(line) for line in extracted.splitlines()]
    whole, exact = "".join(lines), set(lines)
    kept, seen = [], set()
    for position, block in enumerate(blocks):
        letters = _letters(block.text)
        if len(letters) >= _SURE_LENGTH:
            ends = (letters[: _SURE_LENGTH * 2], letters[-_SURE_LENGTH * 2 :])
            if letters not in seen and any(end in whole for end in ends):
                kept.append(position)
                seen.add(letters)
    if not kept:
        return []
    # Short blocks count next to the sure ones: headings, list items, table cells.
    near, sure = range(kept[0] - 3, kept[-1] + 4), set(kept)
    return [
        block
        for position, block in enumerate(blocks)
        if position in sure
        or (
            position in near
            and 0 < len(letters := _letters(block.text)) < _SURE_LENGTH
            and (letters in exact or (kept[0] < position < kept[-1] and letters in whole))
        )
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, tidy(text)))
