"""Why a URL stands as it does, as codes. `indexing/wording.py` has the words for each."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Reason(StrEnum):
    NONE = ""

    # What the site says of a URL.
    HTTP_STATUS = auto()
    REDIRECT = auto()
    DUPLICATE = auto()
    CANONICAL = auto()
    NOINDEX = auto()
    EXPIRED = auto()
    ROBOTS = auto()
    SAYS_NOT_FOUND = auto()
    LIKE_A_MISSING_PAGE = auto()
    NO_TEXT = auto()
    NOT_A_LISTING = auto()

    # Our own rules.
    EXCLUDED = auto()
    OUTSIDE = auto()
    OVER_BUDGET = auto()
    TRAP = auto()
    ACTION = auto()
    SIGN_IN_PAGE = auto()
    PRIVATE_ADDRESS = auto()
    IMPORTED_ROW = auto()
    CRAWLED_PAGE = auto()
    ANOTHER_ROW = auto()
    HELD_BY_ANOTHER = auto()
    TOO_LARGE_TO_STORE = auto()
    REFUSED_BY_ENGINE = auto()

    # Failures.
    TIMEOUT = auto()
    BAD_CERTIFICATE = auto()
    TLS = auto()
    PROXY = auto()
    DNS = auto()
    CONNECTION_REFUSED = auto()
    NO_CONNECTION = auto()
    BROKEN_ANSWER = auto()
    UNUSABLE_URL = auto()
    REDIRECT_SCHEME = auto()
    REDIRECT_LOOP = auto()
    TOO_MANY_REDIRECTS = auto()
    PARSER = auto()
    BROWSER = auto()
    SCRIPT_STATUS = auto()
    ROBOTS_UNREADABLE = auto()
    UNAUTHORIZED = auto()
    SIGNED_OUT = auto()
    SIGN_IN_FAILED = auto()
    FORM_ELSEWHERE = auto()
    NO_PASSWORD_FIELD = auto()
    PASSWORD_REFUSED = auto()
    BACKING_OFF = auto()
    OTHER = auto()

    # Why a site has failed.
    SETUP = auto()
    INTERNAL = auto()
    NOTHING_INDEXED = auto()
    NOT_LISTED = auto()
    LEADS_OUTSIDE = auto()
    NOTHING_FETCHED = auto()

    # Why a host is left alone.
    PAUSE = auto()
    LONG_PAUSE = auto()
    RETRY_AFTER = auto()
    REPEATED = auto()
    LOCKED_OUT = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    """Something went wrong, which is no evidence about any page."""

    reason: Reason
    detail: str = ""
    cause: "Failure | None" = None
