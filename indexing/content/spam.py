"""Keyword stuffing."""

from collections import Counter

from indexing.content.html.blocks import Block, Zone

STUFFING = "keyword stuffing"
_MIN_WORDS = 12
_STUFFED_SHARE = 0.2


def is_stuffed(text: str) -> bool:
    """A run of a few words, over and over. Prose repeats only its short words this much."""
    if len(text) < _MIN_WORDS * 4:
        return False
    words = text.lower().split(None, 400)[:400]
    if len(words) < _MIN_WORDS or len(set(words)) > 0.6 * len(words):
        return False
    counts = Counter(w for word in words if len(w := word.strip(",.;!")) > 3 and w.isalpha())
    repeated = [count for _, count in counts.most_common(5) if count >= 5]
    return sum(repeated) > 0.5 * len(words)


def demotion(title: str, main: list[Block], rest: list[Block]) -> str:
    # A farm repeats its stuffing on every page, which passes it off as the site's template.
    displaced = [block for block in rest if block.zone is Zone.CONTENT or block.zone is Zone.PLAIN]
    in_main, length = _stuffed_length(main), _length(main)
    in_all, whole_length = in_main + _stuffed_length(displaced), length + _length(displaced)
    if is_stuffed(title) or in_main > _STUFFED_SHARE * length or in_all > _STUFFED_SHARE * whole_length:
        return STUFFING
    return f"hidden {STUFFING}" if _stuffed_length([b for b in rest if b.zone is Zone.HIDDEN]) else ""


def _stuffed_length(blocks: list[Block]) -> int:
    return _length([block for block in blocks if not block.is_code and is_stuffed(block.text)])


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)
