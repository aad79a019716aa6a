"""One URL per page: WHATWG parsing, less the parts that do not choose a page."""

import re
from urllib.parse import unquote

import ada_url
import xxhash

MAX_URL_LENGTH = 2048
MAX_SCOPE_DEPTH = 32

_TRACKING = re.compile(
    r"(?:utm_\w+|mtm_\w+|pk_(?:campaign|kwd|source|medium)|[gd]clid|gclsrc|gad_source|[gw]braid|srsltid"
    r"|(?:fb|ms|tw|tt|y)cl[k]?id|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|__hs\w+|mkt_tok"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)"
    # These names also number real things, such as a conference's sessions; a token is long.
    r"|(?:sid|sess(?:ion)?[_-]?id)=(?![\d]{1,15}$)(?![a-z-]+$)[\w%-]{6,}$"
    r"|session=[0-9a-f]{16,}$",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w+\)\)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
_NEEDS_CLEANING = re.compile(r"[?;%@(]")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")


def absolute(href: str, base: str) -> str | None:
    """The http(s) URL that a browser would ask for, or None."""
    try:
        url = ada_url.join_url(base, href).partition("#")[0]
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) and len(url) <= MAX_URL_LENGTH else None


def normalize(href: str, base: str = "http://invalid/") -> str | None:
    url = absolute(href, base)
    if url is None or not _NEEDS_CLEANING.search(url):
        return url
    address, _, query = _ESCAPE.sub(_plain_escape, url).partition("?")
    path = _PATH_SESSION.sub("", path_of(address))
    address = _CREDENTIALS.sub("", origin(address)) + path
    kept = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    cleaned = f"{address}?{kept}" if kept else address
    # What is left can need parsing again: an empty path, or a ".." that a session id was hiding.
    return url if cleaned == url else normalize(cleaned)


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def origin(url: str) -> str:
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """The host, with its port unless that is the scheme's own."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    return re.sub(r":\d+$", "", host_of(url))


def path_of(url: str) -> str:
    """The path and the query."""
    return url[url.index("/", 8) :]


def folder_of(url: str) -> str:
    address = url.partition("?")[0]
    return address[: address.rindex("/") + 1]


def file_name(url: str) -> str:
    return unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2])


def scopes_of(url: str) -> list[str]:
    """The prefixes by which an access rule can cover a URL, widest first: "a.org/", "a.org/hr/", and so on.

    They leave out the scheme, `www.`, case and escapes, since a server may give one page under all of those.
    """
    path, _, query = path_of(url.partition("#")[0]).partition("?")
    scopes = [host_of(url).removeprefix("www.").replace(".:", ":").removesuffix(".") + "/"]
    segments = [segment for segment in unquote(path).casefold().split("/") if segment]
    for segment in segments[:MAX_SCOPE_DEPTH]:
        scopes.append(f"{scopes[-1]}{segment}/")
    if query:
        scopes.append(f"{scopes[-1]}?{query.rstrip('/')}")
    return scopes


def with_fragment(address: str) -> str | None:
    """Normalised, but with its fragment, which can be part of an imported row's URL."""
    url = normalize(address, "about:blank")
    if url is None or not (fragment := address.partition("#")[2]):
        return url
    return ada_url.join_url(url, f"#{fragment}")


def preference(url: str) -> tuple[bool, int, bool, str]:
    """Among URLs of the same content the least is the one to show, whichever was crawled first."""
    return "?" in url, len(url.partition("://")[2]), url.startswith("http:"), url


def digest(*parts: str) -> str:
    """A short, stable id. The engine's own ids hold only 512 bytes."""
    return xxhash.xxh3_128_hexdigest("\0".join(parts).encode(errors="surrogatepass"))
