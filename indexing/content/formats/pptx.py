"""PowerPoint files: slides in their shown order, with grouped shapes, tables and speaker notes."""

from functools import partial

from indexing.content.formats.document import Passage
from indexing.content.formats.draft import Draft
from indexing.content.formats.package import Element, Package, Relation, attribute, run_text


def read(body: bytes, content_type: str, draft: Draft) -> None:
    package = Package(body)
    main = package.open_office_file(draft)
    relations = package.relations(main)
    for entry in package.elements(main, "sldId"):
        if slide := relations.get(attribute(entry, "id")):
            for part in [slide.target, *package.related(slide.target, "diagramData", "chart", "notesSlide")]:
                package.read_paragraphs(part, partial(_passage, package.relations(part), draft), draft)


def _passage(relations: dict[str, Relation], draft: Draft, paragraph: Element) -> Passage:
    for run in paragraph.iter("{*}r"):
        relation = relations.get(attribute(run.find("{*}rPr/{*}hlinkClick"), "id"))
        if relation and relation.kind == "hyperlink":
            draft.link(relation.target, run_text(run))
    shape = next(paragraph.iterancestors("{*}sp"), paragraph)
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    role = "" if placeholder is None else placeholder.get("type")
    return Passage("" if role == "sldNum" else run_text(paragraph), role in ("title", "ctrTitle"))
