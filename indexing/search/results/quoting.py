"""The passage that answers a question, for the top of the results."""

import re
from dataclasses import dataclass

from indexing.search.visibility.folded import FoldedPage
from indexing.search.visibility.matrix import Near

CLEAR = 0.66  # the cosine from which a passage mostly answers
QUOTE_CHARACTERS = 420
FEWEST_WORDS = 15  # a shorter passage is close because it only names the subject
# Not "how do I": the steps of a task seldom lie in one passage.
_ASKS_FOR_FACT = re.compile(
    r"(?:what|what's|why|when|where|which|who|is|are|does|how (?:many|much|long|often|does|is|are))\s\S+\s?\S",
    re.IGNORECASE,
)
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s|$)")


@dataclass(frozen=True)
class Quote:
    text: str
    anchor: str


def answering_passage(query: str, text: FoldedPage, near: Near) -> Quote | None:
    """For a first result that is also the nearest page."""
    if near.cosine < CLEAR or not _ASKS_FOR_FACT.match(query.strip()) or text.page.nosnippet:
        return None
    if not _opens_section(text, near.start):  # what comes later leans on what came before
        return None
    sentences = _WHOLE_SENTENCES.match(" ".join(text.page.body[near.start : near.end].split())[:QUOTE_CHARACTERS])
    if sentences is None or len(sentences[0].split()) < FEWEST_WORDS:
        return None
    return Quote(sentences[0], text.anchor_at(near.start))


def _opens_section(text: FoldedPage, position: int) -> bool:
    section = text.section_at(position)
    start, _, heading = text.page.sections[section] if section >= 0 else (0, "", "")
    return position <= start + len(heading) + 1
