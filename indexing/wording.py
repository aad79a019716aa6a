"""Reasons and access in words, for whatever reports to the operator. Nothing stores these words."""

from datetime import UTC, datetime

from indexing.records.access import Access
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import UrlState

_WORDS = {
    Reason.NONE: "",
    Reason.HTTP_STATUS: "HTTP {detail}",
    Reason.REDIRECT: "redirect",
    Reason.DUPLICATE: "same content as another URL",
    Reason.CANONICAL: "names another URL as canonical",
    Reason.NOINDEX: "noindex",
    Reason.EXPIRED: "its unavailable_after date has passed",
    Reason.ROBOTS: "disallowed by robots.txt",
    Reason.SAYS_NOT_FOUND: "soft 404 (it says that the page was not found)",
    Reason.LIKE_A_MISSING_PAGE: "soft 404 (the site gives the same answer for an address that cannot exist)",
    Reason.NO_TEXT: "not a kind of file with text",
    Reason.NOT_A_LISTING: "it {detail}",
    Reason.EXCLUDED: "excluded by a rule",
    Reason.OUTSIDE: "outside the site",
    Reason.OVER_BUDGET: "over the site's page budget",
    Reason.TRAP: "crawler trap",
    Reason.ACTION: "a link that acts",
    Reason.SIGN_IN_PAGE: "the sign-in page",
    Reason.PRIVATE_ADDRESS: "private address that was not named",
    Reason.IMPORTED_ROW: "an imported row has this URL",
    Reason.CRAWLED_PAGE: "{detail} is a crawled page",
    Reason.ANOTHER_ROW: "another row has the url {detail}",
    Reason.HELD_BY_ANOTHER: "another crawl or import took its URL meanwhile",
    Reason.TOO_LARGE_TO_STORE: "too large for the search engine, which answers HTTP {detail}",
    Reason.REFUSED_BY_ENGINE: "the search engine refuses to store it ({detail})",
    Reason.TIMEOUT: "timeout",
    Reason.BAD_CERTIFICATE: "bad certificate ({detail})",
    Reason.TLS: "TLS error",
    Reason.PROXY: "the proxy cannot be reached, or refuses",
    Reason.DNS: "unknown host name (DNS)",
    Reason.CONNECTION_REFUSED: "connection refused",
    Reason.NO_CONNECTION: "cannot connect",
    Reason.BROKEN_ANSWER: "broken answer",
    Reason.UNUSABLE_URL: "unusable URL",
    Reason.REDIRECT_SCHEME: "redirect to something other than http or https",
    Reason.REDIRECT_LOOP: "redirect loop",
    Reason.TOO_MANY_REDIRECTS: "more than {detail} redirects",
    Reason.PARSER: "the file {detail}",
    Reason.BROWSER: "the browser could not build the page",
    Reason.SCRIPT_STATUS: "HTTP {detail} for its script or data",
    Reason.ROBOTS_UNREADABLE: "robots.txt could not be read: {cause}",
    Reason.UNAUTHORIZED: "HTTP 401, in spite of its credentials",
    Reason.SIGNED_OUT: "it asks the crawler to sign in",
    Reason.SIGN_IN_FAILED: "could not sign in at {detail}: {cause}",
    Reason.FORM_ELSEWHERE: "its form goes to another origin",
    Reason.NO_PASSWORD_FIELD: "it has no password field (HTTP {detail})",
    Reason.PASSWORD_REFUSED: "the user name or the password was refused (HTTP {detail})",
    Reason.BACKING_OFF: "its host is being left alone",
    Reason.OTHER: "{detail}",
    Reason.SETUP: "{detail}",
    Reason.INTERNAL: "a fault in Silkline itself ({detail})",
    Reason.NOTHING_INDEXED: "nothing was indexed: {cause}",
    Reason.NOT_LISTED: "no sitemap lists a page",
    Reason.LEADS_OUTSIDE: "its start page leads out of the site",
    Reason.NOTHING_FETCHED: "no page could be fetched",
    Reason.PAUSE: "it asked for a pause",
    Reason.LONG_PAUSE: "it asked for a long pause",
    Reason.RETRY_AFTER: "HTTP {detail} with Retry-After",
    Reason.REPEATED: "{cause}, again and again",
    Reason.LOCKED_OUT: "its credentials are refused",
}


def failure_words(failure: Failure) -> str:
    cause = failure_words(failure.cause) if failure.cause else ""
    return _WORDS[failure.reason].format(detail=failure.detail, cause=cause)


def reason_words(reason: Reason, detail: str = "") -> str:
    """Short enough to head a line of a summary."""
    return _WORDS[reason].format(detail=detail)


def reason_in_full(reason: Reason, detail: str) -> str:
    words = reason_words(reason, detail)
    return words if not detail or "{detail}" in _WORDS[reason] else f"{words} ({detail})"


def last_outcome(state: UrlState) -> str:
    return failure_words(state.failure) if state.failure else reason_words(state.reason, state.detail)


def readers(access: Access) -> str:
    if access.public:
        return "everyone"
    if not access.groups:
        return "anyone who is signed in"
    return f"members of {', '.join(access.groups)}" if any(access.groups) else "administrators only"


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
