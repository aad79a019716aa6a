"""The zipped XML of Office and OpenDocument files, streamed so that a huge part costs little memory."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from indexing.content.formats.document import Passage, Unreadable
from indexing.content.formats.draft import CELL_SEPARATOR, Draft
from indexing.content.formats.kinds import OLE_MAGIC, is_encrypted_office_file

MAX_UNPACKED_BYTES = 2_000_000_000
# Real XML shrinks some 5 to 50 times, and a bomb up to 1,000 times.
MAX_RATIO = 150
RATIO_APPLIES_FROM_BYTES = 50_000_000
_MAX_ROW_PARAGRAPHS = 100  # a table that only lays the page out must not become one passage

Element = etree._Element


@dataclass(frozen=True, slots=True)
class Relation:
    kind: str  # the last word of its type, which strict and transitional files share
    target: str  # a part's name, or a URL


class Package:
    def __init__(self, body: bytes) -> None:
        if is_encrypted_office_file(body):
            raise Unreadable("is encrypted")
        if body.startswith(OLE_MAGIC):
            raise Unreadable("is in the binary format of Office 97 to 2003")
        self._archive = zipfile.ZipFile(io.BytesIO(body))
        parts = self._archive.infolist()
        self._parts = {part.filename.lower(): part for part in parts}
        if any(part.flag_bits & 1 for part in parts):
            raise Unreadable("is encrypted")
        # zipfile never yields more than a part's declared size, so these sizes can be trusted.
        unpacked = sum(part.file_size for part in parts)
        limit = min(max(len(body) * MAX_RATIO, RATIO_APPLIES_FROM_BYTES), MAX_UNPACKED_BYTES)
        if unpacked > limit:
            raise Unreadable(f"unpacks to more than {limit // 1_000_000} MB")

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def elements(self, part: str, *names: str) -> Iterator[Element]:
        """Each element of these names, in any namespace, as it ends. It is emptied afterwards."""
        if part not in self:
            return
        with self._archive.open(self._parts[part.lower()]) as stream:
            tags = [f"{{*}}{name}" for name in names]
            for _, element in etree.iterparse(
                stream, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
            ):
                yield element
                element.clear(keep_tail=True)
                previous = element.getprevious()
                if previous is not None and previous.tag == element.tag:
                    element.getparent().remove(previous)

    def relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        relations = {}
        for element in self.elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
            target = element.get("Target", "")
            kind = element.get("Type", "").rpartition("/")[2]
            if kind != "hyperlink":
                target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
            relations[element.get("Id", "")] = Relation(kind, target)
        return relations

    def related(self, part: str, *kinds: str) -> list[str]:
        relations = dict.fromkeys(self.relations(part).values())
        return [relation.target for kind in kinds for relation in relations if relation.kind == kind]

    def open_office_file(self, draft: Draft) -> str:
        """Take an Office file's title and date, and name its main part."""
        for part in self.related("", "core-properties"):
            self.read_metadata(part, "created", draft)
        [main] = self.related("", "officeDocument")
        return main

    def read_metadata(self, part: str, date_name: str, draft: Draft) -> None:
        for element in self.elements(part, "title", date_name):
            offer = draft.offer_title if local_name(element) == "title" else draft.offer_date
            offer(element.text or "")

    def read_paragraphs(self, part: str, read: Callable[[Element], Passage], draft: Draft) -> None:
        """Add each paragraph as `read` gives it, and each table row as one passage."""
        row: list[str] = []
        for element in self.elements(part, "p", "h", "tr", "table-row"):
            # A fallback repeats a text box for old programs, and tracked changes hold deleted text.
            unseen = element.iterancestors("{*}Fallback", "{*}tracked-changes")
            if next(unseen, None) is not None:
                continue
            is_row = local_name(element) in ("tr", "table-row")
            passage = Passage("") if is_row else read(element)
            in_row = next(element.iterancestors("{*}tr", "{*}table-row"), None) is not None
            if not is_row and in_row and not passage.is_heading and len(row) < _MAX_ROW_PARAGRAPHS:
                row.append(passage.text)
                continue
            draft.add(CELL_SEPARATOR.join(filter(str.strip, row)))
            row.clear()
            draft.add(passage.text, passage.is_heading)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """An attribute that has a namespace, whichever one it is."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).endswith(f"}}{name}")), "")


def run_text(element: Element) -> str:
    """The visible text of a Word or DrawingML paragraph, or of some of its runs."""
    marks = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
    nodes = element.iter("{*}t", "{*}tab", "{*}br", "{*}cr", "{*}noBreakHyphen")
    return "".join(marks.get(local_name(node)) or node.text or "" for node in nodes)
