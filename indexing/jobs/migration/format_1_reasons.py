"""The reasons that format 1 stored in words, as codes."""

import re

from indexing.records.reasons import Failure, Reason

# Only those that something goes by. The others are only ever shown, and keep their words.
_PATTERNS = {
    r"HTTP (\d+)": Reason.HTTP_STATUS,
    "redirect": Reason.REDIRECT,
    "same content as another URL": Reason.DUPLICATE,
    "names another URL as canonical": Reason.CANONICAL,
    "noindex": Reason.NOINDEX,
    "disallowed by robots.txt": Reason.ROBOTS,
    "not a kind of file with text": Reason.NO_TEXT,
    "excluded by a rule": Reason.EXCLUDED,
    "outside the site": Reason.OUTSIDE,
    "over the site's page budget": Reason.OVER_BUDGET,
    "crawler trap": Reason.TRAP,
    "it would sign the crawler out": Reason.ACTION,
    "the sign-in page": Reason.SIGN_IN_PAGE,
    "private address that was not named": Reason.PRIVATE_ADDRESS,
    "timeout": Reason.TIMEOUT,
}


def coded(words: str, detail: str = "") -> Failure:
    for pattern, reason in _PATTERNS.items():
        if match := re.fullmatch(pattern, words):
            return Failure(reason, match[1] if match.groups() else detail)
    return Failure(Reason.OTHER, f"{words} ({detail})" if detail else words)
