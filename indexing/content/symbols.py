"""Names whose punctuation is their meaning, and which the engine's tokenizer would drop."""

import re

# The punctuation comes first in each branch, so the scan skips ordinary text quickly.
_MARKS = re.compile(r"\+\+|#|--")
_TRAILING = re.compile(r"(?<![A-Za-z0-9_])[A-Za-z]{1,12}(?:\+\+|#)(?![A-Za-z_+#])")
_OPTION = re.compile(r"(?<![A-Za-z0-9_-])--[A-Za-z][A-Za-z0-9_-]{0,60}")
MAX_SYMBOLS = 2000


def symbols(text: str) -> tuple[str, ...]:
    """Such as `c++`, `c#` and `--force`."""
    found: dict[str, None] = {}
    for mark in _MARKS.finditer(text):
        if mark[0] == "--":
            match = _OPTION.match(text, mark.start())
        else:
            match = _TRAILING.search(text, max(0, mark.start() - 12), mark.end() + 1)
        if match:
            found[match[0].lower().rstrip("-")] = None
            if len(found) == MAX_SYMBOLS:
                break
    return tuple(found)
