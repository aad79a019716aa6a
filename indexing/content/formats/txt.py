"""Plain text, a passage for each run of lines."""

import re

from w3lib.encoding import html_to_unicode

from indexing.content.formats.draft import Draft

_MAX_PARAGRAPH_LINES = 40  # logs and lists have no blank lines


def read(body: bytes, content_type: str, draft: Draft) -> None:
    text = re.sub(r"\r\n?", "\n", html_to_unicode(content_type, body)[1])
    if first_line := re.search(r"\w.*", text):
        draft.offer_title(first_line[0].rstrip("=-*#_ "))
    for found in re.finditer(rf"(?m)(?:^[^\S\n]*+\S.*\n?){{1,{_MAX_PARAGRAPH_LINES}}}", text):
        underlined = re.fullmatch(r"(?:[=~*#-]{3,}\n)?(.+)\n[=~*#-]{3,}\s*", found[0])
        draft.add(underlined[1] if underlined else found[0], is_heading=underlined is not None)
