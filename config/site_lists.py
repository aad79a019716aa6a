"""The files that `silkline site add` takes: lists of addresses, spreadsheet exports and OPML."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ada_url import join_url
from lxml import etree
from w3lib.encoding import html_to_unicode

from config.errors import SilklineError
from config.site_url import hide_credentials, site_url

_QUOTES = "\"'“”‘’<> \t\u00a0\u200b\ufeff"
# A bare word is far more often a name or a note than a host.
_ADDRESS = r"(?i)\S*://|localhost\b|[^\s/]*(?:\w\.\w|:\d)[^\s/]*(?:/|$)|[\w-]+/$"
# Column titles, the most telling first: beside "URL", a "Site" column holds names.
_URL_TITLES = (
    r"(?i)(?:[a-z]+[ _-]?)?ur[li]s?",
    r"(?i)(?:web ?)?(?:add?ress?e?s?|links?|domains?|hosts?|home ?pages?)",
    r"(?i)(?:web ?)?(?:sites?|pages?)",
)

_Row = tuple[int, list[str]]  # line number, cells


@dataclass(frozen=True)
class ListedSite:
    url: str
    feed: str = ""


def read_site_list(data: bytes, name: str) -> list[ListedSite]:
    """The sites in a file, in order and without repeats. `name` is the file's name, for messages."""
    text = html_to_unicode(None, data)[1]
    if "\0" in text:
        raise SilklineError(f"{name} is not a text file: save it as CSV, plain text or OPML, in UTF-8")
    is_xml = re.match(r"(?i)\s*<(?:[?!]|opml|html)", text)
    sites = list(dict.fromkeys(_opml_sites(text, name) if is_xml else _table_sites(text, name)))
    if not sites:
        raise SilklineError(f"{name} lists no sites")
    return sites


def _url_at(value: str, name: str, line: int | None) -> str:
    try:
        return site_url(value)
    except SilklineError as error:
        raise SilklineError(f"{name}, line {line}: {error}") from None


def _opml_sites(text: str, name: str) -> Iterator[ListedSite]:
    # Feed readers export raw ampersands, and a stray line before the declaration is common.
    text = re.sub(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", "&amp;", text)
    text = re.sub(r"<\?xml\s[^>]*>", "", text, count=1)
    try:
        root = etree.fromstring(text, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise SilklineError(f"{name}, line {error.lineno}: this is not valid OPML ({error.msg})") from None
    if etree.QName(root).localname.lower() != "opml":
        raise SilklineError(f"{name} is neither OPML nor a list of addresses")
    for outline in root.iter("{*}outline"):
        values = {str(key).lower(): str(value).strip() for key, value in outline.items()}
        line: int | None = outline.sourceline  # type: ignore[assignment]
        if feed := values.get("xmlurl", ""):
            feed = _url_at(re.sub(r"^feed:(?://)?", "", feed), name, line)
        if page := values.get("htmlurl") or values.get("url"):
            yield ListedSite(_url_at(page, name, line), feed)
        elif feed:
            yield ListedSite(join_url(feed, "/"), feed)


def _table_sites(text: str, name: str) -> Iterator[ListedSite]:
    column, rows = _url_column(_rows(text, name))
    for line, cells in rows:
        value = cells[column] if column < len(cells) else ""
        value = re.sub(r"\s+#.*", "", value).strip(_QUOTES)
        if not value:
            shown = hide_credentials(", ".join(filter(None, cells)))
            raise SilklineError(f"{name}, line {line}: {shown!r} has no address in column {column + 1}")
        url = _url_at(value, name, line)
        if not re.match(_ADDRESS, value) or re.search(r"\s(?:\S+://|www\.)|[,;](?:\s|https?://)", value):
            raise SilklineError(
                f"{name}, line {line}: {hide_credentials(value)!r} is not one web address;"
                " write one a line, such as https://example.org/docs/"
            )
        yield ListedSite(url)


def _rows(text: str, name: str) -> list[_Row]:
    # Comments are emptied, not dropped, so that line numbers hold.
    lines = ["" if re.match(r'\s*"?#(?![,;\t])|sep=.$', line) else line.rstrip() for line in text.splitlines()]
    reader = csv.reader(lines, delimiter=_delimiter(list(filter(None, lines)), name), skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in reader:
            cells = [cell.strip(_QUOTES) for cell in row]
            if any(cells):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SilklineError(f"{name}, line {line}: {error}; is a quote left open?") from None
    return rows


def _delimiter(lines: list[str], name: str) -> str:
    """Commas and semicolons are legal in URLs, so they split only what is plainly a table."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    counts = {mark: sum(mark in line.strip() for line in unquoted) for mark in "\t;,|"}
    mark = max(counts, key=counts.__getitem__)
    is_table = (
        name.lower().endswith(".csv")
        or counts[mark] == len(lines) > 1
        or any(mark in line and _titled_column(line.split(mark)) is not None for line in lines[:10])
    )
    return mark if is_table else "\t"


def _titled_column(cells: list[str]) -> int | None:
    titles = [cell.strip(_QUOTES + ":") for cell in cells]
    columns = (i for pattern in _URL_TITLES for i, title in enumerate(titles) if re.fullmatch(pattern, title))
    return next(columns, None)


def _url_column(rows: list[_Row]) -> tuple[int, list[_Row]]:
    """Which column holds the addresses, and the rows below any title and header."""
    start = 0
    for index, (_, cells) in enumerate(rows):
        addresses = [i for i, cell in enumerate(cells) if re.match(_ADDRESS, cell)]
        if addresses:
            return next((i for i in addresses if "://" in cells[i]), addresses[0]), rows[start:]
        if (column := _titled_column(cells)) is not None:
            below = rows[index + 1 :]
            if not below or any(re.match(_ADDRESS, cell) for cell in below[0][1][column : column + 1]):
                return column, below
            start = index + 1
        elif not start and sum(map(bool, cells)) > 1:  # a header in words that we do not know
            start = index + 1
    return 0, rows[start:]
