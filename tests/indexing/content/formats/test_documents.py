import json
import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from indexing.content.formats import file_type, read_document
from indexing.content.formats.document import MAX_TEXT_CHARACTERS, Passage, Unreadable
from indexing.content.formats.kinds import OLE_MAGIC
from tests.files import docx, odt, pdf, pptx, xlsx, zipped
from tests.silk import SHARED_DATA

DOCUMENTS = SHARED_DATA / "documents"
LOCKED_OFFICE_FILE = OLE_MAGIC + bytes(500) + "EncryptedPackage".encode("utf-16-le")
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
BUILDERS = {
    "pdf": lambda text: pdf([text]),
    "docx": lambda text: docx([text]),
    "pptx": lambda text: pptx([("", text)]),
    "xlsx": lambda text: xlsx([[text]]),
    "odt": lambda text: odt([text]),
    "rtf": lambda text: b"{\\rtf1 %s}" % text.encode("cp1252"),
}


def texts(document):
    return [("# " if passage.is_heading else "") + passage.text for passage in document.passages]


@pytest.mark.skipif(not DOCUMENTS.is_dir(), reason="../shared/data/documents is absent")
def test_published_documents_yield_their_phrase():
    cases = json.loads((DOCUMENTS / "expected.json").read_text())
    assert len(cases) == 29
    for case in cases:
        body, kind = (DOCUMENTS / case["file"]).read_bytes(), case["file"].rpartition(".")[2]
        assert file_type("http://site.test/get", "text/html", body) == kind, case["file"]
        if kind != "html":
            assert case["phrase"] in " ".join(texts(read_document(kind, body, ""))), case["file"]


@pytest.mark.parametrize("kind", BUILDERS)
@pytest.mark.parametrize("content_type", ["", "application/octet-stream", "application/zip", "text/html"])
def test_magic_bytes_beat_the_label(kind, content_type):
    body = BUILDERS[kind]("Café silk")
    assert file_type("http://site.test/a.txt", content_type, body) == kind
    assert texts(read_document(kind, body, content_type)) == ["Café silk"]


