"""The top results grouped on the fly, under phrases that several of them share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from indexing.search.query.parser import sought
from indexing.search.query.request import SearchRequest
from indexing.search.results.answer import Result
from indexing.search.results.presenting import present
from indexing.search.retrieval.retriever import Retriever
from indexing.search.visibility.pages import VisiblePages
from indexing.words import STOP_WORDS, WORD, stem

RESULTS_READ = 80
MAX_TOPICS = 10
_CLAUSE = re.compile(r"[^\w\s'’-]+(?:\s|$)|[()\[\]\"“”…=<>{}]|\s[^\w\s]+")
_VAGUE = STOP_WORDS | frozenset(
    "about after all also any available been before being both but cannot could each either else description example "  # noqa: SIM905
    "following given had has have here however if instead into its like may more most must need new no not "
    "note now once one only other our out over return returns same section see shall should since so some "
    "such than their them then there these they those two under unless until up us use used uses using via "
    "we were whether while will within without would you your".split()
)
Key = tuple[str, ...]


@dataclass(frozen=True)
class Topic:
    label: str
    urls: tuple[str, ...]


def topics(visible: VisiblePages, request: SearchRequest) -> list[Topic]:
    broad = request.but(page=1, size=RESULTS_READ, topic="", per_site=0, sort="relevance")
    found = Retriever(visible).retrieve(broad)
    asked = {stem(word, "en") for node in sought(found.plan.query) for word in WORD.findall(node.text)}
    return group(present(visible, found, broad), asked)


def group(results: list[Result], asked: set[str]) -> list[Topic]:
    members: dict[Key, dict[str, None]] = defaultdict(dict)
    spellings: dict[Key, Counter[str]] = defaultdict(Counter)
    titled: Counter[Key] = Counter()
    for result in results:
        passage = result.snippet.text if result.snippet_is_main else ""
        headings = (section.heading for section in result.sections)
        for is_title, text in ((1, result.page.title), *((1, h) for h in headings), (0, passage)):
            for key, phrase in _phrases(text):
                members[key][result.page.url] = None
                spellings[key][phrase] += 1
                titled[key] += is_title
    most = max(2, len(results) * 0.8)
    candidates = [key for key, urls in members.items() if 2 <= len(urls) <= most and not asked.issuperset(key)]

    # One word from running text is seldom what a page is about.
    candidates = [key for key in candidates if len(key) > 1 or titled[key] > 1]

    def worth(key: Key) -> float:
        """A phrase that qualifies the query, as "advisory lock" does "lock", tells its senses apart best."""
        qualifies = len(key) > 1 and not asked.isdisjoint(key)
        return (1, 3, 3.2)[len(key) - 1] * (1.6 if qualifies else 1) * (1 + min(titled[key] / len(members[key]), 1))

    chosen: list[Topic] = []
    covered, said = set[str](), set(asked)
    while candidates and len(chosen) < MAX_TOPICS:
        key = max(candidates, key=lambda key: (len(members[key].keys() - covered) - 1) ** 0.7 * worth(key))
        label = max(spellings[key], key=lambda phrase: (spellings[key][phrase], phrase.islower()))
        chosen.append(Topic(label[0].upper() + label[1:] if label.islower() else label, tuple(members[key])))
        covered |= members[key].keys()
        said |= set(key)
        candidates = [k for k in candidates if len(members[k].keys() - covered) >= 2 and not said.issuperset(k)]
    return sorted(chosen, key=lambda topic: -len(topic.urls))


def _phrases(text: str) -> Iterator[tuple[Key, str]]:
    for clause in _CLAUSE.split(text):
        words = clause.split()
        usable = [len(w) > 2 and w[0].isalpha() and w.lower() not in _VAGUE and len(w) < 30 for w in words]
        for start in (start for start, is_usable in enumerate(usable) if is_usable):
            for end in range(start + 1, min(start + 3, len(words)) + 1):
                if usable[end - 1]:
                    yield tuple(stem(word, "en") for word in words[start:end]), " ".join(words[start:end])
                elif words[end - 1] != "of":
                    break
