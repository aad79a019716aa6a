"""OpenDocument text, with its frames, notes, comments, headers and footers."""

from functools import partial

from indexing.content.formats.document import Passage, Unreadable
from indexing.content.formats.draft import Draft
from indexing.content.formats.package import Element, Package, attribute, local_name

_GAPS = ("s", "tab", "line-break", "note", "annotation", "binary-data")


def read(body: bytes, content_type: str, draft: Draft) -> None:
    package = Package(body)
    if any(True for _ in package.elements("META-INF/manifest.xml", "encryption-data")):
        raise Unreadable("is encrypted")
    package.read_metadata("meta.xml", "creation-date", draft)
    for part in ("content.xml", "styles.xml"):  # headers and footers are kept with the styles
        package.read_paragraphs(part, partial(_passage, draft), draft)


def _passage(draft: Draft, paragraph: Element) -> Passage:
    for link in paragraph.iter("{*}a"):
        # A relative link starts inside the package, one level below the file's folder.
        draft.link(attribute(link, "href").removeprefix("../"), _text(link))
    is_heading = local_name(paragraph) == "h" or attribute(paragraph, "style-name") == "Title"
    return Passage(_text(paragraph), is_heading)


def _text(element: Element) -> str:
    name = local_name(element)
    if name in _GAPS:
        return " "
    text = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return f" {text} " if name in ("title", "desc") else text  # a picture's alternative text
