"""A document as its reader collects it: tidy text up to the limit, links, a title and a date."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from indexing.content.formats.document import MAX_TEXT_CHARACTERS, Document, Passage, Unreadable

MAX_TITLE_CHARACTERS = 200
MAX_LINKS = 50_000
CELL_SEPARATOR = " | "

_BARE_URL = r"(?<![\w@./-])(?:https?://|www\.)\w(?:[^\s<>\"“”()|\u3000-\u303f\uff00-\uffef]|\([^\s()]*\))+"
_JUNK_TITLE = (
    r"(?i)microsoft (?:office )?(?:word|powerpoint|excel)\b(?: -.*| document)?"
    r"|\(?(?:untitled|unknown|unspecified|anonymous|none|no title|title|unbenannt|sans titre|sin título)"
    r"(?: document| presentation| spreadsheet)?\)?[ -]?\d*"
    r"|(?:word |powerpoint[ -])?(?:do[ck]ument[o]?|pr[eäé]sentation|slide|folie|book|layout|print) ?\d*"
    r"|.*\.(?:docx?|pptx?|xlsx?|od[tps]|rtf|pdf|txt|tex|dvi|e?ps|indd|qx[dp]|cdr|ai|pages|html?|tmp|jpe?g)"
    r"|(?:[a-z]:\\|\\\\|file:|https?:).*|[\W\d_]*"
)


class DraftFull(Exception):
    """Ends the reader's work once the text limit is reached."""


class Draft:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._room = MAX_TEXT_CHARACTERS
        self._links: dict[str, str] = {}
        self._title = ""
        self._published: datetime | None = None

    def add(self, text: str, is_heading: bool = False, anchor: str = "") -> None:
        if not (text := tidy(text)[: self._room]):
            return
        self.passages.append(Passage(text, is_heading, anchor))
        self._room -= len(text)
        if not self._room:
            raise DraftFull
        if "://" in text or "www." in text:
            for found in re.findall(_BARE_URL, text):
                url = found.rstrip(".,;:!?'’]}")
                self.link(f"http://{url}" if url.startswith("www.") else url, "")

    def link(self, href: str, text: str) -> None:
        href = tidy(href)
        if href[:1] not in "#" and not self._links.get(href) and len(self._links) < MAX_LINKS:
            self._links[href] = tidy(text)

    def offer_title(self, text: str) -> None:
        """The first sensible offer wins."""
        text = tidy(text)
        if not self._title and len(text) <= MAX_TITLE_CHARACTERS and not re.fullmatch(_JUNK_TITLE, text):
            self._title = text

    def offer_date(self, iso_date: str) -> None:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(iso_date.strip())
            if moment.year > 1980:  # an unset clock reads 1601, 1970 or 1980
                self._published = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    def finish(self) -> Document:
        if not self.passages:
            raise Unreadable("has no text")
        for passage in [*(passage for passage in self.passages[:5] if passage.is_heading), self.passages[0]]:
            self.offer_title(passage.text)
        return Document(tuple(self.passages), self._title, self._published, tuple(self._links.items()))


def tidy(text: str) -> str:
    """One line with no control characters, soft hyphens or lone surrogates."""
    text = " ".join(text.split())
    if text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff]", "", text).split())
