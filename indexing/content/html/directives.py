"""What robots meta tags and X-Robots-Tag headers ask of this crawler."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

from indexing.content.html.metadata import whole_date
from indexing.robots import PRODUCT_TOKEN

_MAX_DATES = 20
_VALUED = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
# A comma is the date's own where a number or a month follows it. Any other ends it, as the next rule does.
_EXPIRY = re.compile(
    r"unavailable[_-]after\s*:((?:(?!\bno[^v])[^,;]|,(?=\s*(?:\d|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec))){0,80})"
)


@dataclass(frozen=True, slots=True)
class Directives:
    flags: frozenset[str] = frozenset()  # such as "noindex"
    expires: float | None = None


def read_directives(text: str) -> Directives:
    """Each line is one tag or header. Where they disagree, the strictest holds."""
    flags: set[str] = set()
    dates: list[str] = []
    for rule in _our_rules(text):
        name, colon, value = (piece.strip() for piece in rule.partition(":"))
        if name == "unavailable_after":
            dates.append(value)
        elif (name, value) == ("max-snippet", "0"):
            flags.add("nosnippet")
        elif not colon:
            flags.update(re.split(r"[\s;]+", name))
    if "none" in flags:
        flags |= {"noindex", "nofollow"}
    moments = (moment for moment in map(_moment, dates[:_MAX_DATES]) if moment is not None)
    return Directives(frozenset(flags), min(moments, default=None))


def _our_rules(text: str) -> Iterator[str]:
    for line in text.lower().splitlines():
        applies = True
        for rule in _EXPIRY.sub(lambda found: f",unavailable_after:{found[1].replace(',', ' ')},", line).split(","):
            name, colon, rest = (piece.strip() for piece in rule.partition(":"))
            if colon and re.fullmatch(r"[a-z][\w-]*|\*", name) and name not in _VALUED:
                applies, rule = name in (PRODUCT_TOKEN.lower(), "*"), rest
            if applies:
                yield rule


def _moment(date: str) -> float | None:
    if not re.match(r"\d{4}", date):
        with suppress(ValueError, OverflowError):  # RFC 822 and RFC 850, which have their own names for zones
            moment = parsedate_to_datetime(re.sub(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*", "", date))
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    other = whole_date(date.upper())
    return other.timestamp() if other else None
