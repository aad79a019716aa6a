"""One address, as a person types it, to the URL of a site."""

import re

from ada_url import URL, HostType

from config.errors import SilklineError

# In "wiki:8080/docs" the colon starts a port, so "wiki" is no scheme.
_SCHEME = r"(?i)[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))"


def site_url(text: str) -> str:
    return page_url(text).partition("#")[0]


def page_url(text: str) -> str:
    """Normalise an address. With no scheme it is https, but http for localhost and IP addresses."""
    typed = text.strip()
    shown = repr(hide_credentials(typed))
    has_scheme = re.match(_SCHEME, typed) is not None
    if re.match(r"(?i)(?:[a-z][a-z0-9+.-]*://)?[^/?#]*@", typed):
        raise SilklineError(f"{shown} holds a user name or password: put those in the configuration file")
    if has_scheme and not typed.lower().startswith(("http:", "https:")):
        raise SilklineError(f"{shown} is not an http or https address")
    if re.match(r"(?i)(?:https?:/*)?[^/?#]*\s", typed):
        raise SilklineError(f"{shown} is not a web address: its host has a space in it")
    try:
        url = URL(typed if has_scheme else f"http://{typed}")
    except ValueError:
        url = None
    # The URL standard reads each of these slips as a host: "./docs", "2024", "https//a.org", "a.org,b.org".
    if (
        url is None
        or not re.fullmatch(r"\[.+\]|[\w-]+(?:\.[\w-]+)*\.?", url.hostname)
        or (not has_scheme and re.match(r"(?i)/(?!/)|https?/|\d+(?:\.\d+){0,2}(?:[:/]|$)", typed))
        or url.username
        or url.password
    ):
        raise SilklineError(f"{shown} is not a web address such as https://example.org/docs/")
    is_local = url.host_type != HostType.DEFAULT or f".{url.hostname}".endswith(".localhost")
    if not has_scheme and not is_local:
        url = URL(f"https://{typed}")
    return url.href


def hide_credentials(text: str) -> str:
    """Mask up to the last @, since a password may hold any character."""
    return re.sub(r"(?is)^([a-z]+://)?.*@", r"\1***@", text)
