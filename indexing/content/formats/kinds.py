"""A file's kind, from its first bytes, then its Content-Type, then its URL."""

import io
import re
import zipfile

OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # wraps old Office files, and new ones that have a password

_OFFICE = "application/vnd.openxmlformats-officedocument."
_ODT = "application/vnd.oasis.opendocument.text"
_MEDIA_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    _OFFICE + "wordprocessingml.document": "docx",
    _OFFICE + "presentationml.presentation": "pptx",
    _OFFICE + "spreadsheetml.sheet": "xlsx",
    _ODT: "odt",
    "application/rtf": "rtf",
    "text/rtf": "rtf",
    "text/markdown": "md",
    "text/x-markdown": "md",
}
_GENERIC_TYPE = r"|\*/\*|text/plain|.*/(?:x-)?(?:octet-stream|(?:force-)?download|unknown|binary|zip.*)"
_EXTENSIONS = {kind: kind for kind in _MEDIA_TYPES.values()} | {
    "htm": "html",
    "xhtml": "html",
    "markdown": "md",
    "txt": "txt",
    "text": "txt",
}
_NOT_PROSE = ("css", "js", "json", "map", "mjs", "svg", "xml")
_ZIP_FOLDERS = {"word/document": "docx", "ppt/presentation": "pptx", "xl/workbook": "xlsx"}
_ZIPPED = ("docx", "pptx", "xlsx", "odt")
_HTML_START = rb"(?is)(?:\s+|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body|title|meta)[\s>]"
_BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")


def file_type(url: str, content_type: str, body: bytes) -> str | None:
    """One of html, pdf, docx, pptx, xlsx, odt, rtf, txt and md, or None for anything else."""
    media_type = re.split("[;,]", content_type)[0].strip().lower()
    suffix = re.match(r"[^/]*//[^/?#]*/[^?#]*\.(\w+)(?:[?#;]|$)", url)
    extension = suffix[1].lower() if suffix else ""
    is_generic = re.fullmatch(_GENERIC_TYPE, media_type) is not None
    claimed = _EXTENSIONS.get(extension) if is_generic else _MEDIA_TYPES.get(media_type)

    head = body[:1024]
    start = head.replace(b"\0", b"").lstrip(b"".join(_BYTE_ORDER_MARKS) + b" \t\r\n")
    if re.match(_HTML_START, start):
        return claimed if claimed in ("txt", "md") else "html"  # both may open with markup
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if head.startswith((b"PK\x03\x04", OLE_MAGIC)):
        return _office_type(body, claimed if claimed in _ZIPPED else _EXTENSIONS.get(extension))
    if start.startswith(b"%PDF-") or (claimed is None and re.search(rb"\n%PDF-\d", head)):
        return "pdf"
    if is_binary(head) and not start.startswith(b"<"):
        # A damaged document keeps its kind, so that its reader can say what is wrong.
        return None if claimed in ("html", "txt", "md") else claimed
    if claimed:
        return claimed
    if media_type == "text/plain":
        return None if extension in _NOT_PROSE else "txt"
    is_readme = is_generic and not extension and start[:1] not in b"<{["
    return "txt" if is_readme else None


def is_binary(head: bytes) -> bool:
    return not head.startswith(_BYTE_ORDER_MARKS) and re.search(rb"[\x00-\x06]", head) is not None


def is_encrypted_office_file(body: bytes) -> bool:
    return body.startswith(OLE_MAGIC) and "EncryptedPackage".encode("utf-16-le") in body


def _office_type(body: bytes, claimed: str | None) -> str | None:
    fallback = claimed if claimed in _ZIPPED else None
    if body.startswith(OLE_MAGIC):
        return fallback
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            names = archive.namelist()
            if "mimetype" in names:
                with archive.open("mimetype") as part:
                    return "odt" if part.read(len(_ODT)) == _ODT.encode() else None
    except Exception:  # zipfile has no one error for a damaged archive
        return fallback
    parts = {name.removesuffix(".xml").rstrip("0123456789") for name in names}
    return next((kind for part, kind in _ZIP_FOLDERS.items() if part in parts), fallback)
