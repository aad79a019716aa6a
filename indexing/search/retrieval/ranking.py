"""How matches are ordered: one `function_score` query, a sum of text scores times bounded multipliers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from config.ranking import Weights
from indexing.content.symbols import symbols
from indexing.search.query.parser import AllOf, Prefix, Word, sought
from indexing.search.retrieval.fields import Fields, match
from indexing.search.retrieval.matching import addresses, prefix_in
from indexing.search.retrieval.nearness import Nearness, content_words
from indexing.store.index import Json, all_of, term, terms
from indexing.store.names import name_key
from indexing.store.pages import authority
from indexing.words import STOP_WORDS, WORD

SENTENCE = 8  # words; so long a query is no name, and a heading that shares a word with it means little
PROXIMITY_SLOP = 6
FRESH_DAYS = 730
PASTED_URL = 1000.0
SYNONYM = 0.8
MIXED = 0.25  # what is left to stems in an index of several languages
HEADING_NAME = 0.66  # against the title

STEMS, AS_TYPED = "stems", "as typed"
ANY: Json = {}
ALL: Json = {"operator": "and"}
IN_A_ROW: Json = {"slop": 0}
# How each place's weight is shared out. Where pages name things, the exact spelling counts for most.
_PLACES = {
    "body": ((STEMS, ANY, 1.0), (AS_TYPED, ANY, 0.25)),
    "title": ((STEMS, ALL, 1.0), (STEMS, ANY, 0.15), (AS_TYPED, ANY, 0.15)),
    "headings": ((AS_TYPED, IN_A_ROW, 1.0), (AS_TYPED, ANY, 0.3), (STEMS, ANY, 0.15)),
    "terms": ((AS_TYPED, ANY, 1.0), (AS_TYPED, ALL, 0.4), (STEMS, ANY, 0.15)),
    "anchors": ((AS_TYPED, ANY, 1.0), (AS_TYPED, ALL, 1.0), (STEMS, ALL, 0.6), (STEMS, ANY, 0.3)),
    "rest": ((STEMS, ANY, 1.0),),
}
_PLACES_FOR_SENTENCE = {name: ((STEMS, ANY, share),) for name, share in (("body", 1), ("title", 0.2), ("rest", 1))}


class _MeaningWeights(NamedTuple):
    steepness: float  # the score grows e-fold for each 1 / steepness of closeness
    base: float


# By the number of words. A name wants little of meaning, and a question much.
_MEANING = (_MeaningWeights(1, 1), _MeaningWeights(2, 2), _MeaningWeights(3.5, 3), _MeaningWeights(4, 12))
CLOSENESS_STEP = 0.01


@dataclass(frozen=True)
class Ranking:
    """Each signal apart and by name, so that it can be explained, or turned off, by itself."""

    query: AllOf
    fields: Fields
    weights: Weights
    today: date
    click_shares: Mapping[str, float] = field(default_factory=dict)
    nearness: Nearness = field(default_factory=Nearness)

    def function_score(self, matches: Json) -> Json:
        # The floor orders pages by their multipliers where there is no text to score, as for `site:` alone.
        clauses = [*(clause for _, clause in self.text()), {"match_all": {"boost": 0.001}}]
        return {
            "function_score": {
                "query": {"bool": {"filter": matches, "should": clauses}},
                "functions": [function for _, function in self.multipliers()],
                "score_mode": "multiply",
            }
        }

    def text(self) -> Iterator[tuple[str, Json]]:
        wanted = list(sought(self.query))
        typed = " ".join(node.text for node in wanted)
        if not (words := WORD.findall(typed)):
            return
        is_sentence = len(words) >= SENTENCE
        partial = _partial(words)
        synonyms = dict.fromkeys(name for node in wanted if isinstance(node, Word) for name in node.synonyms)
        for place, shares in (_PLACES_FOR_SENTENCE if is_sentence else _PLACES).items():
            for form, manner, share in shares:
                if manner is ANY and place not in ("body", "rest") and not is_sentence:
                    share *= partial
                if form == STEMS and self.fields.is_multilingual:
                    yield from self._across_languages(place, typed, manner, share)
                elif len(words) > 1 or manner is not IN_A_ROW:
                    yield from self._match(place, self._fields(place, form), typed, manner, share)
            for synonym in synonyms:
                yield from self._match(place, self._fields(place, STEMS), synonym, IN_A_ROW, SYNONYM)
        if len(words) > 1:
            yield from self._match("phrase", ["exact.body"], typed, IN_A_ROW)
        if not is_sentence:
            yield from self._short_query(typed, words)
        yield from self._term("name", "title_key", name_key(typed))
        if self.nearness.pages:  # so that a page with none of the words has something to multiply
            near = terms("version", self.nearness.pages)
            yield "meaning", {"constant_score": {"filter": near, "boost": self._for_meaning().base}}
        for node in wanted:
            for place in ("title", "headings", "body") if isinstance(node, Prefix) else ():
                yield (
                    place,
                    {"bool": {"must": prefix_in(place, node.text), "boost": getattr(self.weights, place)}},
                )

    def _short_query(self, typed: str, words: list[str]) -> Iterator[tuple[str, Json]]:
        yield from self._match("url", ["path"], typed, ANY)
        yield from self._match("fragments", ["fragments"], typed, ANY, 0.4 * _partial(words))
        yield from self._match("fragments", ["fragments"], typed, IN_A_ROW)
        yield from self._term("name", "heading_keys", name_key(typed), HEADING_NAME)
        for name in dict.fromkeys(name_key(word) for word in typed.split() if word.lower() not in STOP_WORDS):
            yield from self._term("mention", "short_names", name)
        if len(words) > 1:
            yield from self._match("proximity", self.fields.stemmed("body"), typed, {"slop": PROXIMITY_SLOP})
        for pair in pairwise(words) if len(words) > 2 else ():
            if STOP_WORDS.isdisjoint(map(str.lower, pair)):
                yield from self._match("proximity", ["exact.body", "exact.terms"], " ".join(pair), IN_A_ROW, 0.6)

    def _across_languages(self, place: str, typed: str, manner: Json, share: float) -> Iterator[tuple[str, Json]]:
        """A word is rare, and so scores high, in every language that it does not belong to.

        The exact fields count it over all languages, so stems speak only for pages that lack it as typed.
        """
        yield from self._match(place, self._fields(place, AS_TYPED), typed, manner, share)
        as_typed = match(typed, self._fields(place, AS_TYPED), **ALL)
        for signal, clause in self._match(place, self._fields(place, STEMS), typed, manner, share * MIXED):
            yield signal, {"bool": {"must": clause, "must_not": as_typed}}

    def _fields(self, place: str, form: str) -> list[str]:
        return self.fields.stemmed(place) if form == STEMS else [f"exact.{place}"]

    def _match(
        self, signal: str, fields: list[str], text: str, manner: Json, share: float = 1.0
    ) -> Iterator[tuple[str, Json]]:
        if boost := getattr(self.weights, signal) * share:
            clause = match(text, fields, boost=boost, **manner)
            yield signal, self.fields.unless_hidden(clause) if signal == "anchors" else clause

    def _term(self, signal: str, name: str, value: str, share: float = 1.0) -> Iterator[tuple[str, Json]]:
        if boost := getattr(self.weights, signal) * share:
            # A bare term is weighed by its rarity on some servers and not on others.
            yield signal, {"constant_score": {"filter": term(name, value), "boost": boost}}

    def multipliers(self) -> Iterator[tuple[str, Json]]:
        weights, wanted = self.weights, list(sought(self.query))
        if weights.pagerank:
            # (1 + weight * authority) / (1 + weight / 3): 1 for the average page, and for one not yet ranked.
            ranked = {"exists": {"field": "authority"}}
            average = 1 + weights.pagerank * authority(1)
            yield "pagerank", _rising("authority", 1, 1, weights.pagerank, ranked, average)
        if weights.freshness:
            since = (self.today - timedelta(FRESH_DAYS)).isoformat()
            recent = {"range": {"published": {"gte": since, "format": "date_optional_time"}}}
            origin = str((self.today - date(1970, 1, 1)).days * 86400)
            yield "freshness", _rising("published", origin, f"{FRESH_DAYS}d", weights.freshness, recent)
        yield from (("meaning", function) for function in self._closeness())
        for url, strength in self.click_shares.items():
            yield "clicks", {"filter": term("url", url), "weight": 1 + weights.clicks * strength}
        typed = " ".join(node.text for node in wanted)
        if marks := symbols(typed):
            yield (
                "symbols",
                {"filter": all_of(*(term("symbols", m) for m in marks)), "weight": 1 + weights.symbols},
            )
        name = name_key(typed)
        yield (
            "home",
            {"filter": all_of(term("home_keys", name), term("demoted", False)), "weight": 1 + weights.home},
        )
        yield "spam", {"filter": term("demoted", True), "weight": 1 / (1 + weights.spam)}
        if pasted := [url for node in wanted for url in addresses(node.text)]:
            yield "pasted", {"filter": terms("url", pasted), "weight": PASTED_URL}

    def _for_meaning(self) -> _MeaningWeights:
        return _MEANING[min(len(content_words(self.query)), len(_MEANING)) - 1]

    def _closeness(self) -> Iterator[Json]:
        """In steps, since each function costs the engine a query."""
        steps: dict[int, list[str]] = defaultdict(list)
        for version, near in self.nearness.pages.items():
            steps[round((near.closeness - self.nearness.floor) / CLOSENESS_STEP)].append(version)
        steepness = self.weights.meaning * self._for_meaning().steepness
        for step, versions in steps.items():
            if step:
                yield {"filter": terms("version", versions), "weight": math.exp(steepness * step * CLOSENESS_STEP)}


def _partial(words: list[str]) -> float:
    """Sharing some of a query's words with a heading or a link says less, the more words the query has."""
    return min(1.0, 2 / len(words))


def _rising(name: str, peak: object, reach: object, weight: float, where: Json, divisor: float = 1) -> Json:
    """A straight line from 1, at `reach` from the peak, up to 1 + weight at the peak."""
    line = {"origin": peak, "scale": reach, "decay": 1 / (1 + weight)}
    return {"filter": where, "linear": {name: line}, "weight": (1 + weight) / divisor}
