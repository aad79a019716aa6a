"""Who a single-sign-on proxy says that the visitor is."""

import re

import orjson
from werkzeug.datastructures import Headers

from config.errors import SilklineError
from config.web import SignOnSettings
from indexing.records.access import Audience

_SEPARATORS = {"comma": ",", "pipe": "|", "semicolon": ";"}
_BLANKS = " \t"  # not Unicode's other spaces, with which one name could pass for another


def signed_on(headers: Headers, settings: SignOnSettings) -> Audience | None:
    name = _text(headers, settings.user_header)
    if not name:
        return None
    groups = _groups(_text(headers, settings.groups_header), settings)
    return Audience(name, groups, is_admin=name in settings.admin_users or not groups.isdisjoint(settings.admin_groups))


def _text(headers: Headers, name: str) -> str:
    return headers.get(name, "").encode("latin-1", "replace").decode(errors="replace").strip(_BLANKS)


def _groups(header: str, settings: SignOnSettings) -> frozenset[str]:
    """A header in another format than the configured one is refused, since any guess could split a name."""
    listed = _json_list(header)
    if settings.groups_format == "json":
        if header and listed is None:
            raise SilklineError(f"{settings.groups_header} must be one JSON list of names: see sign_on.groups_format")
        return frozenset(listed or ())
    if listed:
        raise SilklineError(f'{settings.groups_header} is a JSON list: set sign_on.groups_format = "json"')
    # A separator in quotes, or after a backslash as in an LDAP name, is part of the name.
    names = re.findall(rf'(?:\\.|"(?:\\.|[^"\\])*"?|[^{_SEPARATORS[settings.groups_format]}])+', header)
    return frozenset(name.strip(_BLANKS) for name in names) - {""}


def _json_list(header: str) -> list[str] | None:
    try:
        value = orjson.loads(header)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, list) and all(isinstance(name, str) for name in value) else None
