"""Builders of small documents for tests."""

import io
import zipfile
from html import escape

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
SLIDES = "http://schemas.openxmlformats.org/presentationml/2006/main"
SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def pdf(pages, title="", links=(), *, outline=(), created="", encrypted=False):
    """Each page is a string of Western European lines; "# " starts a large line, and "" is a blank page.

    `links` are (href, text) pairs, set at the foot of page one. `outline` holds (title, page number) pairs.
    """

    def string(text):
        return f"<{text.encode('cp1252').hex()}>"

    def metadata(text):
        return f"<feff{text.encode('utf-16-be').hex()}>"

    def add(source):
        objects.append(source)
        return f"{len(objects)} 0 R"

    objects = [
        "catalog",
        "page tree",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    kids = []
    for page in pages:
        page_links = [] if kids else links
        stream, annotations, y = "", "", 790
        for line in page.splitlines():
            size = 18 if line.startswith("# ") else 11
            y -= size + 4
            stream += f"BT /F {size} Tf 60 {y} Td {string(line.removeprefix('# '))} Tj ET\n"
        for href, text in page_links:
            y -= 30
            stream += f"BT /F 11 Tf 60 {y} Td {string(text)} Tj ET\n"
            annotations += (
                f"<</Subtype/Link/Border[0 0 0]/Rect[58 {y - 3} 540 {y + 11}]/A<</S/URI/URI{string(href)}>>>>"
            )
        content = add(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        kids.append(
            add(
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
                f"/Contents {content}/Annots[{annotations}]>>"
            )
        )
    bookmark = "null"
    for text, number in reversed(outline):
        bookmark = add(f"<</Title{metadata(text)}/Dest[{kids[number - 1]}/Fit]/Next {bookmark}>>")
    objects[0] = f"<</Type/Catalog/Pages 2 0 R/Outlines {add(f'<</First {bookmark}>>')}>>"
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    trailer = f"/Root 1 0 R/Info {add(f'<</Title{metadata(title)}/CreationDate({created})>>')}"
    if encrypted:
        trailer += f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{end}".encode()


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(paragraphs=(), title="", links=(), *, xml=""):
    """A paragraph that starts with "# " is a heading. `xml` is added to the body as it stands."""

    def run(text):
        return f"<w:r><w:t>{escape(text.removeprefix('# '))}</w:t></w:r>"

    heading = '<w:pPr><w:pStyle w:val="berschrift1"/></w:pPr>'
    body = "".join(f"<w:p>{heading * text.startswith('# ')}{run(text)}</w:p>" for text in paragraphs)
    for number, (_, text) in enumerate(links, 1):
        body += f'<w:p><w:hyperlink r:id="r{number}">{run(text)}</w:hyperlink></w:p>'
    return _office(
        "word/document.xml",
        f'<w:document xmlns:w="{WORD}" xmlns:r="{RELATION}"><w:body>{body}{xml}</w:body></w:document>',
        title,
        [("styles", "styles.xml"), *(("hyperlink", href) for href, _ in links)],
        {
            "word/styles.xml": f'<w:styles xmlns:w="{WORD}"><w:style w:styleId="berschrift1">'
            '<w:name w:val="heading 1"/></w:style></w:styles>'
        },
    )


def pptx(slides, title=""):
    """Each slide is a (heading, text) pair."""

    def shape(role, text):
        return (
            f'<sp><nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr>'
            f"<txBody><a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p></txBody></sp>"
        )

    # Part names run backwards, as they do once slides have been moved.
    parts = {
        f"ppt/slides/slide{len(slides) - index}.xml": f'<sld xmlns="{SLIDES}" xmlns:a="{DRAWING}">'
        f"{shape('title', heading)}<grpSp>{shape('body', text)}</grpSp></sld>"
        for index, (heading, text) in enumerate(slides)
    }
    order = "".join(f'<sldId id="{256 + index}" r:id="r{index}"/>' for index in range(len(slides)))
    main = f'<presentation xmlns="{SLIDES}" xmlns:r="{RELATION}"><sldIdLst>{order}</sldIdLst></presentation>'
    return _office("ppt/presentation.xml", main, title, [("slide", f"/{name}") for name in parts], parts)


def xlsx(rows=(), title="", *, sheet="Sheet1", xml=""):
    """One sheet of strings and numbers. In `xml`, added to its rows, style 1 is a date."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    return _office(
        "xl/workbook.xml",
        f'<workbook xmlns="{SHEETS}" xmlns:r="{RELATION}">'
        f'<sheets><sheet name="{sheet}" sheetId="1" r:id="r0"/></sheets></workbook>',
        title,
        [("worksheet", "sheet1.xml"), ("styles", "styles.xml")],
        {
            "xl/sheet1.xml": f'<worksheet xmlns="{SHEETS}"><sheetData>{data}{xml}</sheetData></worksheet>',
            "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        },
    )


def odt(paragraphs=(), title="", *, xml=""):
    tags = ((("h" if text.startswith("# ") else "p"), text.removeprefix("# ")) for text in paragraphs)
    body = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in tags)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "meta.xml": f"<meta><title>{escape(title)}</title></meta>",
            "content.xml": f'<text xmlns="{OPEN_DOCUMENT}:text:1.0" xmlns:xlink="http://www.w3.org/1999/xlink">'
            f"{body}{xml}</text>",
        }
    )


def _office(main_name, main, title, relations, parts):
    def relationships(pairs):
        items = "".join(
            f'<Relationship Id="r{number}" Type="{RELATION}/{kind}" Target="{escape(target)}"'
            f' TargetMode="{"External" if kind == "hyperlink" else "Internal"}"/>'
            for number, (kind, target) in enumerate(pairs)
        )
        return f"<Relationships>{items}</Relationships>"

    return zipped(
        {
            "_rels/.rels": relationships([("officeDocument", main_name), ("core-properties", "core.xml")]),
            "core.xml": f"<coreProperties><title>{escape(title)}</title></coreProperties>",
            main_name: main,
            main_name.replace("/", "/_rels/") + ".rels": relationships(relations),
            **parts,
        }
    )
