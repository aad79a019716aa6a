"""An HTML tree as a flat list of text blocks, each with its place on the page.

Walking the tree from Python costs several times as much as parsing it. So the few elements that matter
get markers, the parser joins all the text in one call, and the markers cut it up again. A marker starts
with NUL, which HTML parsing never lets into text.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from indexing.content.hidden import hidden_elements

_BLOCKS = (
    "p,div,li,td,th,dd,br,hr,ul,ol,dl,table,caption,section,article,blockquote,figcaption,address,center,"
    "summary,details,form,fieldset,legend,label,option,textarea,text,main,header,footer,nav,aside"
)
_HEADINGS = ":is(h1,h2,h3,h4,h5,h6,dt)"
_LINKS = ":is(a[href],area[href],frame[src],iframe[src])"
# A name inside a link to elsewhere describes that page, not this one.
_TERMS = ':is(dfn,em,strong,b,code,kbd,var,abbr,acronym,tt,th,caption):not(a[href]:not([href^="#"]) *)'
_FURNITURE = (
    ":is(nav,select,button,noscript,dialog,[role=navigation],[role=banner],[role=contentinfo],[role=search])"
)
_MARGINS = ":is(header,footer,aside,[role=complementary])"  # furniture, unless the content holds them
_NOT_TEXT = ["script", "style", "template", "rp", "rt", "noembed"]
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_UNENDORSED = re.compile("nofollow|ugc|sponsored", re.IGNORECASE)
MAX_TERM_LENGTH = 60


class Zone(Enum):
    PLAIN = "P"
    CONTENT = "C"
    FURNITURE = "F"
    HIDDEN = "X"


class Anchor(NamedTuple):
    href: str
    text: str
    follow: bool = True
    votes: bool = True


@dataclass(slots=True)
class Block:
    text: str
    zone: Zone = Zone.PLAIN
    is_heading: bool = False
    fragment: str = ""
    links: tuple[Anchor, ...] = ()
    terms: tuple[str, ...] = ()
    is_code: bool = False


def tidy(text: str) -> str:
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def read_blocks(tree: LexborHTMLParser, content_selector: str = "", ignore_selector: str = "") -> list[Block]:
    """This uses the tree up."""
    styles = " ".join(style.text() for style in tree.tags("style"))
    root = tree.body or tree.root
    assert root is not None
    root.strip_tags(_NOT_TEXT, recursive=True)
    for image in root.css("img[alt]"):
        image.insert_after(f" {image.attrs['alt'] or ''} ")
    links = [(node, _anchor(node)) for node in root.css(_LINKS)]
    terms = [(node, node.text()) for node in root.css(_TERMS)]
    headings = [(node, _fragment(node)) for node in root.css(_HEADINGS)]
    content = (content_selector and root.css(content_selector)) or _marked_content(root)
    zones = {
        "X": hidden_elements(root, styles),
        "F": [*root.css(_FURNITURE), *(root.css(ignore_selector) if ignore_selector else ())],
        "M": root.css(_MARGINS),
        "C": content,
    }
    for code, nodes in zones.items():
        _enclose(nodes, f"\0{code}", "\0)")
    _enclose(root.css(f":is({_BLOCKS})"), "\0B", "\0B")
    _enclose(root.css("pre"), "\0K", "\0k")
    for node, fragment in headings:
        _enclose([node], f"\0H{fragment}\0_", "\0h")
    for node in root.css("a + a"):
        if node.prev is not None and node.prev.is_element_node:  # a menu, spaced by its style sheet
            node.insert_before(" ")
    for node, _ in links:
        node.insert_before("\0L")
    for node, text in terms:
        if len(text) <= MAX_TERM_LENGTH:
            node.insert_before(f"\0T{text}\0_")
    return list(_cut(root.text(), (anchor for _, anchor in links)))


def _marked_content(root: LexborNode) -> list[LexborNode]:
    return root.css(":is(main,[role=main])") or root.css("article")


def _enclose(nodes: list[LexborNode], opening: str, closing: str) -> None:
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
    if (rel := attributes.get("rel")) and _UNENDORSED.search(rel):
        return Anchor(href, text, follow="nofollow" not in rel.lower(), votes=False)
    return Anchor(href, text)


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
    for piece in f"_{marked}\0B".split("\0"):
        code = piece[0]
        if code == "_":
            text += piece[1:]
        elif code == "L":
            links.append(next(anchors))
            text += piece[1:]
        elif code == "T":
            terms.append(piece[1:])
        else:
            if links or (text and not text.isspace()):
                yield Block(tidy(text), zones[-1], is_heading, fragment, tuple(links), tuple(terms), is_code)
                links, terms, fragment = [], [], ""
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


def _zone_within(outer: Zone, code: str) -> Zone:
    if outer is Zone.HIDDEN:
        return outer
    if code == "M":
        return outer if outer is Zone.CONTENT else Zone.FURNITURE
    return Zone(code)
