"""Data with no pages, read into rows.

The data is read twice. The first pass finds repeated ids and mistyped mappings before any row is stored.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from config.errors import SilklineError
from indexing.content.copies import MAX_HTML_BYTES
from indexing.jobs.importing.access_words import NO, YES, folded
from indexing.jobs.importing.columns import Columns
from indexing.jobs.importing.entries import Entry, file_entries, json_entries
from indexing.jobs.importing.identity import check_exact, row_id, row_key, row_url
from indexing.jobs.importing.markup import flat, page_html
from indexing.jobs.importing.options import ACCESS_FIELDS, NO_OPTIONS, ImportOptions
from indexing.jobs.importing.repeats import Claim, Repeats
from indexing.jobs.importing.row_access import row_access
from indexing.records.access import INHERITED, Access
from indexing.records.site import IMPORTED

_COLUMNS_LISTED = 30


class BadRow(SilklineError):
    pass


@dataclass(frozen=True, slots=True)
class Row:
    key: str  # the address of its id, or else its URL
    url: str
    html: str | None = None  # None deletes it
    access: Access = INHERITED
    is_markup: bool = False  # its HTML came from outside, and so is parsed in a worker


Numbered = tuple[int, Row | BadRow]


def read_rows(
    stream: BinaryIO, name: str, deleting: bool = False, options: ImportOptions = NO_OPTIONS
) -> Iterator[Numbered]:
    """JSON Lines, a JSON list or CSV. A key comes again only as a deletion, or after one."""
    if not stream.seekable():
        with tempfile.TemporaryFile() as spooled:
            shutil.copyfileobj(stream, spooled)
            spooled.seek(0)
            yield from read_rows(spooled, name, deleting, options)
        return
    start = stream.tell()

    def entries() -> Iterator[Entry]:
        stream.seek(start)
        return file_entries(stream, name, options)

    yield from _rows(entries, name, deleting, options)


def from_json(data: Any, deleting: bool = False, options: ImportOptions = NO_OPTIONS) -> Iterator[Numbered]:
    """One object, a list of them, or a list under "documents"."""
    return _rows(lambda: json_entries(data), "The request", deleting, options)


def _rows(
    entries: Callable[[], Iterator[Entry]], name: str, deleting: bool, options: ImportOptions
) -> Iterator[Numbered]:
    gives_way_to = _survey(entries(), name, deleting, options)
    for entry in entries():
        row: Row | BadRow
        try:
            row = _Draft(entry, deleting, options).row()
        except SilklineError as error:
            row = BadRow(entry.problem or str(error))
        except RecursionError:
            row = BadRow("it is nested too deeply")
        if isinstance(row, Row) and (other := gives_way_to.get(entry.line)):
            what = "id" if row.key.startswith(IMPORTED) else "url"
            why = "" if other < entry.line else ", and may be more private"
            row = BadRow(f"line {other} has the same {what}{why}")
        yield entry.line, row


def _survey(entries: Iterator[Entry], name: str, deleting: bool, options: ImportOptions) -> dict[int, int]:
    """Check that the options' columns exist, and return the lines that give way to another with the same key."""
    repeats, missing = Repeats(), set(options.columns)
    found: set[str] = set()
    for entry in entries:
        try:
            draft = _Draft(entry, deleting, options)
            missing -= draft.columns.names
            if missing and len(found) < _COLUMNS_LISTED:
                found |= draft.columns.names
            repeats.add(entry.line, draft.identity().key, draft.claim())
        except (SilklineError, RecursionError):
            continue  # the second pass reports it
    if missing and found:
        listed = ", ".join(sorted(found)[:_COLUMNS_LISTED])
        raise SilklineError(f"{name} has no column {min(missing)!r}; it has {listed}")
    return repeats.refused()


class _Draft:
    """An entry on its way to a row. Each step raises SilklineError with the cause for refusing it."""

    def __init__(self, entry: Entry, deleting: bool, options: ImportOptions) -> None:
        self._entry, self._deleting, self._options = entry, deleting, options
        self.columns = Columns(entry.values, options)

    def row(self) -> Row:
        if self._entry.problem:
            raise SilklineError(self._entry.problem)
        if self._is_deletion():
            return self.identity()
        access, place, fields = self._access(), self.identity(), self.columns.fields
        identifier = row_id(fields.get("id"))
        check_exact(identifier)
        html = page_html(fields, self.columns.others, identifier or place.url)
        if len(html) > MAX_HTML_BYTES // 2:
            raise SilklineError(f"it has more than {MAX_HTML_BYTES // 2:,} characters")
        return Row(place.key, place.url, html, access, fields.get("html") is not None)

    def identity(self) -> Row:
        """The row with only its key and URL."""
        url = row_url(self.columns.fields.get("url"))
        key = row_key(row_id(self.columns.fields.get("id")), url)
        return Row(key, url or key)

    def claim(self) -> Claim:
        if self._entry.problem:
            return Claim.UNCLEAR
        try:
            return Claim.DELETE if self._is_deletion() else Claim.of(self._access())
        except SilklineError:
            return Claim.UNCLEAR

    def _is_deletion(self) -> bool:
        if self.columns.repeated:
            raise SilklineError(f"it has {self.columns.repeated[0]!r} twice")
        value = self.columns.fields.get("delete")
        if self._deleting or value is True:
            return True
        word = folded(flat(value))
        if not word or word in NO:
            return False
        if "delete" not in self._options.columns.values():
            raise SilklineError("only JSON's true deletes a row unasked: use --map delete=delete, or --text delete")
        if word not in YES:
            raise SilklineError(f"delete must be true or false, not {word[:40]!r}")
        return True

    def _access(self) -> Access:
        self.columns.check()
        # Whichever cell was left out, those after it have moved.
        if self._entry.is_short and any(name in self.columns.given for name in ACCESS_FIELDS):
            raise SilklineError("it has fewer cells than the header, so who may read it is not certain")
        return row_access(self.columns.given, self._options.access)
