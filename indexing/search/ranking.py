"""How matches are ordered: one `function_score` query, a sum of text scores times bounded multipliers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from config.ranking import Weights
from indexing.content.symbols import symbols
from indexing.search.fields import Fields
from indexing.search.matching import addresses, prefix_in
from indexing.search.query import AllOf, Prefix, Word, sought
from indexing.search.words import WORD
from indexing.store.index import Json, all_of, term, terms
from indexing.store.pages import name_key

PROXIMITY_SLOP = 8
FRESHNESS_HALF_LIFE = "365d"
PAGERANK_MIDPOINT = 3.0  # times the average page's rank; a page that has it gets half of the weight
PASTED_URL = 1000.0
_PARTS = ("title", "headings", "terms", "body", "anchors", "rest")
_PHRASE_PARTS = ("title", "headings", "body", "anchors")


@dataclass(frozen=True)
class Ranking:
    """Each signal apart and by name, so that it can be explained, or turned off, by itself."""

    query: AllOf
    fields: Fields
    weights: Weights
    today: str
    trails: Mapping[str, float] = field(default_factory=dict)

    def function_score(self, matches: Json) -> Json:
        # The floor orders pages by their multipliers where there is no text to score, as for `site:` alone.
        scored = {
            "bool": {"filter": matches, "should": [*self.text().values(), {"match_all": {"boost": 0.001}}]}
        }
        functions = [function for group in self.multipliers().values() for function in group]
        return {"function_score": {"query": scored, "functions": functions, "score_mode": "multiply"}}

    def text(self) -> dict[str, Json]:
        signals: dict[str, list[Json]] = {}
        for name, clause in self._text_clauses():
            if getattr(self.weights, name):
                signals.setdefault(name, []).append(clause)
        return {
            name: {"bool": {"should": clauses, "boost": getattr(self.weights, name)}}
            for name, clauses in signals.items()
        }

    def _text_clauses(self) -> Iterator[tuple[str, Json]]:
        wanted = list(sought(self.query))
        typed = " ".join(node.text for node in wanted)
        synonyms = dict.fromkeys(name for node in wanted if isinstance(node, Word) for name in node.synonyms)
        words = " ".join((typed, *synonyms))
        for part in _PARTS:
            yield part, self._in(part, words)
        yield "url", {"match": {"path": words}}
        if len(WORD.findall(typed)) > 1:
            for part in _PHRASE_PARTS:
                yield "phrase", self._in(part, typed, type="phrase", boost=getattr(self.weights, part))
            yield "proximity", self._in("body", typed, type="phrase", slop=PROXIMITY_SLOP)
        for symbol in symbols(typed):
            yield "symbols", term("symbols", symbol)
        for node in wanted:
            if isinstance(node, Prefix):
                yield from ((part, prefix_in(part, node.text)) for part in ("title", "headings", "body"))

    def _in(self, part: str, text: str, **options: object) -> Json:
        clause = {
            "multi_match": {"query": text, "fields": self.fields.both(part), "tie_breaker": 0.3, **options}
        }
        return self.fields.unless_hidden(clause) if part == "anchors" else clause

    def multipliers(self) -> dict[str, list[Json]]:
        return {
            "pagerank": [
                {"field_value_factor": {"field": "pagerank", "modifier": "log2p", "factor": 1, "missing": 1}}
            ]
        }
