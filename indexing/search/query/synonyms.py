"""The operator's synonyms, added to the query so that a change needs no reindexing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from indexing.search.query.parser import AllOf, AnyOf, Node, Required, Word, clean

MAX_PER_WORD = 6


class Synonyms:
    def __init__(self, groups: Iterable[Sequence[str]]) -> None:
        self._others: dict[tuple[str, ...], list[str]] = {}
        for group in groups:
            for name in group:
                self._others.setdefault(_key(name.split()), []).extend(other for other in group if other != name)
        self._longest = max(map(len, self._others), default=0)

    def expand(self, query: AllOf) -> AllOf:
        """Each word of "virtual private network" can then be met by "vpn" instead."""
        nodes = [self._within(node) for node in query.nodes]
        for start in range(len(nodes)):
            for end in range(min(len(nodes), start + self._longest), start, -1):
                words = [node for node in nodes[start:end] if isinstance(node, Word) and not node.synonyms]
                others = self._others.get(_key(word.text for word in words))
                if others and len(words) == end - start:
                    nodes[start:end] = [replace(word, synonyms=tuple(others[:MAX_PER_WORD])) for word in words]
                    break
        return AllOf(tuple(nodes))

    def _within(self, node: Node) -> Node:
        if isinstance(node, AnyOf):
            return AnyOf(tuple(self._alone(child) for child in node.nodes))
        if isinstance(node, Required):
            return Required(self._alone(node.node))
        return self.expand(node) if isinstance(node, AllOf) else node

    def _alone(self, node: Node) -> Node:
        return self.expand(AllOf((node,))).nodes[0]


def _key(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(clean(word).casefold().strip(".,;:!?") for word in words)
