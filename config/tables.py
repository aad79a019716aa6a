"""CSV as spreadsheets really save it: any delimiter, a byte-order mark, title rows and blank rows."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import BinaryIO

from w3lib.encoding import read_bom

from config.errors import SilklineError

MAX_CELL_CHARACTERS = 20_000_000
_HEADER_WITHIN = 20
_LONGEST_TITLE = 200
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class CsvRecord:
    line: int
    titles: Sequence[str] = ()  # as the header has them; a fourth column with none is "unnamed_4"
    cells: Sequence[str] = ()
    problem: str = ""
    is_short: bool = False  # it ends before the last column that has a title

    @property
    def values(self) -> dict[str, str]:
        """The cells that hold something, by column name."""
        return {column_name(title): cell for title, cell in zip(self.titles, self.cells, strict=False) if cell}


def text_lines(stream: BinaryIO) -> Iterator[str]:
    """UTF-8, or what a byte-order mark says. Bytes that are neither are kept for `is_garbled` to find."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    encoding, mark = read_bom(buffered.peek(4))
    buffered.read(len(mark or b""))
    text = io.TextIOWrapper(buffered, encoding or "utf-8", "surrogateescape", newline="")
    try:
        yield from iter(text.readline, "")
    except UnicodeError as error:
        raise SilklineError(f"the file is cut off, or is not the {encoding} that it starts as") from error
    finally:
        if not stream.closed:  # the wrappers would close it, and its owner may read it again
            text.detach()
            buffered.detach()


def is_garbled(text: str) -> bool:
    return "\0" in text or _UNDECODED.search(text) is not None


def column_name(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip(" \t\xa0\u200b\ufeff#:*").casefold())


def read_table(
    lines: Iterator[str], name: str, is_header: Callable[[list[str]], bool], wanted: str, known: Collection[str] = ()
) -> Iterator[CsvRecord]:
    """The rows below the first line that `is_header` accepts, whichever delimiter it takes to see it.

    `known` holds the usual column names, which tell a header from a title or a row that has one such word.
    """
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    top = list(islice(lines, _HEADER_WITHIN))
    if any("\0" in line for line in top):
        raise SilklineError(f"{name} is not a text file: save it as CSV in UTF-8")
    readings = [_Header.of(number, line, is_header) for number, line in enumerate(top, 1) if line.strip(",;\t| \r\n")]
    for header, below in zip_longest(readings, readings[1:]):
        if not is_header(header.columns):
            continue
        is_outdone = below and _count(below.columns, known) > _count(header.columns, known)
        if is_outdone and _is_heading(below.columns, is_header, known):
            continue
        if any(map(is_garbled, header.titles)):
            raise SilklineError(f"{name}, line {header.line}: it is not UTF-8: save the file as CSV UTF-8")
        if twice := [column for column in header.columns if column and header.columns.count(column) > 1]:
            raise SilklineError(f"{name}, line {header.line}: there are two columns named {twice[0]!r}")
        records = _split(chain(top[header.line :], lines), header)
        return _checked(records, header, is_header, {*known, *header.columns} - {""})
    raise SilklineError(f"{name} has no header row with {wanted}")


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    delimiter: str
    titles: list[str]
    columns: list[str]  # up to the last that has a name

    @classmethod
    def of(cls, number: int, line: str, is_header: Callable[[list[str]], bool]) -> "_Header":
        readings = []
        for delimiter in ",;\t|":
            cells = next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
            titles = [cell if column_name(cell) else f"unnamed_{place}" for place, cell in enumerate(cells, 1)]
            readings.append(cls(number, delimiter, titles, _names(cells)))
        return max(readings, key=lambda reading: (is_header(reading.columns), len(reading.titles)))


def _names(cells: Sequence[str]) -> list[str]:
    names = [column_name(cell[:_LONGEST_TITLE]) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _count(names: list[str], known: Collection[str]) -> int:
    return len({name for name in names if name in known})


def _is_heading(names: list[str], is_header: Callable[[list[str]], bool], known: Collection[str]) -> bool:
    """One column name proves nothing: "ID" is also Indonesia."""
    return is_header(names) and next(filter(None, names)) in known and _count(names, known) > 1


def _split(lines: Iterator[str], header: _Header) -> Iterator[CsvRecord]:
    """Each line that a stray quote takes in is reported, since it may have been a row."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text

    reader = csv.reader(watched(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        line = header.line + reader.line_num + 1
        taken.clear()
        try:
            cells = [cell.strip() for cell in next(reader)]
            if len(taken) > 1 and _are_rows(taken, header):
                raise csv.Error("each of those lines looks like a row")
        except StopIteration:
            return
        except csv.Error as error:
            reach = f" on line {line}, and takes in everything up to line {line + len(taken) - 1}"
            problem = f"a quote is left open or misplaced{reach if len(taken) > 1 else ''} ({error})"
            yield from (CsvRecord(number, problem=problem) for number, text in enumerate(taken, line) if text.strip())
        else:
            is_short = len(cells) < len(header.columns)
            yield CsvRecord(line, header.titles, cells, is_short=is_short)


def _are_rows(lines: list[str], header: _Header) -> bool:
    """Two stray quotes make valid CSV of several rows. Each then has every cell, and starts as the others do."""
    rows = [line.split(header.delimiter) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) != len(header.titles) for row in rows):
        return False
    starts = {re.sub(r"\d+|(?<=://).*", "0", row[0]) for row in rows}
    return len(starts) == 1 and "0" in starts.pop()


def _checked(
    records: Iterator[CsvRecord], header: _Header, is_header: Callable[[list[str]], bool], known: Collection[str]
) -> Iterator[CsvRecord]:
    other_header = 0  # its line, in files that were joined
    width = len(header.titles)
    for record in records:
        cells, names = record.cells, _names(record.cells)
        if record.problem:
            yield record
        elif not any(cells):
            continue
        elif names == header.columns:
            other_header = 0
        elif other_header or _is_heading(names, is_header, known):
            other_header = other_header or record.line
            problem = f"line {other_header} is a header with other columns: give its rows a file of their own"
            yield CsvRecord(record.line, problem=problem)
        elif any(cells[width:]):
            yield replace(record, problem=f"it has {len(cells)} cells under {width} columns; is a quote missing?")
        elif any(map(is_garbled, cells)):
            yield CsvRecord(record.line, problem="it is not UTF-8: save the file as CSV UTF-8")
        else:
            yield record
