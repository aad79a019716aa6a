"""Rich Text Format."""

import re

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from indexing.content.formats.document import MAX_TEXT_CHARACTERS, Unreadable
from indexing.content.formats.draft import CELL_SEPARATOR, Draft

# The parser cannot stop early, so its input is cut, with room for markup.
_MAX_SOURCE_CHARACTERS = 4 * MAX_TEXT_CHARACTERS
_LINK_FIELD = r'HYPERLINK\s+"([^"]+)"'
_CREATED = r"\\creatim\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)"


def read(body: bytes, content_type: str, draft: Draft) -> None:
    if (start := body.find(b"{\\rtf", 0, 1024)) < 0:
        raise Unreadable("is broken, or is not an RTF file")
    # RTF names its own code pages, which the parser applies to escaped bytes only.
    source = remove_pict_groups(body[start:].decode("latin-1"))  # type: ignore[no-untyped-call]
    source = re.sub(r"(?<=\s)[\da-fA-F]{64,}(?=[\r\n}])", "", source)[:_MAX_SOURCE_CHARACTERS]  # pictures
    source = re.sub(r"[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source)
    if title := re.search(r"\{\\title\b([^{}]*)\}", source):
        code_page = re.search(r"\\ansicpg\d+", source)
        draft.offer_title(_text(f"{{{code_page[0] if code_page else ''} {title[1]}}}"))
    if created := re.search(_CREATED, source):
        draft.offer_date("{}-{:0>2}-{:0>2}".format(*created.groups()))
    for href in re.findall(_LINK_FIELD, source):
        draft.link(href, "")
    # The parser would write link targets into the text, and skip notes, headers, footers and text boxes.
    source = re.sub(_LINK_FIELD, "", source)
    source = re.sub(r"(?<=\{)(?:\\\*)?\\(?:shp|shpgrp|shpinst)\b", "", source)
    source = re.sub(r"(?<=\{)(?:\\\*)?\\(?:footnote|shptxt|(?:header|footer)[lrf]?)\b", r"\\par", source)
    source = re.sub(r"(?<!\\)\\(?:nest)?cell\b ?", lambda _: CELL_SEPARATOR, source)
    for line in _text(source).splitlines():
        draft.add(line.strip(CELL_SEPARATOR))


def _text(source: str) -> str:
    return str(rtf_to_text(source, errors="replace"))  # type: ignore[no-untyped-call]
