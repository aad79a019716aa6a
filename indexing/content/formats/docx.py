"""Word files, with their text boxes, notes, comments, headers and footers."""

import re
from functools import partial

from indexing.content.formats.document import Passage
from indexing.content.formats.draft import Draft
from indexing.content.formats.package import Element, Package, Relation, attribute, run_text

_OTHER_PARTS = ("footnotes", "endnotes", "comments", "diagramData", "chart", "header", "footer")


def read(body: bytes, content_type: str, draft: Draft) -> None:
    package = Package(body)
    main = package.open_office_file(draft)
    # A style's id is translated, but its name is always English.
    heading_styles = {
        attribute(style, "styleId")
        for part in package.related(main, "styles")
        for style in package.elements(part, "style")
        if re.fullmatch(r"(?i)title|heading \d", attribute(style.find("{*}name"), "val")) or _is_in_outline(style)
    }
    for part in [main, *package.related(main, *_OTHER_PARTS)]:
        package.read_paragraphs(part, partial(_passage, heading_styles, package.relations(part), draft), draft)


def _is_in_outline(element: Element) -> bool:
    return attribute(element.find("{*}pPr/{*}outlineLvl"), "val") not in ("", "9")  # 9 is body text


def _passage(styles: set[str], relations: dict[str, Relation], draft: Draft, paragraph: Element) -> Passage:
    for link in paragraph.iter("{*}hyperlink", "{*}fldSimple"):
        if relation := relations.get(attribute(link, "id")):
            draft.link(relation.target, run_text(link))
        elif field := re.search(r'HYPERLINK\s+"([^"]+)"', attribute(link, "instr")):
            draft.link(field[1], run_text(link))
    fields = "".join(node.text or "" for node in paragraph.iter("{*}instrText"))
    for href in re.findall(r'HYPERLINK\s+"([^"]+)"', fields):
        draft.link(href, "")
    style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
    return Passage(run_text(paragraph), style in styles or _is_in_outline(paragraph))
