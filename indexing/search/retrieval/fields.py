"""Which of the index's fields a query is run against, and the clause that runs text against them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from indexing.store.analysis import OTHER
from indexing.store.index import Json, terms
from indexing.words import has_cjk

_SCRIPTS = {
    "ar": "[\u0600-\u06ff]",
    "el": "[\u0370-\u03ff]",
    "he": "[\u0590-\u05ff]",
    "ru": "[\u0400-\u04ff]",
    "th": "[\u0e00-\u0e7f]",
}
_LATIN = re.compile("[a-zA-Z]")
_CLAUSES = 900  # engines refuse a query of more than 1,024
_CLAUSES_PER_WORD = 14


@dataclass(frozen=True)
class Fields:
    languages: tuple[str, ...]
    barred_tokens: tuple[str, ...] = ()
    is_multilingual: bool = False

    def stemmed(self, part: str) -> list[str]:
        return [f"text.{language}.{part}" for language in self.languages]

    def both(self, *parts: str) -> list[str]:
        return [name for part in parts for name in (f"exact.{part}", *self.stemmed(part))]

    def unless_hidden(self, anchors_clause: Json) -> Json:
        """Link text counts only if the visitor may see every page that it came from."""
        if not self.barred_tokens:
            return anchors_clause
        return {"bool": {"must": anchors_clause, "must_not": terms("anchor_rules", self.barred_tokens)}}


def match(text: str, fields: Sequence[str], **manner: object) -> Json:
    """Scored by its best field. With a `slop`, the words must come in a row, give or take that many.

    `multi_match` means the same, but OpenSearch looks each of its fields up among all the mapped names.
    """
    kind = "match_phrase" if "slop" in manner else "match"
    each = [{kind: {name: {"query": text, **manner}}} for name in fields]
    return each[0] if len(each) == 1 else {"dis_max": {"queries": each}}


def languages_for(text: str, present: Sequence[str], words: int) -> tuple[str, ...]:
    """The languages to stem by, those of the text's own script first, as many as there is room for."""
    own = [code for code in present if code in _SCRIPTS and re.search(_SCRIPTS[code], text)]
    if has_cjk(text):
        own.append(OTHER)
    latin = [code for code in present if code == OTHER or _LATIN.search(text)]
    chosen = tuple(dict.fromkeys((*own, *latin))) or (OTHER,)
    return chosen[: max(1, _CLAUSES // (_CLAUSES_PER_WORD * max(words, 1)) - 1)]
