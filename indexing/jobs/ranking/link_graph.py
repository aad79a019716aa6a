"""Links as votes and as words about their targets, credited through redirects, canonicals and duplicates."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from indexing.jobs.ranking.pagerank import Votes
from indexing.records.access import INHERITED, Access
from indexing.records.page import Links
from indexing.store.url_states import MAX_ALIAS_HOPS
from indexing.urls import host_of

VOTES_PER_HOST = 3  # for one page on another host
REPEATS_PER_TEXT = 8
TEXTS_PER_PAGE = 300


class Node(NamedTuple):
    url: str
    access: Access = INHERITED  # its own, if it is an imported row
    token: str = ""  # of the access rule that decides it


class LinkGraph:
    def __init__(self, nodes: Sequence[Node], aliases: Mapping[str, str], trusted_sites: frozenset[str]) -> None:
        self._nodes = nodes
        self._number = {node.url: number for number, node in enumerate(nodes)}
        self._hosts = [sys.intern(host_of(node.url)) for node in nodes]
        self._trusted_sites = trusted_sites
        self._texts: dict[int, Counter[str]] = defaultdict(Counter)
        self._tokens: dict[int, set[str]] = defaultdict(set)
        self._foreign_votes: Counter[tuple[str, int]] = Counter()
        ends = {url: _end(url, aliases) for url in aliases}
        self._aliased = {url: self._number[end] for url, end in ends.items() if end in self._number}

    def read(self, pages: Iterable[Links]) -> Iterator[Votes]:
        for links in pages:
            if (source := self._number.get(links.url)) is None:
                continue
            content = self._counted(source, links.content)
            node = self._nodes[source]
            for url, target in content.items():
                if links.content[url] and self._lends_text(links.site, source, target):
                    self._texts[target].update(map(sys.intern, links.content[url]))
                    if node.token:
                        self._tokens[target].add(node.token)
            yield source, content.values(), self._counted(source, links.template).values()

    def anchors(self, page: int) -> tuple[str, ...]:
        counts = sorted(self._texts.get(page, {}).items(), key=lambda entry: (-entry[1], entry[0]))
        # A text counts once more each time its uses double, so one more link seldom rewrites the page.
        repeats = ((text, min(count.bit_length(), REPEATS_PER_TEXT)) for text, count in counts[:TEXTS_PER_PAGE])
        return tuple(text for text, times in sorted(repeats) for _ in range(times))

    def anchor_rules(self, page: int) -> tuple[str, ...]:
        """The tokens of the rules that its link text came from, by which a query tells who may match it."""
        return tuple(sorted(self._tokens.get(page, ())))

    def _lends_text(self, site: str, source: int, target: int) -> bool:
        own = self._nodes[source].access
        if own.is_private and own != self._nodes[target].access:  # no rule stands for a row's own readers
            return False
        # What a discovered site says of its own pages is no recommendation.
        return site in self._trusted_sites or self._hosts[target] != self._hosts[source]

    def _counted(self, source: int, urls: Iterable[str]) -> dict[str, int]:
        host, counted = self._hosts[source], {}
        for url in urls:
            target = self._aliased.get(url, self._number.get(url))
            if target is None or target == source:
                continue
            if self._hosts[target] != host:
                self._foreign_votes[host, target] += 1
                if self._foreign_votes[host, target] > VOTES_PER_HOST:
                    continue
            counted[url] = target
        return counted


def _end(url: str, aliases: Mapping[str, str]) -> str:
    for _ in range(MAX_ALIAS_HOPS):
        url = aliases.get(url, url)
    return url
