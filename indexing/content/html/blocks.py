"""An HTML tree as a flat list of text blocks, each with its place on the page.

Walking the tree from Python costs several times as much as parsing it. So the few elements that matter
get markers, the parser joins all the text in one call, and the markers cut it up again. A marker starts
with NUL, which HTML parsing never lets into text.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from indexing.content.html.hidden import hidden_elements

_BLOCKS = (
    *("p", "div", "li", "td", "th", "dd", "br", "hr", "ul", "ol", "dl", "table", "caption", "section"),
    *("article", "blockquote", "figcaption", "address", "center", "summary", "details", "form", "fieldset"),
    *("legend", "label", "option", "textarea", "text", "main", "header", "footer", "nav", "aside"),
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
_FURNITURE = ("nav", "select", "button", "noscript", "dialog")
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "search")
_MARGINS = ("header", "footer", "aside")  # furniture, unless the content holds them
_LINKS = ":is(a[href],area[href],frame[src],iframe[src])"
# A name inside a link to elsewhere describes that page, not this one.
_TERMS = ':is(dfn,em,strong,b,code,kbd,var,abbr,acronym,tt,th,caption):not(a[href]:not([href^="#"]) *)'
_NOT_TEXT = ":is(script,style,template,rp,rt,noembed)"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_UNENDORSED = re.compile("nofollow|ugc|sponsored", re.IGNORECASE)
MAX_TERM_LENGTH = 60
_MAX_ICON_MARKUP = 300

Span = tuple[int, int]


class Zone(Enum):
    PLAIN = "P"
    CONTENT = "C"
    FURNITURE = "F"
    HIDDEN = "X"
    IGNORED = "I"  # by the operator's selector


class Anchor(NamedTuple):
    href: str
    text: str
    follow: bool = True
    votes: bool = True
    attributes: Mapping[str, str | None] = MappingProxyType({})
    icon: str = ""  # the markup inside a link that has no text


@dataclass(slots=True)
class Block:
    text: str
    zone: Zone = Zone.PLAIN
    is_heading: bool = False
    fragment: str = ""
    links: tuple[Anchor, ...] = ()
    terms: tuple[str, ...] = ()
    is_code: bool = False
    unquotable: tuple[Span, ...] = ()  # what is marked `data-nosnippet`


def tidy(text: str) -> str:
    text = text.strip()
    if "  " in text or not text.isprintable():  # no white space but the blank is printable
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(_INVISIBLE.sub("", text).split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def read_blocks(tree: LexborHTMLParser, content_selector: str = "", ignore_selector: str = "") -> list[Block]:
    """This uses the tree up."""
    styles = _remove_non_text(tree)
    root = tree.body or tree.root
    assert root is not None
    elements = _Elements(root)
    for image in elements.named("img"):
        if "alt" in image.attrs:
            image.insert_after(f" {image.attrs['alt'] or ''} ")
    unquotable = _unquotable(elements)
    links = [(node, _anchor(node)) for node in root.css(_LINKS)]
    terms = [(node, text) for node in root.css(_TERMS) if len(text := node.text()) <= MAX_TERM_LENGTH]
    headings = [(node, _fragment(node)) for node in elements.named(*_HEADINGS)]
    zones = {
        "X": hidden_elements(root, elements.attributed, styles),
        "I": root.css(ignore_selector) if ignore_selector else [],
        "F": elements.named(*_FURNITURE, roles=_FURNITURE_ROLES),
        "M": elements.named(*_MARGINS, roles=("complementary",)),
        "C": (content_selector and root.css(content_selector)) or _marked_content(root, elements),
    }
    for code, nodes in zones.items():
        _enclose(nodes, f"\0{code}", "\0)")
    _enclose(elements.named(*_BLOCKS), "\0B", "\0B")
    _enclose(elements.named("pre"), "\0K", "\0k")
    for node, fragment in headings:
        _enclose([node], f"\0H{fragment}\0_", "\0h")
    for node in elements.named("a"):
        if (before := node.prev) is not None and before.tag == "a":  # a menu, spaced by its style sheet
            node.insert_before(" ")
    for node, _ in links:
        node.insert_before("\0L")
    for node, text in terms:
        node.insert_before(f"\0T{text}\0_")
    _enclose(unquotable, "\0Q", "\0q")
    is_all_unquotable = any(node and "data-nosnippet" in node.attrs for node in (root, tree.root))
    opening = "\0Q" if is_all_unquotable else ""
    return list(_cut(opening + root.text(), (anchor for _, anchor in links)))


class _Elements:
    """A tree's elements by tag and by role. Each selector is a walk of the whole tree; this is two in all."""

    def __init__(self, root: LexborNode) -> None:
        self._by_tag: dict[str | None, list[LexborNode]] = defaultdict(list)
        for node in root.traverse():
            self._by_tag[node.tag].append(node)
        self.attributed = root.css(":is([role],[style],[hidden],[data-nosnippet])")
        self._roles = [(node, role) for node in self.attributed if (role := node.attrs.get("role"))]

    def named(self, *tags: str, roles: tuple[str, ...] = ()) -> list[LexborNode]:
        found = [node for node, role in self._roles if role in roles and node.tag not in tags] if roles else []
        for tag in tags:
            found += self._by_tag.get(tag, ())
        return found


