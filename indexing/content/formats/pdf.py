"""PDF: paragraphs by page, rebuilt from where each line stands."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_low

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from indexing.content.formats.document import Unreadable
from indexing.content.formats.draft import Draft, tidy

_LINE_END_HYPHEN = r"(?<!\w)(\w++)[\x02\ufffe]\s*(?=(\w+))"  # as PDFium marks it
_UNSPACED_SCRIPT = r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
_DATE = r"(?:D:)?(\d{8})(\d{6}|\d{4})?(?:([+-]\d\d)'?(\d\d)?)?"
_MAX_HEADING_LINES = 3


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    size: float
    drop: float  # how far it stands below the line before, in font sizes


def read(body: bytes, content_type: str, draft: Draft) -> None:
    try:
        document = pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("is encrypted") from None
        raise
    with closing(document):
        outline: dict[int, list[str]] = defaultdict(list)
        with suppress(UnicodeError):  # bad metadata must not cost the text
            _read_metadata(document, draft)
        with suppress(UnicodeError):
            for bookmark in document.get_toc():
                if (destination := bookmark.get_dest()) is not None:
                    outline[destination.get_index()].append(tidy(bookmark.get_title()))
        damaged_pages = 0
        for index in range(len(document)):
            try:
                with closing(document[index]) as page:
                    _read_page(page, f"page={index + 1}", outline[index], draft)
            except pdfium.PdfiumError:
                damaged_pages += 1
    if not draft.passages:
        raise Unreadable("is broken" if damaged_pages else "has no text: it may be a scan")


def _read_metadata(document: pdfium.PdfDocument, draft: Draft) -> None:
    if date := re.match(_DATE, document.get_metadata_value("CreationDate")):
        day, time, zone_hours, zone_minutes = date.groups("")
        draft.offer_date(f"{day}T{time or '00'}{zone_hours}{zone_minutes}")
    draft.offer_title(document.get_metadata_value("Title"))


def _read_page(page: pdfium.PdfPage, anchor: str, outline: list[str], draft: Draft) -> None:
    text_page = page.get_textpage()
    lines = list(_lines(text_page))
    if not draft.passages:
        _offer_title(lines, draft)
    for href, text in _links(page, text_page):
        draft.link(href, text)
    drops = sorted(line.drop for line in lines[1:] if line.drop > 0.8) or [1.2]
    # The lower quartile, because among short paragraphs most drops are gaps.
    spacing = min(drops[(len(drops) - 1) // 4], 2.4)
    unmatched = {_heading_key(title): title for title in outline}
    passages, start, index = [], 0, 0
    while index < len(lines):
        spans = (lines[index : index + count] for count in range(1, _MAX_HEADING_LINES + 1) if unmatched)
        heading = next((span for span in spans if unmatched.pop(_heading_key(_join(span)), None)), None)
        if heading:
            passages += [
                *((text, False) for text in _paragraphs(lines[start:index], spacing)),
                (_join(heading), True),
            ]
            start = index + len(heading)
        index = max(index + 1, start)
    passages += [(text, False) for text in _paragraphs(lines[start:], spacing)]
    # A scan's bookmarks are not its text.
    for text, is_heading in [*((title, True) for title in unmatched.values() if lines), *passages]:
        draft.add(text, is_heading, anchor)


def _lines(text_page: pdfium.PdfTextPage) -> Iterator[_Line]:
    page_text = text_page.get_text_range(errors="replace")
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    offset, last_x, last_y = 0, 0.0, 0.0

    def locate(text_index: int) -> int:
        index: int = raw.FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        return index

    def mend(found: re.Match[str]) -> str:
        is_compound = not found[2][0].islower() and not found[1].isupper()
        return f"{found[1]}-" if is_compound or f"{found[1]}-{found[2]}" in page_text else found[1]

    for line in page_text.split("\r\n"):
        length = len(line.encode("utf-16-le")) // 2  # PDFium counts UTF-16 units
        if text := line.replace("\ufffd", "").strip():
            # A line's first character is often a bullet or a drop capital, of another size.
            middle = locate(offset + len(line[: len(line.rstrip()) // 2 + 1].rstrip() or line.rstrip()) - 1)
            raw.FPDFText_GetMatrix(text_page, middle, matrix)
            scale = math.hypot(matrix.c, matrix.d) or 1
            size = abs(raw.FPDFText_GetFontSize(text_page, middle)) * scale or 1
            locate(offset + len(line) - len(line.lstrip()))
            # Measured along the text's own upright, so that rotated pages work too.
            drop = ((last_x - x.value) * matrix.c + (last_y - y.value) * matrix.d) / scale / size
            locate(offset + length - (len(line) - len(line.rstrip())) - 1)
            last_x, last_y = x.value, y.value
            if not text.isprintable():
                text = re.sub(_LINE_END_HYPHEN, mend, text)
            text = re.sub("[ﬀ-ﬆ]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
            yield _Line(text, round(size, 1), drop)
        offset += length + 2


def _paragraphs(lines: list[_Line], spacing: float) -> Iterator[str]:
    if not lines:
        return
    width = median_low(len(line.text) for line in lines)
    start = 0
    for index, (above, line) in enumerate(pairwise(lines), 1):
        ends_sentence = above.text.endswith(tuple(".!?:。！？"))
        is_new_line = abs(line.drop) > 0.6  # not a superscript or subscript
        if is_new_line and (
            line.drop > spacing * (1.5 if line.text[0].islower() else 1.2)
            or (not line.text[0].islower() and abs(line.size - above.size) > 0.15 * line.size)
            or (ends_sentence and (line.drop < 0 or len(above.text) < 0.8 * width))
            or line.text[0] in "•◦▪●\uf0b7"
        ):
            yield _join(lines[start:index])
            start = index
    yield _join(lines[start:])


def _join(lines: list[_Line]) -> str:
    text = "\n".join(line.text for line in lines)
    return re.sub(rf"\n(?:(?<={_UNSPACED_SCRIPT}\n)(?={_UNSPACED_SCRIPT})|(?<=\w[-\xad]\n))", "", text)


def _heading_key(text: str) -> str:
    """Bookmarks often leave out the section number that the page shows."""
    return re.sub(r"^[\W\d]+|\W", "", text).casefold() or text


def _offer_title(lines: list[_Line], draft: Draft) -> None:
    """The largest type on the page, and the earliest among equals."""
    runs = [list(run) for _, run in groupby(lines, lambda line: line.size)]
    for run in sorted(runs, key=lambda run: -run[0].size)[:3]:
        stands_out = len(runs) > 1 and len(run) <= _MAX_HEADING_LINES
        title = _join(run) if stands_out else run[0].text
        if len(title) > 1:  # not a drop capital
            draft.offer_title(title)


def _links(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> Iterator[tuple[str, str]]:
    position, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and (length := raw.FPDFAction_GetURIPath(page.pdf, action, None, 0)):
            href = ctypes.create_string_buffer(length)
            raw.FPDFAction_GetURIPath(page.pdf, action, href, length)
            raw.FPDFLink_GetAnnotRect(link, box)
            bottom, top = sorted((box.bottom, box.top))
            yield (
                href.value.decode(errors="replace"),
                text_page.get_text_bounded(box.left, bottom, box.right, top),
            )
