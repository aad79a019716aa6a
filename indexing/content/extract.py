"""The one entry point from a fetched body to records."""

from indexing.content.copies import MAX_HTML_BYTES, html_text, unpack
from indexing.content.files import read_file
from indexing.content.formats import file_type
from indexing.content.formats.document import Unreadable
from indexing.content.html.blocks import read_blocks
from indexing.content.html.main_content import Split, split_content
from indexing.content.html.metadata import Metadata, read_metadata
from indexing.content.html.parsing import parse_html
from indexing.content.html.template import Sample, block_key
from indexing.content.listings import Entry, read_listing
from indexing.content.record import Extraction, record
from indexing.records.page import Copy
from indexing.records.recipe import Recipe

__all__ = ["EXTRACTOR_VERSION", "Extraction", "extract", "read_listed", "sample"]

EXTRACTOR_VERSION = 2  # raise it when stored pages must be extracted again from their copies


def extract(copy: Copy, recipe: Recipe, unreadable: str = "") -> Extraction | None:
    """None for a kind of file that has no text. Given a reason, the file is recorded without being read."""
    body = unpack(copy)
    kind = file_type(copy.url, copy.content_type, body)
    if kind is None:
        return None
    metadata, blocks, split, note = Metadata(copy.url), [], Split([], [], [], []), ""
    try:
        if unreadable:
            raise Unreadable(unreadable)
        if kind == "html":
            tree, html = parse_html(html_text(body, copy.content_type))
            metadata = read_metadata(tree, copy.url)
            blocks = read_blocks(tree, recipe.content_selector, recipe.ignore_selector)
            split = split_content(blocks, html, metadata.is_article, recipe)
            if copy.truncated or len(body) > MAX_HTML_BYTES:
                note = f"Only the first {MAX_HTML_BYTES >> 20} MB were read."
        else:
            metadata, blocks = read_file(kind, body, copy)
            split = Split(blocks, [], blocks, blocks)
    except Unreadable as error:
        note = f"The file {error}, so only its name and the links to it are searchable."
    return record(copy, recipe, kind, metadata, blocks, split, note)


def sample(copy: Copy) -> Sample | None:
    """What one page brings to the learning of its site's template."""
    body = unpack(copy)
    if file_type(copy.url, copy.content_type, body) != "html":
        return None
    tree = parse_html(html_text(body, copy.content_type)).tree
    title = read_metadata(tree, copy.url).title
    return Sample(title, frozenset({f"={title}", *(block_key(b) for b in read_blocks(tree) if b.text)}))


def read_listed(copy: Copy) -> list[Entry] | str:
    """The entries of a sitemap or a feed, or why there are none."""
    try:
        return read_listing(unpack(copy), copy.url)
    except Unreadable as error:
        return str(error)