def _remove_non_text(tree: LexborHTMLParser) -> str:
    """Return the style sheets that were among it."""
    nodes = tree.css(_NOT_TEXT)
    styles = " ".join(node.text() for node in nodes if node.tag == "style")
    for node in nodes:
        node.decompose(recursive=False)
    return styles


def _marked_content(root: LexborNode, elements: _Elements) -> list[LexborNode]:
    main = elements.named("main", roles=("main",))
    if main or not elements.named("article"):
        return main
    return root.css("article:not(:is(aside,nav,footer) *)")  # those are teasers for other pages


def _unquotable(elements: _Elements) -> list[LexborNode]:
    marked = [node for node in elements.attributed if "data-nosnippet" in node.attrs and node.tag != "body"]
    # An image's alt text has been put after it.
    return [(node.next or node) if node.tag == "img" and "alt" in node.attrs else node for node in marked]


def _enclose(nodes: Iterable[LexborNode], opening: str, closing: str) -> None:
    for node in nodes:
        node.insert_before(opening)
        node.insert_after(closing)


def _anchor(node: LexborNode) -> Anchor:
    attributes = node.attributes
    href = attributes.get("href") or attributes.get("src") or ""
    text = node.text(separator=" ")
    if href[:1] == "#" and len(text.strip()) == 1 and not text.strip().isalnum():
        for child in node.traverse(include_text=True):
            if child.is_text_node:  # the ¶ or # beside a heading
                child.replace_with("")
                break
    icon = "" if text.strip() else (node.inner_html or "")[:_MAX_ICON_MARKUP]
    if (rel := attributes.get("rel")) and _UNENDORSED.search(rel):
        return Anchor(href, text, "nofollow" not in rel.lower(), False, attributes, icon)
    return Anchor(href, text, True, True, attributes, icon)


def _fragment(heading: LexborNode) -> str:
    """The id of a heading, of an anchor in or just before it, or of the section that it opens."""
    if own := heading.id:
        return own
    if inner := heading.css_first("[id],a[name]"):
        return inner.id or inner.attrs.get("name") or ""
    node: LexborNode | None = heading
    for _ in range(6):
        if node is None:
            break
        before = node.prev
        while before is not None and not before.is_element_node and not before.text().strip():
            before = before.prev
        if before is not None:
            if not before.is_element_node or (before.first_child and before.text(deep=False).strip()):
                break
            if before.tag not in ("a", "span"):
                break
            if name := before.id or before.attrs.get("name"):
                return name
        node = node.parent
        if node is not None and node.id:
            return node.id
    return ""


def _cut(marked: str, anchors: Iterator[Anchor]) -> Iterator[Block]:
    zones = [Zone.PLAIN]
    text, fragment, is_heading, is_code = "", "", False, False
    links: list[Anchor] = []
    terms: list[str] = []
    unquotable_depth = 0
    edges: list[int] = []  # where in the text it turns unquotable, then quotable, and so on
    for piece in f"_{marked}\0B".split("\0"):
        if piece == "B" and not (text or links):  # most edges of blocks meet with nothing between them
            continue
        code = piece[0]
        if code == "_":
            text += piece[1:]
        elif code == "L":
            links.append(next(anchors))
            text += piece[1:]
        elif code == "T":
            terms.append(piece[1:])
        elif code in "Qq":
            was_quotable = unquotable_depth == 0
            unquotable_depth += 1 if code == "Q" else -1
            if was_quotable or unquotable_depth == 0:
                edges.append(len(text))
            text += piece[1:]
        else:
            if links or (text and not text.isspace()):
                spans = _tidied_spans(text, edges) if edges else ()
                yield Block(tidy(text), zones[-1], is_heading, fragment, tuple(links), tuple(terms), is_code, spans)
                links, terms, fragment = [], [], ""
            if edges:
                edges = [0] if unquotable_depth else []
            text = piece[1:]
            if code == "B":
                continue
            if code in "Hh":
                is_heading = code == "H"
                fragment, text = (text, "") if is_heading else ("", text)
            elif code in "Kk":
                is_code = code == "K"
            elif code == ")":
                zones.pop()
            else:
                zones.append(_zone_within(zones[-1], code))


def _tidied_spans(text: str, edges: list[int]) -> tuple[Span, ...]:
    """Where every second piece of the text lies once the text is tidy."""
    whole, position, spans = tidy(text), 0, []
    for number, (start, end) in enumerate(pairwise((0, *edges, len(text)))):
        if not (piece := tidy(text[start:end])):
            continue
        position += whole.startswith(" ", position)
        if not whole.startswith(piece, position):  # an accent has joined a letter across an edge
            return ((0, len(whole)),)
        if number % 2:
            spans.append((position, position + len(piece)))
        position += len(piece)
    return tuple(spans)


def _zone_within(outer: Zone, code: str) -> Zone:
    if outer is Zone.HIDDEN or outer is Zone.IGNORED:
        return outer
    if code == "M":
        return outer if outer is Zone.CONTENT else Zone.FURNITURE
    return Zone(code)
