"""Keyword stuffing."""

from collections import Counter

from indexing.content.blocks import Block

STUFFING = "keyword stuffing"
_MIN_WORDS = 12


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


def demotion(title: str, main: list[Block], hidden: list[Block]) -> str:
    stuffed = sum(len(block.text) for block in main if not block.is_code and is_stuffed(block.text))
    if is_stuffed(title) or stuffed > 0.2 * sum(len(block.text) for block in main):
        return STUFFING
    if any(is_stuffed(block.text) and not block.is_code for block in hidden):
        return f"hidden {STUFFING}"
    return ""
