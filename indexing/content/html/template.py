"""Learning what repeats across a site's pages."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from indexing.content.html.blocks import Block
from indexing.records.recipe import Template

SAMPLE_PAGES = 32
MIN_SAMPLE_PAGES = 3
MAX_TEMPLATE_BLOCKS = 3000
_SEPARATOR = re.compile(r" (?:[-|–—·•»/]|::) |: |(?= \()")
_CLOCK = re.compile(r"\d:\d\d")


@dataclass(frozen=True, slots=True)
class Sample:
    title: str
    keys: frozenset[str]


def block_key(block: Block) -> str:
    """The menu's "Install" is not the heading "Install", and a footer is the same whatever time it shows."""
    text = block.text[:200]
    if ":" in text and _CLOCK.search(text):
        text = re.sub(r"\d+", "0", text)
    return ("#" if block.is_heading else ">" if block.links else " ") + text


def learn_template(samples: Iterable[Sample]) -> Template:
    pages: list[Sample] = []
    for sample in samples:
        if not any(_is_copy(sample, page) for page in pages):
            pages.append(sample)
    needed = max(MIN_SAMPLE_PAGES, len(pages) * 0.6)
    blocks = Counter(key for page in pages for key in page.keys).most_common(MAX_TEMPLATE_BLOCKS)
    affixes = Counter(affix for page in pages for affix in _affixes(page.title))
    return Template(
        blocks=frozenset(key for key, count in blocks if count >= needed),
        title_affixes=tuple(sorted((a for a in affixes if affixes[a] >= needed), key=lambda a: (-len(a), a))),
        sampled=len(pages),
    )


def _is_copy(one: Sample, other: Sample) -> bool:
    """Print views and old versions repeat a page's content, which is no template."""
    mine, theirs = ({key for key in page.keys if key[0] == "#"} for page in (one, other))
    shared = sum(map(len, one.keys & other.keys))
    return mine == theirs and bool(mine) and shared > 0.9 * min(sum(map(len, p.keys)) for p in (one, other))


def _affixes(title: str) -> set[str]:
    cuts = list(_SEPARATOR.finditer(title))
    return {title[cut.start() :] for cut in cuts} | {title[: cut.end()] for cut in cuts if cut[0]}


def without_site_name(title: str, affixes: Iterable[str], site_name: str) -> str:
    named = (affix for affix in _affixes(title) if _SEPARATOR.sub("", affix) == site_name)
    for affix in (*affixes, *named):
        shorter = title.removesuffix(affix) if affix[0] in " :" else title.removeprefix(affix)
        title = shorter or title
    return title
