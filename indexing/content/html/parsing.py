"""The one place where a page's HTML becomes a tree, so that nothing parses it without the bound on nesting."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from indexing.content.html.nesting import flattened
from indexing.urls import absolute


class Parsed(NamedTuple):
    tree: LexborHTMLParser
    html: str  # what the tree was made from, and safe to give to another parser


def parse_html(html: str) -> Parsed:
    html = flattened(html)
    return Parsed(LexborHTMLParser(html), html)


def base_url(tree: LexborHTMLParser, url: str) -> str:
    """What the page's relative links are relative to."""
    base = tree.css_first("base[href]")
    return (base and absolute(base.attrs.get("href") or "", url)) or url
