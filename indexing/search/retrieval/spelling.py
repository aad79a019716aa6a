"""Spelling correction from the index's own words. A word that any page has, or that is spelt right, is left alone."""

import math
import re

from rapidfuzz.distance import OSA

from indexing.search.query.parser import AllOf, AnyOf, Node, Word, clean
from indexing.search.query.vocabulary import is_common, may_be_slip
from indexing.search.retrieval.fields import match
from indexing.search.retrieval.matching import NOTHING, Matcher, addresses
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import all_of
from indexing.words import STOP_WORDS, WORD, fold, has_cjk

MIN_LENGTH = 4
TWO_SLIPS_FROM = 8
MAX_MISSPELT = 3
_CANDIDATES = 5


def corrected(visible: VisiblePages, matcher: Matcher, text: str, query: AllOf) -> str | None:
    """The query's text with each word that no page has replaced by its likeliest neighbour."""
    words = [word for word in _free_words(query) if not addresses(word.text) and not word.synonyms]
    tokens = list(dict.fromkeys(token for word in words for token in WORD.findall(word.text)))
    # A number is no slip away from another: error 1044 is not error 1045.
    doubtful = [t for t in tokens if len(t) >= MIN_LENGTH and not re.search(r"\d", t) and not has_cjk(t)]
    doubtful = [token for token in doubtful if not is_common(token, visible.snapshot.languages)][:12]
    known = visible.counts({token: matcher.clause(Word(token)) for token in doubtful})
    unknown = [token for token in doubtful if not known[token]][:MAX_MISSPELT]
    candidates = [
        (t, word) for t, word in _neighbours(visible, unknown) if may_be_slip(t, word, OSA.distance(fold(t), word))
    ]
    if not candidates:
        return None
    # The engine's suggestions come from every page, so each must be seen in one that this visitor may see.
    settled = [w for w in words if not set(WORD.findall(w.text)) & {*unknown} and w.text.lower() not in STOP_WORDS]
    context = [matcher.clause(word) for word in settled[:3]]
    probes = {}
    for number, (token, candidate) in enumerate(candidates):
        whole = next(word.text for word in words if token in WORD.findall(word.text))
        probes[f"alone {number}"] = match(candidate, ["exact.body", "exact.title"])
        probes[f"together {number}"] = all_of(matcher.clause(Word(_swap(whole, token, candidate))), *context)
    counts = visible.counts(probes)
    best: dict[str, tuple[float, str]] = {}
    for number, (token, candidate) in enumerate(candidates):
        if alone := counts[f"alone {number}"]:
            together = min(counts[f"together {number}"], alone)
            score = 3 * bool(together) + math.log1p(alone * (together + 1)) / 4 - 3 * _slips(token, candidate)
            best[token] = max(best.get(token, (-math.inf, "")), (score, candidate))
    fixed = clean(text)
    for token, (_, candidate) in best.items():
        fixed = _swap(fixed, token, candidate)
    return fixed if best else None


def _free_words(node: Node) -> list[Word]:
    if isinstance(node, AllOf | AnyOf):
        return [word for child in node.nodes for word in _free_words(child)]
    return [node] if isinstance(node, Word) else []


def _neighbours(visible: VisiblePages, tokens: list[str]) -> list[tuple[str, str]]:
    if not tokens:
        return []
    options = {
        "suggest_mode": "always",
        "size": 12,
        "prefix_length": 0,
        "min_word_length": 3,
        "max_term_freq": 1e6,
    }
    requests = {
        f"{number} {part}": {
            "text": token,
            "term": {"field": f"exact.{part}", "max_edits": 1 + (len(token) >= TWO_SLIPS_FROM), **options},
        }
        for number, token in enumerate(tokens)
        for part in ("body", "title")
    }
    found: dict[str, dict[str, float]] = {token: {} for token in tokens}
    for name, entries in visible.search(NOTHING, size=0, suggest=requests)["suggest"].items():
        token = tokens[int(name.split()[0])]
        for option in (option for entry in entries for option in entry["options"]):
            found[token][option["text"]] = _slips(token, option["text"]) - math.log(option["freq"]) / 10
    return [(t, word) for t, words in found.items() for word in sorted(words, key=words.__getitem__)[:_CANDIDATES]]


def _slips(typed: str, meant: str) -> float:
    """Dropping, doubling and swapping letters are commoner than striking a wrong one, above all the first."""
    typed = fold(typed)
    slips = OSA.distance(typed, meant)
    swapped = sorted(typed) == sorted(meant)
    doubled = re.sub(r"(.)\1", r"\1", typed) == re.sub(r"(.)\1", r"\1", meant)
    common = swapped or doubled or len(meant) - len(typed) == slips
    return slips + 0.3 * (not common) + 0.3 * (typed[0] != meant[0])


def _swap(text: str, token: str, replacement: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(token)}(?!\w)", lambda _: replacement, text)
