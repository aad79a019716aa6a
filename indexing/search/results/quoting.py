"""The passage that answers a question, for the top of the results."""

import re
from dataclasses import dataclass

from indexing.search.results.snippets import is_mid_sentence, sentence_start
from indexing.search.visibility.folded import FoldedPage
from indexing.search.visibility.matrix import Near

CLEAR = 0.62  # the cosine from which the first result is mostly the right one
QUOTE_CHARACTERS = 420
_QUESTION = re.compile(r"(?:how|what|why|when|where|which|who|can|do|does|is|are|should)\s\S+\s\S|.*\?$", re.IGNORECASE)


@dataclass(frozen=True)
class Quote:
    text: str
    anchor: str


def answering_passage(query: str, text: FoldedPage, near: Near) -> Quote | None:
    """For a first result that is also the nearest page."""
    if near.cosine < CLEAR or not _QUESTION.match(query.strip()) or text.page.nosnippet or near.start == near.end:
        return None
    body = text.page.body
    start = sentence_start(body, near.start)
    passage = " ".join(body[start : near.end].split())
    if len(passage) > QUOTE_CHARACTERS or not passage.endswith((".", "!", "?", "。")):
        whole, stop, _ = passage[:QUOTE_CHARACTERS].rpartition(". ")
        passage = f"{whole}." if stop else f"{passage[:QUOTE_CHARACTERS].rsplit(' ', 1)[0]}\xa0…"
    return Quote(f"… {passage}" if is_mid_sentence(body, start) else passage, text.anchor_at(near.start))