@pytest.mark.parametrize(
    ("path", "content_type", "body", "kind"),
    [
        ("a.pdf", "Text/HTML; charset=utf-8", b"Please sign in", "html"),
        ("a.pdf", "application/pdf", b"<!DOCTYPE html><p>Gone", "html"),
        ("a", "", "<html>".encode("utf-16"), "html"),
        ("a.MD?raw=1", "text/plain", b"# Title", "md"),
        ("a.md", "application/octet-stream", b"<meta charset=utf-8>", "md"),
        ("a", "text/markdown", b"# Title", "md"),
        ("a.log", "text/plain", b"words", "txt"),
        ("a.txt", "", "words".encode("utf-16"), "txt"),
        ("v1.2/README", "application/octet-stream", b"words", "txt"),
        ("a.docx", "application/octet-stream", LOCKED_OFFICE_FILE, "docx"),
        ("a.xlsx", "", b"PK\x03\x04cut short", "xlsx"),
        ("a.doc", "application/msword", OLE_MAGIC, None),
        ("a.zip", "application/zip", zipped({"a.txt": "words"}), None),
        ("a.epub", "", zipped({"mimetype": "application/epub+zip"}), None),
        ("a", "text/html", PNG, None),
        ("a.txt", "image/png", PNG, None),
        ("a.css", "text/css", b"p {}", None),
        ("a.js", "text/plain", b"let a", None),
        ("a", "application/json", b"{}", None),
        ("a.svg", "image/svg+xml", b"<svg><title>a</title>", None),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else None,
)
def test_file_type(path, content_type, body, kind):
    assert file_type(f"http://site.test/{path}", content_type, body) == kind


def test_html_loads_no_format_library():
    script = (
        "import sys; from indexing.content.formats import file_type; file_type('', 'text/html', b'<p>');"
        "print({'pypdfium2', 'striprtf', 'markdown_it', 'lxml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_pdf_lines_become_paragraphs_on_their_page():
    first = "# Silk\nA well-known spider spins a drag-\nline as it walks, and a well-\nknown web.\n\nIt rests."
    body = pdf([first, "", "2 Eggs\nThey hatch\nin spring."], outline=[("Eggs", 3), ("Preface", 1)])
    assert read_document("pdf", body, "").passages == (
        Passage("Preface", True, "page=1"),
        Passage("Silk", False, "page=1"),
        Passage("A well-known spider spins a dragline as it walks, and a well-known web.", False, "page=1"),
        Passage("It rests.", False, "page=1"),
        Passage("2 Eggs", True, "page=3"),
        Passage("They hatch in spring.", False, "page=3"),
    )


@pytest.mark.parametrize("junk", ["", "Microsoft Word - x.doc", "untitled", "final_v2.indd", "Slide 1", "042"])
def test_a_junk_pdf_title_gives_way_to_the_largest_or_first_line(junk):
    assert read_document("pdf", pdf(["Draft\n# Orb\n# webs\nText"], junk), "").title == "Orb webs"
    assert read_document("pdf", pdf(["Orb webs\nText"], junk), "").title == "Orb webs"


def test_short_pdf_paragraphs_stay_apart():
    body = pdf(["One\nline\n\nTwo\n\nThree"])
    assert texts(read_document("pdf", body, "")) == ["One line", "Two", "Three"]


def test_pdf_metadata_and_links():
    page = "See https://a.test/x_(y). (Or www.b.test/c), since 1999."
    document = read_document(
        "pdf", pdf([page], "Node.js", [("../next.html", "Next part")], created="D:20240506140000+02'00'"), ""
    )
    assert (document.title, document.published) == ("Node.js", datetime(2024, 5, 6, 12, tzinfo=UTC))
    assert dict(document.links) == {
        "../next.html": "Next part",
        "https://a.test/x_(y)": "",
        "http://www.b.test/c": "",
    }
    assert read_document("pdf", pdf([page], created="D:19700101"), "").published is None


def test_docx_headings_tables_text_boxes_and_links():
    box = "<w:p><w:r><w:t>Boxed</w:t></w:r></w:p>"
    xml = (
        "<w:tbl><w:tr><w:tc><w:p><w:t>a</w:t></w:p></w:tc><w:tc><w:p><w:t>b</w:t></w:p></w:tc></w:tr></w:tbl>"
        f"<w:p><w:t>dr</w:t><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback>"
        "<w:delText>deleted</w:delText><w:t>ag</w:t><w:tab/><w:t>line</w:t></w:p>"
    )
    document = read_document("docx", docx(["# Silk"], "Document1", [("https://a.test/", "More")], xml=xml), "")
    assert texts(document) == ["# Silk", "More", "a | b", "Boxed", "drag line"]
    assert (document.title, document.links) == ("Silk", (("https://a.test/", "More"),))


def test_slides_come_in_their_shown_order():
    document = read_document("pptx", pptx([("One", "a"), ("Two", "b")], "PowerPoint Presentation"), "")
    assert (document.title, texts(document)) == ("One", ["# One", "a", "# Two", "b"])


def test_cells_read_as_they_are_shown():
    xml = '<row><c s="1"><v>45418</v></c><c/><c><f>A1*2</f><v>8</v></c><c t="e"><v>#N/A</v></c></row>'
    document = read_document("xlsx", xlsx([["Orb_x000D_web", 0.1 + 0.2, 7]], "Survey", sheet="May", xml=xml), "")
    assert (document.title, texts(document)) == ("Survey", ["# May", "Orb web | 0.3 | 7", "2024-05-06 | 8"])


def test_odt_notes_spaces_and_links():
    xml = (
        "<tracked-changes><p>deleted</p></tracked-changes>"
        "<p>Orb<s/>web<note><note-citation>1</note-citation><note-body><p>Note</p></note-body></note>"
        '<a xlink:href="../more.html">more</a></p>'
    )
    document = read_document("odt", odt(["# Silk"], "Guide", xml=xml), "")
    assert (document.title, texts(document)) == ("Guide", ["# Silk", "Note", "Orb web more"])
    assert document.links == (("more.html", "more"),)


def test_rtf_metadata_notes_and_links():
    body = (
        rb"{\rtf1\ansi\ansicpg1251{\info{\title \'d8\'b8\'eb\'ea}{\creatim\yr2024\mo5\dy6}}"
        rb'{\field{\*\fldinst{HYPERLINK "https://a.test/"}}{\fldrslt web}} \u-10179?\u-8841?\par '
        rb"a\cell b\cell\row{\footnote Note\par}{\shp{\*\shpinst{\sp{\sn x}}{\shptxt Boxed}}}}"
    )
    document = read_document("rtf", body, "")
    assert (document.title, document.published) == ("Шёлк", datetime(2024, 5, 6, tzinfo=UTC))
    assert texts(document) == ["web 🕷", "a | b", "Note", "Boxed"]
    assert document.links == (("https://a.test/", ""),)


@pytest.mark.parametrize(
    ("encoding", "content_type"), [("utf-8", ""), ("utf-16", ""), ("koi8-r", "text/plain; charset=koi8-r")]
)
def test_plain_text(encoding, content_type):
    body = "Шелк\r\n====\r\n \r\nOne\r\ntwo\r\n\r\nThree".encode(encoding)
    document = read_document("txt", body, content_type)
    assert (document.title, texts(document)) == ("Шелк", ["# Шелк", "One two", "Three"])


def test_markdown_loses_its_markup_only():
    body = (
        b'---\ntitle: "Guide"\ndate: 2024-05-06\n---\n# Si*lk*\n[The `web`](a.md) ![a photo](b.png)\n\n'
        b"a | b\n--|--\n1 | 2\n\n- x\n- y\n\n```\nv<int>\n```\n<div>Raw<script>no</script></div>"
    )
    document = read_document("md", body, "")
    assert texts(document) == ["# Silk", "The web a photo", "a | b", "1 | 2", "x", "y", "v<int>", "Raw"]
    assert (document.title, document.published) == ("Guide", datetime(2024, 5, 6, tzinfo=UTC))
    assert document.links == (("a.md", "The web"),)


@pytest.mark.parametrize(
    ("kind", "body", "reason"),
    [
        ("pdf", pdf(["Secret"], encrypted=True), "is encrypted"),
        ("pdf", pdf([""], outline=[("Cover", 1)]), "has no text: it may be a scan"),
        ("pdf", b"%PDF-1.4 and no more", "is broken"),
        ("xlsx", LOCKED_OFFICE_FILE, "is encrypted"),
        ("odt", zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "is encrypted"),
        ("docx", OLE_MAGIC, "Office 97 to 2003"),
        ("docx", docx(["Silk"])[:200], "is broken"),
        ("docx", docx([" "]), "has no text"),
        ("rtf", b"words", "is broken"),
        ("txt", b"", "is empty"),
        ("exe", b"MZ", "cannot be read"),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else None,
)
def test_an_unreadable_file_says_why(kind, body, reason):
    with pytest.raises(Unreadable, match=reason):
        read_document(kind, body, "")


def test_a_zip_bomb_is_refused():
    with pytest.raises(Unreadable, match="unpacks to more than 50 MB"):
        read_document("docx", docx(xml="<w:p/>" * 10_000_000), "")


def test_reading_stops_at_the_text_limit():
    # Reading on would meet the broken XML at the end.
    body = xlsx([["silk" * 250]] * 6000, xml="<row><broken")
    assert sum(map(len, texts(read_document("xlsx", body, "")))) == MAX_TEXT_CHARACTERS


@pytest.mark.parametrize("kind", BUILDERS)
def test_damage_gives_text_or_a_reason(kind):
    chance = random.Random(1)
    for _ in range(100):
        body = bytearray(BUILDERS[kind]("Orb webs"))
        body[chance.randrange(len(body))] = chance.randrange(256)
        assert file_type(f"http://site.test/a.{kind}", "", bytes(body)) in (kind, None)
        try:
            assert read_document(kind, bytes(body), "").passages
        except Unreadable as reason:
            assert str(reason).startswith(("is ", "has ", "unpacks "))
