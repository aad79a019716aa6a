"""What an HTTP answer, and then the page in it, says about a URL."""

import re
from email.utils import parsedate_to_datetime

from indexing.content.extract import Extraction
from indexing.lifecycle.outcomes import NotModified, Verdict
from indexing.records.reasons import Failure, Reason
from indexing.records.url_state import Status, UrlState
from indexing.urls import normalize

REDIRECTS = (301, 302, 303, 307, 308)
# Scripts and styles are missing here on purpose: /node.js can be a page.
_NEVER_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|ico|svg|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|og[gv]|wav|flac"
    r"|zip|tar|gz|tgz|bz2|xz|zst|7z|rar|iso|dmg|exe|msi|deb|rpm|apk|jar|whl|woff2?|ttf|otf|eot)$",
    re.IGNORECASE,
)


def is_never_text(url: str) -> bool:
    name = url.rpartition("/")[2]
    # A wiki's File:Map.png is a page about the picture.
    return "?" not in url and ":" not in name and _NEVER_TEXT.search(name) is not None


def judge_status(state: UrlState, status: int, location: str, most_hops: int) -> Verdict | Failure | NotModified | None:
    """None where there is a body to read."""
    if status in (200, 203):
        return None
    if status == 304 and (state.etag or state.last_modified):
        return NotModified()
    if status in REDIRECTS and location:
        return redirect(state, normalize(location, state.url), most_hops)
    if status in (401, 403, 404, 410, 451):
        return Verdict(Status.GONE, Reason.HTTP_STATUS, str(status))
    return Failure(Reason.HTTP_STATUS, str(status))


def redirect(state: UrlState, target: str | None, most_hops: int) -> Verdict | Failure:
    if target is None:
        return Failure(Reason.REDIRECT_SCHEME)
    if target == state.url or target in state.redirected_from:
        return Failure(Reason.REDIRECT_LOOP)
    if len(state.redirected_from) >= most_hops:
        return Failure(Reason.TOO_MANY_REDIRECTS, str(most_hops))
    return Verdict(Status.REDIRECT, Reason.REDIRECT, target=target)


def judge_page(
    state: UrlState, page: Extraction, error_page: str, most_hops: int, now: float
) -> Verdict | Failure | None:
    """None where the page is to be indexed."""
    if page.refresh and page.refresh != state.url:
        return redirect(state, page.refresh, most_hops)
    if page.noindex:
        return Verdict(Status.REFUSED, Reason.NOINDEX)
    if page.page.expires is not None and page.page.expires <= now:
        return Verdict(Status.REFUSED, Reason.EXPIRED)
    if page.says_not_found:
        return Verdict(Status.GONE, Reason.SAYS_NOT_FOUND)
    # Some servers answer every unknown address with their home page.
    if error_page and page.likeness == error_page and state.depth > 0 and not page.page.is_home:
        return Verdict(Status.GONE, Reason.LIKE_A_MISSING_PAGE)
    return None


def trusted_last_modified(last_modified: str, date: str) -> str:
    """A time that is not yet a second old could hide a second change within that second."""
    try:
        return last_modified if parsedate_to_datetime(last_modified) < parsedate_to_datetime(date) else ""
    except (ValueError, TypeError):
        return last_modified
