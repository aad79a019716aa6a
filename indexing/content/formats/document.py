"""What a file reader makes of a PDF, an office file or plain text."""

from dataclasses import dataclass
from datetime import datetime

MAX_TEXT_CHARACTERS = 5_000_000  # text past this is not collected


class Unreadable(Exception):
    """The file gives no text. The message completes "The file ...", as in "is encrypted"."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, a table row or a heading."""

    text: str
    is_heading: bool = False
    anchor: str = ""  # the URL fragment that opens the file here, such as "page=3"


@dataclass(frozen=True, slots=True)
class Document:
    passages: tuple[Passage, ...]
    title: str = ""  # empty where the file has no sensible one
    published: datetime | None = None
    links: tuple[tuple[str, str], ...] = ()  # (href, link text)
