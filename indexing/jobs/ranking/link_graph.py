"""Links as votes and as words about their targets, credited through redirects, canonicals and duplicates."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from indexing.jobs.ranking.pagerank import Votes
from indexing.records.page import Links
from indexing.store.url_states import MAX_ALIAS_HOPS
from indexing.urls import host_of

VOTES_PER_HOST = 3  # for one page on another host
REPEATS_PER_TEXT = 8
TEXTS_PER_PAGE = 300


class LinkGraph:
    def __init__(
        self, urls: Sequence[str], sites: Sequence[str], aliases: Mapping[str, str], trusted_sites: frozenset[str]
    ) -> None:
        self._number = {url: number for number, url in enumerate(urls)}
        self._hosts = [sys.intern(host_of(url)) for url in urls]
        self._own_sites = sites
        self._trusted_sites = trusted_sites
        self._texts: dict[int, Counter[str]] = defaultdict(Counter)
        self._sites: dict[int, set[str]] = defaultdict(set)
        self._foreign_votes: Counter[tuple[str, int]] = Counter()
        ends = {url: _end(url, aliases) for url in aliases}
        self._aliased = {url: self._number[end] for url, end in ends.items() if end in self._number}

    def read(self, pages: Iterable[Links]) -> Iterator[Votes]:
        for links in pages:
            if (source := self._number.get(links.url)) is None:
                continue
            content = self._counted(source, links.content)
            for url, target in content.items():
                # What a discovered site says of its own pages is no recommendation.
                if links.site in self._trusted_sites or self._hosts[target] != self._hosts[source]:
                    self._texts[target].update(map(sys.intern, links.content[url]))
                    if links.site != self._own_sites[target]:
                        self._sites[target].add(links.site)
            yield source, content.values(), self._counted(source, links.template).values()

    def anchors(self, page: int) -> tuple[str, ...]:
        counts = sorted(self._texts.get(page, {}).items(), key=lambda entry: (-entry[1], entry[0]))
        # A text counts once more each time its uses double, so one more link seldom rewrites the page.
        repeats = ((text, min(count.bit_length(), REPEATS_PER_TEXT)) for text, count in counts[:TEXTS_PER_PAGE])
        return tuple(text for text, times in sorted(repeats) for _ in range(times))

    def anchor_sites(self, page: int) -> tuple[str, ...]:
        """The other sites that its link text came from."""
        return tuple(sorted(self._sites.get(page, ())))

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
