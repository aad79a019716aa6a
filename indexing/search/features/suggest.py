"""Completion as you type, from the titles, headings and words of the pages that the visitor may see."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from indexing.search.query.parser import clean
from indexing.search.query.request import SearchRequest
from indexing.search.retrieval import facets
from indexing.search.retrieval.fields import match
from indexing.search.retrieval.matching import prefix_in
from indexing.search.visibility.folded import FoldedPage
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import Json, any_of
from indexing.store.names import without_numbering
from indexing.words import WORD, fold, has_cjk

MAX_SUGGESTIONS = 8
MAX_LENGTH = 70
_PAGES_READ = 6
_WORDS_READ = 40
_PLACES = {"title": 4.0, "headings": 2.0, "body": 1.0}


def suggestions(visible: VisiblePages, request: SearchRequest) -> list[str]:
    typed = clean(request.q)
    words = WORD.findall(typed)[-8:]
    if (
        not words
        or len(typed) > MAX_LENGTH
        or re.search(r'\w:\S|["()]|\s[-+]', typed)
        or len(typed) < 2 - has_cjk(typed)
    ):
        return []
    *whole, last = words
    starts = [{"constant_score": {"filter": _begins(place, last), "boost": w}} for place, w in _PLACES.items()]
    context = [match(word, ["exact.title", "exact.body"]) for word in whole]
    query = {"bool": {"must": [any_of(*starts), *context], "filter": list(facets.chosen_filters(visible, request))}}
    by_rank = {"field_value_factor": {"field": "pagerank", "modifier": "ln2p", "missing": 1}}
    hits, _ = visible.hits(
        {"function_score": {"query": query, "functions": [by_rank]}}, size=_PAGES_READ, track_total_hits=False
    )
    found = visible.texts(hits)
    texts = [found[hit.url] for hit in hits if hit.url in found and not found[hit.url].page.demotion]
    stem = typed[: typed.rindex(last)]
    # Words that really follow what is typed, or else any that begin so.
    endings = Counter(word for text in texts for word in _endings(text, fold(last), fold(stem)))
    endings = endings or Counter(word for text in texts[:2] for word in _endings(text, fold(last), ""))
    completed = [stem + word for word, _ in endings.most_common(MAX_SUGGESTIONS)]
    names = [name for text in texts for name in islice(_names(text, list(map(fold, words))), 3)]
    names.sort(key=lambda name: not fold(name).startswith(fold(typed)))
    unique = {fold(text): text for text in reversed((*completed[:3], *names, *completed[3:]))}
    order = dict.fromkeys(map(fold, (*completed[:3], *names, *completed[3:])))
    return [unique[key] for key in order][:MAX_SUGGESTIONS]


def _begins(place: str, start: str) -> Json:
    if has_cjk(start):
        return {"match_phrase_prefix": {f"exact.{place}": start}}
    return prefix_in(place, start)


def _endings(folded_page: FoldedPage, start: str, before: str) -> Iterator[str]:
    sources = [folded_page.title] if folded_page.page.nosnippet else [folded_page.title, folded_page.body]
    for text in () if has_cjk(start) else sources:
        for position in islice(text.positions(before + start), _WORDS_READ):
            word, previous = WORD.match(text.original, position + len(before)), text.folded[position - 1]
            if word and len(word[0]) <= MAX_LENGTH and not (position and (previous.isalnum() or previous == "_")):
                yield (word[0] if word[0][1:] != word[0][1:].lower() and not word[0].isupper() else word[0].lower())


def _names(text: FoldedPage, words: list[str]) -> Iterator[str]:
    page = text.page
    headings = () if page.nosnippet else zip(page.sections, text.folded_headings, strict=True)
    for name in (page.title, *(section.heading for section, folded in headings if words[-1] in folded)):
        name = without_numbering(name).partition("(")[0].partition(" | ")[0].strip(" :.")
        folded = fold(name)
        if len(name) <= MAX_LENGTH and all(
            (has_cjk(w) and w in folded) or re.search(rf"\b{re.escape(w)}", folded) for w in words
        ):
            yield name
