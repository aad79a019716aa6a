"""Which blocks of a page are its main content."""

from collections.abc import Sequence
from dataclasses import dataclass

from indexing.content.html.blocks import Block, Zone, tidy
from indexing.content.html.template import block_key
from indexing.records.recipe import Recipe

MIN_ARTICLE_CHARACTERS = 500  # below this there is nothing for trafilatura to tell apart
MAX_ARTICLE_MARKUP = 2_000_000  # above this it takes many seconds, and the page is no article
MAX_ARTICLE_BLOCKS = 5000  # likewise
_MARGIN_CHARACTERS = 160
_SURE_LENGTH = 25  # a shorter block can turn up inside an article's sentence by chance


@dataclass(frozen=True, slots=True)
class Split:
    main: list[Block]
    rest: list[Block]
    own: list[Block]  # neither furniture nor template: the links here are the author's
    watched: list[Block]  # the main content with its lists of links: a change here is a change of the page


def split_content(blocks: Sequence[Block], html: str, is_article: bool, recipe: Recipe) -> Split:
    template = recipe.template.blocks if recipe.template else frozenset()
    fresh = _without_template(blocks, template) if template else list(blocks)
    marked = [block for block in fresh if block.zone is Zone.CONTENT]
    visible = [block for block in fresh if block.zone in (Zone.CONTENT, Zone.PLAIN)]
    own = main = marked or visible
    chosen_by_hand = bool(recipe.content_selector and marked)
    is_unstructured = not marked and recipe.template is None
    if not chosen_by_hand and (is_article or is_unstructured) and _worth_reading(visible, html):
        main = _article(visible, html) or main
    if not any(block.text for block in main):
        main = [b for b in blocks if b.zone in (Zone.CONTENT, Zone.PLAIN)] or list(blocks)
    prose = [block for block in main if not (block.links and _is_signpost(block))] or main
    kept = set(map(id, prose))
    return Split(prose, [block for block in blocks if id(block) not in kept], own, main)


def _is_signpost(block: Block) -> bool:
    """Nothing but a link to another page, as in a table of contents: its words are about that page."""
    if block.is_heading or len(block.links) > 3 or block.links[0].href[:1] == "#":
        return False
    linked = sum(len("".join(link.text.split())) for link in block.links)
    return linked >= 0.9 * (len(block.text) - block.text.count(" "))


def _without_template(blocks: Sequence[Block], template: frozenset[str]) -> list[Block]:
    """A few words among the menus at the top or the bottom, such as "next: Chapter 3", belong to them."""
    repeated = [block_key(block) in template for block in blocks]
    margins: set[int] = set()
    for order in (range(len(blocks)), range(len(blocks) - 1, -1, -1)):
        passed: list[int] = []
        for position in order:
            block = blocks[position]
            if repeated[position]:
                margins.update(passed if block.links else ())
            elif block.zone is Zone.PLAIN or block.zone is Zone.CONTENT:
                passed.append(position)
                length = sum(len(blocks[each].text) for each in passed)
                if block.zone is Zone.CONTENT or block.is_heading or length > _MARGIN_CHARACTERS or len(passed) > 6:
                    break
    fresh = [position for position, is_repeated in enumerate(repeated) if not is_repeated]
    inner = [position for position in fresh if position not in margins]
    # On a very short page those few words are all that there is.
    is_long = sum(len(blocks[position].text) for position in inner[:200]) > _MARGIN_CHARACTERS
    return [blocks[position] for position in (inner if is_long else fresh)]


def _worth_reading(blocks: list[Block], html: str) -> bool:
    if len(html) > MAX_ARTICLE_MARKUP or len(blocks) > MAX_ARTICLE_BLOCKS:
        return False
    return sum(len(b.text) for b in blocks) >= MIN_ARTICLE_CHARACTERS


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
            if letters not in seen and (letters in exact or any(end in whole for end in ends)):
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
