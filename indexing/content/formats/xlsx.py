"""Excel files, a passage for each row.

Rows are streamed: spreadsheet libraries load a whole sheet first, which defeats the text limit.
"""

import re
from contextlib import suppress
from datetime import date, timedelta

from indexing.content.formats.draft import CELL_SEPARATOR, Draft
from indexing.content.formats.package import Element, Package, attribute, local_name

_BUILT_IN_DATE_FORMATS = ("14", "15", "16", "17", "22")
_DEFAULT_SHEET_NAME = r"(?i)(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист) ?\d*"


def read(body: bytes, content_type: str, draft: Draft) -> None:
    package = Package(body)
    main = package.open_office_file(draft)
    relations = package.relations(main)
    strings = [
        _string(item) for part in package.related(main, "sharedStrings") for item in package.elements(part, "si")
    ]
    date_styles = _date_styles(package, main)
    from_1904 = any(item.get("date1904") in ("1", "true") for item in package.elements(main, "workbookPr"))
    day_zero = date(1904, 1, 1) if from_1904 else date(1899, 12, 30)
    for sheet in package.elements(main, "sheet"):
        relation = relations.get(attribute(sheet, "id"))
        if relation is None or sheet.get("state", "visible") != "visible":
            continue
        if not re.fullmatch(_DEFAULT_SHEET_NAME, name := sheet.get("name", "")):
            draft.add(name, is_heading=True)
        for href in package.related(relation.target, "hyperlink"):
            draft.link(href, "")
        for row in package.elements(relation.target, "row"):
            cells = [_cell_text(cell, strings, date_styles, day_zero) for cell in row]
            draft.add(CELL_SEPARATOR.join(filter(None, cells)))


def _string(item: Element) -> str:
    # <rPh> holds a pronunciation guide, which is not shown.
    texts = [child.findtext("{*}t") if child.tag[-2:] == "}r" else child.text for child in item]
    text = "".join(filter(None, texts))
    return re.sub(r"_x([\dA-F]{4})_", lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _date_styles(package: Package, main: str) -> set[str | None]:
    formats, styles = set(_BUILT_IN_DATE_FORMATS), set[str | None]()
    for part in package.related(main, "styles"):
        for element in package.elements(part, "numFmt", "cellXfs"):
            if local_name(element) == "cellXfs":
                styles = {str(i) for i, style in enumerate(element) if style.get("numFmtId") in formats}
            elif re.search("(?i)[dy]", re.sub(r'"[^"]*"|\[[^]]*\]|\\.', "", element.get("formatCode", ""))):
                formats.add(element.get("numFmtId", ""))
    return styles


def _cell_text(cell: Element, strings: list[str], date_styles: set[str | None], day_zero: date) -> str:
    if not len(cell):
        return ""
    kind, content = cell.get("t", "n"), cell[-1]
    if kind == "inlineStr":
        return _string(content)
    if not (value := content.text) or kind == "e" or content.tag[-2:] != "}v":
        return ""
    if kind == "s":
        return strings[int(value)]
    if kind == "b":
        return "TRUE" if value == "1" else "FALSE"
    if kind == "n" and ((is_date := cell.get("s") in date_styles) or "." in value):
        with suppress(ValueError, OverflowError):
            # Excel shows 15 digits, so a stored 0.30000000000000004 reads 0.3.
            return str(day_zero + timedelta(float(value))) if is_date else f"{float(value):.15g}"
    return value
