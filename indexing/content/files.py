"""Documents in the terms that HTML pages are read into."""

from indexing.content.formats import read_document
from indexing.content.formats.document import Unreadable
from indexing.content.html.blocks import Anchor, Block, tidy
from indexing.content.html.metadata import Metadata
from indexing.records.page import Copy


def read_file(kind: str, body: bytes, copy: Copy) -> tuple[Metadata, list[Block]]:
    if copy.truncated and kind not in ("txt", "md"):
        raise Unreadable(f"is larger than the limit of {len(body) >> 20} MB")
    document = read_document(kind, body, copy.content_type)
    blocks = [Block(tidy(p.text), is_heading=p.is_heading, fragment=p.anchor) for p in document.passages]
    blocks.append(Block("", links=tuple(Anchor(href, text) for href, text in document.links)))
    return Metadata(copy.url, title=tidy(document.title), published=document.published), blocks
