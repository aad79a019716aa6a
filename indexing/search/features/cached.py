"""A stored copy as safe HTML: structure and text only, with the query marked."""

import re
from html import unescape

import nh3

from indexing.content.copies import html_text, unpack
from indexing.content.html.parsing import base_url, parse_html
from indexing.content.quotable import GAP
from indexing.records.page import Copy, Page
from indexing.search.query.parser import parse
from indexing.search.results.snippets import Highlighter
from indexing.urls import absolute

MAX_SHOWN_BYTES = 3 * 1024 * 1024
_TAGS = frozenset(
    "a abbr article aside b blockquote br caption cite code dd del div dl dt em figcaption "  # noqa: SIM905
    "figure footer header h1 h2 h3 h4 h5 h6 hr i ins kbd li nav ol p pre q s samp section small "
    "span strong sub sup table tbody td tfoot th thead tr tt u ul var".split()
)
_ATTRIBUTES = {"a": {"href"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "*": {"dir"}}


def cached_html(page: Page, copy: Copy, query: str) -> str:
    marker = Highlighter(parse(query), page.stemmer)
    if page.file_type != "html":
        return "".join(f"<p>{marker.mark(line).html()}</p>" for line in page.body[:MAX_SHOWN_BYTES].split("\n"))
    tree = parse_html(html_text(unpack(copy)[:MAX_SHOWN_BYTES], copy.content_type)).tree
    base = base_url(tree, page.url)
    for unquotable in tree.css("[data-nosnippet]:not([data-nosnippet] *)"):
        if unquotable.tag in ("html", "body"):
            return ""
        unquotable.replace_with(GAP)
    for image in tree.css("img[alt]"):
        image.replace_with(f" {image.attrs['alt'] or ''} ")
    clean = nh3.clean(
        (tree.body and tree.body.inner_html) or "",
        tags=set(_TAGS),
        attributes=_ATTRIBUTES,
        clean_content_tags={"script", "style", "template", "noscript", "select", "svg", "iframe", "title"},
        attribute_filter=lambda _, name, value: absolute(value, base) if name == "href" else value,
        link_rel="noopener noreferrer nofollow",
    )
    return _marked(clean, marker) if query.strip() else clean


def _marked(clean: str, marker: Highlighter) -> str:
    """In sanitised HTML each `<` opens a tag, so what lies between tags is text."""
    pieces = re.split(r'(<(?:[^>"]|"[^"]*")*>)', clean)
    marked = marker.mark("\0".join(map(unescape, pieces[::2])))
    pieces[::2] = marked.html().split("\0")
    return "".join(pieces)
