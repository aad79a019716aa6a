"""Markdown, without its markup."""

import re

from markdown_it import MarkdownIt
from w3lib.encoding import html_to_unicode

from indexing.content.formats.document import MAX_TEXT_CHARACTERS
from indexing.content.formats.draft import CELL_SEPARATOR, Draft
from indexing.content.html.parsing import parse_html

_FRONT_MATTER = r"(?s)(---|\+\+\+)[ \t]*\n(\s*[\w-]+ *[:=].*?)\n\1[ \t]*(?:\n|\Z)"
_BREAK, _HEADING = "\x1e", "\x1f"  # control characters that mark the text, and count as white space


def read(body: bytes, content_type: str, draft: Draft) -> None:
    text = re.sub(r"\r\n?", "\n", html_to_unicode(content_type, body)[1][:MAX_TEXT_CHARACTERS])
    if front_matter := re.match(_FRONT_MATTER, text):
        for key, value in re.findall(r"(?m)^(title|date) *[:=](.*)", front_matter[2]):
            offer = draft.offer_title if key == "title" else draft.offer_date
            offer(value.strip(" \"'"))
        text = text[front_matter.end() :]
    # Markdown may hold any HTML, so the rendered form is the one to read.
    page = parse_html(MarkdownIt().enable(["table", "strikethrough"]).render(text)).tree
    page.strip_tags(["script", "style"])
    for node in page.css("img, br"):
        node.replace_with(f" {node.attributes.get('alt') or ''} ")
    for link in page.css("a[href]"):
        draft.link(link.attributes["href"] or "", link.text())
    for cell in page.css("td + td, th + td, th + th"):
        cell.insert_before(CELL_SEPARATOR)
    for block in page.css("p, div, li, dt, dd, pre, tr, summary, h1, h2, h3, h4, h5, h6"):
        block.insert_before(_BREAK + _HEADING if str(block.tag).startswith("h") else _BREAK)
        block.insert_after(_BREAK)
    for passage in page.text().split(_BREAK):
        draft.add(passage, is_heading=passage.startswith(_HEADING))
