"""CSV as spreadsheets really save it: any delimiter, a byte-order mark, title rows and blank rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

from w3lib.encoding import read_bom

from config.errors import SilklineError

MAX_CELL_CHARACTERS = 20_000_000
_HEADER_WITHIN = 20
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class CsvRecord:
    line: int
    values: dict[str, str]
    problem: str = ""


def text_lines(stream: BinaryIO) -> Iterator[str]:
    """UTF-8, or what a byte-order mark says. Bytes that are neither are kept for `is_garbled` to find."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    encoding, mark = read_bom(buffered.peek(4))
    buffered.read(len(mark or b""))
    return io.TextIOWrapper(buffered, encoding or "utf-8", "surrogateescape", newline="")


def is_garbled(text: str) -> bool:
    return "\0" in text or _UNDECODED.search(text) is not None


def column_name(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip(" \t\xa0\u200b\ufeff#:*").casefold())


def read_table(
    lines: Iterator[str], name: str, is_header: Callable[[list[str]], bool], wanted: str
) -> Iterator[CsvRecord]:
    """The rows below the first line that `is_header` accepts, whichever delimiter it takes to see it."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    top = list(islice(lines, _HEADER_WITHIN))
    if any("\0" in line for line in top):
        raise SilklineError(f"{name} is not a text file: save it as CSV in UTF-8")
    for number, line in enumerate(top, 1):
        readings = ((mark, [*map(column_name, _cells(line, mark))]) for mark in ",;\t|")
        delimiter, columns = max(readings, key=lambda reading: (is_header(reading[1]), len(reading[1])))
        if is_header(columns):
            if twice := [column for column in columns if column and columns.count(column) > 1]:
                raise SilklineError(f"{name}, line {number}: there are two columns named {twice[0]!r}")
            return _rows(chain(top[number:], lines), number, delimiter, columns)
    raise SilklineError(f"{name} has no header row with {wanted}")


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])


def _rows(lines: Iterator[str], offset: int, delimiter: str, columns: list[str]) -> Iterator[CsvRecord]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = offset + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            last = offset + reader.line_num
            reach = f", which takes in everything up to line {last}" if last > line else ""
            yield CsvRecord(line, {}, f"a quote is left open or misplaced{reach} ({error})")
            continue
        if not any(cells) or [*map(column_name, cells[:2])] == columns[:2]:  # blank, or the header again
            continue
        if any(cells[len(columns) :]):
            yield CsvRecord(line, {}, f"it has {len(cells)} cells under {len(columns)} columns; is a quote missing?")
        elif any(map(is_garbled, cells)):
            yield CsvRecord(line, {}, "it is not UTF-8: save the file as CSV UTF-8")
        else:
            yield CsvRecord(line, {column: cell for column, cell in zip(columns, cells, strict=False) if cell})
