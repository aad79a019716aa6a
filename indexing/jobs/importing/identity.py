"""A row's id and URL, and the key that it is stored under."""

import re
from decimal import Decimal
from urllib.parse import quote

from ada_url import URL

from config.errors import SilklineError
from config.site_url import site_url
from indexing.jobs.importing.markup import flat
from indexing.records.site import IMPORTED
from indexing.urls import MAX_URL_LENGTH, normalize

MAX_ID_LENGTH = 200
_EXACT_DIGITS = 15  # what a float is sure to hold
_ROUNDED = re.compile(r"-?\d(?:[.,]\d+)?[eE]\+\d+")


def row_id(value: object) -> str:
    if isinstance(value, Decimal):
        return _number(value)
    return re.sub(r"^(\d+)\.0$", r"\1", flat(value))  # as data frames export whole numbers


def check_exact(identifier: str) -> None:
    """A spreadsheet saves many long numbers as the same 1.23457E+15, and one row would replace another."""
    if _ROUNDED.fullmatch(identifier):
        raise SilklineError("its id is a rounded number, such as 1.2E+15: export the ids as text")


def row_url(value: object) -> str:
    """Normalised as a crawled URL is, but with its fragment, which may be all that tells two rows apart."""
    if not (text := flat(value)):
        return ""
    address = normalize(site_url(text))
    fragment = URL(f"{IMPORTED}#{text.partition('#')[2]}").hash if "#" in text else ""
    if address is None or address.startswith(IMPORTED) or len(address + fragment) > MAX_URL_LENGTH:
        raise SilklineError("its url is too long, or is reserved")
    return address + fragment


def row_key(identifier: str, url: str) -> str:
    if not (identifier or url) or len(identifier) > MAX_ID_LENGTH:
        raise SilklineError(f"it needs a url, or an id of at most {MAX_ID_LENGTH} characters")
    return f"{IMPORTED}id-{quote(identifier, safe='')}" if identifier else url


def _number(value: Decimal) -> str:
    written = str(value)
    if "E" in written and abs(value.adjusted()) >= _EXACT_DIGITS:
        return written
    digits = format(value, "f")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
