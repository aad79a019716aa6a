"""PageRank over the links between pages."""

from collections.abc import Collection, Iterable
from statistics import fmean

import networkx

DAMPING = 0.85
TEMPLATE_VOTE = 0.1  # a link in a menu, against one that an author put in the text
_CONTENT, _TEMPLATE = {"weight": 1.0}, {"weight": TEMPLATE_VOTE}

Votes = tuple[int, Iterable[int], Iterable[int]]  # a page, and its targets in the content and in the template


def pagerank(count: int, votes: Iterable[Votes], trusted: Collection[int]) -> list[float]:
    """Scores with a mean of 1 among linked pages. The random jump lands only on trusted ones: a farm earns no rank."""
    if count == 0:
        return []
    graph: networkx.DiGraph[int] = networkx.DiGraph()
    graph.add_nodes_from(range(count))
    # `add_edge` makes a dictionary for each edge, and a second entry that PageRank never reads.
    successors = graph._succ  # type: ignore[attr-defined]
    for source, content, template in votes:
        successors[source].update(dict.fromkeys(template, _TEMPLATE) | dict.fromkeys(content, _CONTENT))
        successors[source].pop(source, None)
    jump = dict.fromkeys(trusted, 1.0) or None
    # networkx multiplies the tolerance by the number of pages.
    scores = networkx.pagerank(graph, DAMPING, personalization=jump, tol=1e-6 / count, max_iter=500)
    # Imported rows have no links. Counted in the mean, they would raise, and so rewrite, every other page.
    linked = {page for source, targets in successors.items() if targets for page in (source, *targets)}
    counted = range(count) if linked.isdisjoint(trusted) else linked
    mean = fmean(scores[page] for page in counted)
    return [scores[page] / mean for page in range(count)]
