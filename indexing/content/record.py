"""The records of a page, put together from its metadata and its blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import orjson
import xxhash

from indexing.content import fingerprints
from indexing.content.copies import unpack
from indexing.content.formats.document import MAX_TEXT_CHARACTERS
from indexing.content.html.blocks import Block, Zone, tidy
from indexing.content.html.directives import read_directives
from indexing.content.html.error_pages import says_not_found
from indexing.content.html.links import link_actions, read_links
from indexing.content.html.main_content import Split
from indexing.content.html.metadata import Metadata, canonical_in_header
from indexing.content.html.template import without_site_name
from indexing.content.language import languages
from indexing.content.spam import demotion
from indexing.content.symbols import symbols
from indexing.content.unquotable import unquotable_spans
from indexing.records.page import Copy, Links, Page, Section
from indexing.records.recipe import Recipe
from indexing.urls import digest, file_name, folder_of, path_of

MAX_TITLE = 300
MAX_DESCRIPTION = 1000
MAX_SECTIONS = 10_000
MAX_ANCHOR = 500
MAX_TERMS = 20_000
_SHELL_CHARACTERS = 80
_INDEX_FILE = re.compile(r"(?:(?:index|default)\.\w+)?")


@dataclass(frozen=True, slots=True)
class Extraction:
    page: Page
    links: Links
    follow: tuple[str, ...] = ()
    actions: dict[str, str] = field(default_factory=dict)  # those of `follow` that act -> the sign of it
    feeds: tuple[str, ...] = ()
    canonical: str | None = None
    canonical_is_home: bool = False
    refresh: str | None = None
    noindex: bool = False
    says_not_found: bool = False
    is_shell: bool = False  # no text until its scripts run
    likeness: str = ""
    gist: frozenset[int] = frozenset()


def record(
    copy: Copy, recipe: Recipe, kind: str, metadata: Metadata, blocks: list[Block], split: Split, note: str
) -> Extraction:
    url = copy.url
    directives = read_directives(f"{metadata.robots}\n{copy.robots_header}")
    visible = _joined(blocks)
    body, rest, watched = _joined(split.main), _joined(split.rest), _joined(split.watched)
    if max(len(body), len(rest)) > MAX_TEXT_CHARACTERS:
        body, rest = body[:MAX_TEXT_CHARACTERS], rest[:MAX_TEXT_CHARACTERS]
        note = f"Only the first {MAX_TEXT_CHARACTERS:,} characters were read."
    sections = tuple(islice(_sections(split.main), MAX_SECTIONS + 1))
    if len(sections) > MAX_SECTIONS:
        sections = (*sections[:-1], Section(sections[-1].start, "", ""))  # so that the last one ends
        note = f"{note} Headings after the first {MAX_SECTIONS:,} count as plain text.".strip()
    is_home = _is_home(url, recipe.home)
    title = _title(metadata, split, recipe, is_home)[:MAX_TITLE] or file_name(url)
    if title != metadata.title:
        rest = f"{rest}\n{metadata.title[:MAX_TITLE]}".strip()
    language, stemmer = languages(metadata.language, watched)
    demoted = demotion(title, split.main, split.rest)
    follow, links = read_links(url, copy.site, metadata.base, blocks, split.own)
    if "nofollow" in directives.flags or demoted:
        follow, links = () if "nofollow" in directives.flags else follow, Links(url, copy.site, {})
    canonical = metadata.canonical or canonical_in_header(copy.link_header, url)
    published = metadata.published.timestamp() if metadata.published else None
    page = Page(
        url=url,
        site=copy.site,
        title=title,
        body=body,
        rest=rest,
        description=metadata.description[:MAX_DESCRIPTION],
        sections=sections,
        terms=_terms(split.main),
        symbols=symbols(f"{metadata.title}\n{visible}"),
        file_type=kind,
        language=language,
        stemmer=stemmer,
        published=published if published is not None and published < copy.fetched_at + 86400 else None,
        is_home=is_home,
        noarchive=bool(directives.flags & {"noarchive", "nocache", "nosnippet"}),
        nosnippet="nosnippet" in directives.flags,
        unquotable=unquotable_spans(split.main, body, split.rest, rest),
        expires=directives.expires,
        note=note,
        demotion=demoted,
        content_hash=digest(metadata.title, visible) if visible else xxhash.xxh3_128_hexdigest(unpack(copy)),
        text_hash=digest(title, watched),
        minhash=fingerprints.minhash(body, stemmer),
        recipe=recipe.id,
    )
    return Extraction(
        page=replace(page, version=xxhash.xxh3_128_hexdigest(orjson.dumps((page, links), default=tuple))),
        links=links,
        follow=follow,
        actions=link_actions(metadata.base, blocks, follow) if recipe.signs_in else {},
        feeds=metadata.feeds,
        canonical=canonical,
        canonical_is_home=canonical is not None and _is_home(canonical, recipe.home),
        refresh=metadata.refresh,
        noindex="noindex" in directives.flags,
        says_not_found=kind == "html" and says_not_found(metadata.title, watched),
        is_shell=metadata.has_scripts and not follow and _own_length(blocks) < _SHELL_CHARACTERS,
        likeness=fingerprints.likeness(url, f"{metadata.title}\n{visible}") if visible else "",
        gist=fingerprints.gist(url, f"{title}\n{watched}"),
    )


def _joined(blocks: list[Block]) -> str:
    return "\n".join([block.text for block in blocks if block.text])


def _own_length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks if block.zone not in (Zone.FURNITURE, Zone.IGNORED))


def _is_home(url: str, home: str) -> bool:
    name = url.removeprefix(folder_of(url))
    return path_of(folder_of(url)) == home and _INDEX_FILE.fullmatch(name) is not None


def _title(metadata: Metadata, split: Split, recipe: Recipe, is_home: bool) -> str:
    if is_home and metadata.title:  # the one page that the site's name is about
        return metadata.title
    affixes = recipe.template.title_affixes if recipe.template else ()
    title = without_site_name(metadata.title, affixes, metadata.site_name)
    is_site_name = recipe.template is not None and f"={metadata.title}" in recipe.template.blocks
    headings = (block for block in split.main if block.is_heading and block.text and not block.unquotable)
    heading = next((block.text for block in headings), "")
    return (heading or title) if is_site_name else (title or heading)


def _sections(main: list[Block]) -> Iterator[Section]:
    offset, fragment = 0, ""
    for block in main:
        if offset >= MAX_TEXT_CHARACTERS:
            return
        if not block.text:
            continue
        if block.is_heading or (block.fragment and block.fragment != fragment):
            fragment = block.fragment
            anchor = fragment if len(fragment) <= MAX_ANCHOR else ""
            yield Section(offset, anchor, block.text[:MAX_TITLE] if block.is_heading else "")
        offset += len(block.text) + 1


def _terms(main: list[Block]) -> str:
    terms = dict.fromkeys(tidy(term) for block in main if not block.is_code for term in block.terms)
    return "\n".join(islice(terms, MAX_TERMS))
