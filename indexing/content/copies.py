"""Stored copies: packing and reading them."""

import zstandard
from w3lib.encoding import html_to_unicode

from indexing.records.page import Copy

MAX_HTML_BYTES = 10 * 1024 * 1024


def pack(body: bytes) -> bytes:
    return zstandard.compress(body, 1)


def unpack(copy: Copy) -> bytes:
    return zstandard.decompress(copy.packed)


def html_text(body: bytes, content_type: str) -> str:
    return html_to_unicode(content_type, body[:MAX_HTML_BYTES])[1]
