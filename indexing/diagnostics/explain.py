"""A page's rank for a query, and each signal's part in its score, in plain words."""

from dataclasses import asdict, dataclass, field

from indexing.search.query.parser import AllOf, AnyOf, Excluded, Node, Phrase, Prefix, Required, Restriction
from indexing.search.query.request import parse_request
from indexing.search.retrieval.retriever import Plan, Retriever
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import Json, all_of, term

RANKS_READ = 1000
MEANINGS = {
    "body": "the words in its main text",
    "title": "the words in its title",
    "headings": "the words in its headings",
    "terms": "the words set as code, bold or italics",
    "anchors": "the words in the text of links to it",
    "url": "the words in its URL",
    "fragments": "the words in the ids of its headings",
    "rest": "the words in its menus and margins",
    "phrase": "the words in a row, as typed",
    "proximity": "the words close together",
    "name": "the query being its whole title, or a whole heading",
    "mention": "the query holding its short name",
    "meaning": "how close its passages are to the query in meaning",
    "symbols": "a name such as C++ or --force, exactly",
    "pagerank": "its PageRank, against the average page's",
    "freshness": "its date",
    "clicks": "visitors' clicks on it for this query",
    "home": "being the home page of the site that the query names",
    "spam": "its demotion as spam",
    "pasted": "being the URL in the query",
}
ADDED = {"meaning": "being among the pages that are closest in meaning"}  # a signal that both adds and multiplies


@dataclass(frozen=True)
class Part:
    signal: str
    meaning: str
    value: float
    multiplies: bool

    @property
    def amount(self) -> str:
        return f"{'x' if self.multiplies else '+'} {self.value:.2f}"


@dataclass(frozen=True)
class Explanation:
    query: str
    verdict: str
    matches: bool = False
    rank: int | None = None
    score: float | None = None
    parts: list[Part] = field(default_factory=list)

    def json(self) -> Json:
        return asdict(self)


def explain(visible: VisiblePages, url: str, query: str) -> Explanation:
    only = term("url", url)
    stored, _ = visible.hits(only, size=1)
    if not stored:
        return Explanation(query, "It cannot match any query, since it is not in the index.")
    found = Retriever(visible).retrieve(parse_request(q=query).but(size=RANKS_READ))
    plan = found.plan
    reading = f"“{plan.text}”" + (f" (corrected from “{query}”)" if plan.text != query else "")
    scored, _ = visible.hits(plan.ranking.function_score(all_of(plan.matches, only)), size=1)
    if not scored:
        far = ", and it has no vectors that are close enough in meaning" if plan.is_fused else ""
        return Explanation(query, f"It does not match {reading}: {_failings(visible, plan, only)}{far}.")
    place = next(((rank, hit) for rank, hit in enumerate(found.hits, 1) if hit.cluster == stored[0].cluster), None)
    standing = f"is number {place[0]} of {found.total:,}" if place else f"is not in the first {RANKS_READ:,}"
    if place and place[1].url != url:
        standing = f"is folded under its near-duplicate {place[1].url}, which {standing}"
    verdict = f"For {reading} it {standing}, with a score of {scored[0].score:.2f}:"
    return Explanation(query, verdict, True, place and place[0], scored[0].score, _parts(visible, plan, only))


def _parts(visible: VisiblePages, plan: Plan, only: Json) -> list[Part]:
    def score(query: Json) -> float:
        return visible.hits(query, size=1)[0][0].score

    clauses: dict[str, list[Json]] = {}
    functions: dict[str, list[Json]] = {}
    for signal, clause in plan.ranking.text():
        clauses.setdefault(signal, []).append(clause)
    for signal, function in plan.ranking.multipliers():
        functions.setdefault(signal, []).append(function)
    sums = {signal: score({"bool": {"filter": only, "should": group}}) for signal, group in clauses.items()}
    neutral = {"constant_score": {"filter": only}}
    factors = {s: score({"function_score": {"query": neutral, "functions": group}}) for s, group in functions.items()}
    return [
        *(Part(s, ADDED.get(s, MEANINGS[s]), sums[s], False) for s in sorted(sums, key=lambda s: -sums[s]) if sums[s]),
        *(Part(s, MEANINGS[s], value, True) for s, value in factors.items() if value != 1 or s == "pagerank"),
    ]


def _failings(visible: VisiblePages, plan: Plan, only: Json) -> str:
    nodes = plan.query.nodes
    met = visible.counts({f"n{n}": all_of(only, plan.matcher.clause(node)) for n, node in enumerate(nodes)})
    failed = [node for number, node in enumerate(nodes) if not met[f"n{number}"]]
    return "; ".join(map(_failing, failed)) or "the query has no words to look for"


def _failing(node: Node) -> str:
    if isinstance(node, Excluded):
        return f"the query excludes {_written(node.node)}"
    return f"it does not meet {_written(node)}" if isinstance(node, Restriction) else f"it lacks {_written(node)}"


def _written(node: Node) -> str:
    if isinstance(node, AllOf | AnyOf):
        return f"({(' ' if isinstance(node, AllOf) else ' OR ').join(map(_written, node.nodes))})"
    if isinstance(node, Required | Excluded):
        return ("" if isinstance(node, Required) else "-") + _written(node.node)
    if isinstance(node, Restriction):
        return f"{node.operator}:{node.value}"
    if isinstance(node, Phrase):
        return f"the phrase “{node.text}”"
    return f"“{node.text}*”" if isinstance(node, Prefix) else f"“{node.text}”"
