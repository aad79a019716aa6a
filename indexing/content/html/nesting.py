"""A bound on how deeply elements nest. The parser's time grows with the square of the depth."""

import re
from collections import Counter

from stringzilla import count

MAX_DEPTH = 256
_SUSPECT_DEPTH = 1000
_STRIDE = 4096
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)
_NEVER_NESTED = frozenset(
    (
        *("a", "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta"),
        *("param", "source", "track", "wbr", "p", "li", "dt", "dd", "option", "tr", "td", "th", "rp", "rt"),
    )
)


def flattened(html: str) -> str:
    """The same text and links, without the tags that open beyond the greatest depth."""
    if not _may_be_deep(html):
        return html
    opened: list[str] = []
    counts: Counter[str] = Counter()
    unquotable: tuple[int, str] | None = None  # the depth and name of the one element that is kept beyond the bound

    def marked(tag: re.Match[str]) -> str:
        """Dropping a `data-nosnippet` element would make its text quotable."""
        nonlocal unquotable
        depth, kept = len(opened), bounded(tag)
        if unquotable and len(opened) < unquotable[0]:
            kept, unquotable = f"</{unquotable[1]}>{kept}", None
        elif not unquotable and len(opened) > max(depth, MAX_DEPTH) and "data-nosnippet" in tag[0].lower():
            kept, unquotable = tag[0], (len(opened), opened[-1])
        return kept

    def bounded(tag: re.Match[str]) -> str:
        name = (tag[3] or "").lower()
        if name in ("tr", "td", "th") and counts["table"]:  # a cell ends whatever the last one left open
            while opened[-1] != "table":
                counts[opened.pop()] -= 1
        if not name or name in _NEVER_NESTED:
            return tag[0]
        if not tag[2]:
            if tag[0].endswith("/>") and (counts["svg"] or counts["math"]):
                return tag[0]
            opened.append(name)
            counts[name] += 1
            return tag[0] if len(opened) <= MAX_DEPTH else " "
        while counts[name]:
            counts[closed := opened.pop()] -= 1
            if closed == name:
                break
        return tag[0] if len(opened) < MAX_DEPTH else " "

    return _TAG.sub(marked, html)


def _may_be_deep(html: str) -> bool:
    """Counting costs far less than matching tags, and clears nearly every page."""
    unclosed, markup = 0, html.encode(errors="replace")
    for start in range(0, len(markup), _STRIDE):
        end = start + _STRIDE
        unclosed = max(0, unclosed + count(markup, b"<", start, end) - 2 * count(markup, b"</", start, end + 1))
        if unclosed > _SUSPECT_DEPTH:
            return True
    return False
