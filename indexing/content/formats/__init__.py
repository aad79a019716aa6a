"""Files other than HTML: which kind one is, and what it says."""

from contextlib import suppress
from importlib import import_module

from indexing.content.formats.document import Document, Unreadable
from indexing.content.formats.draft import Draft, DraftFull
from indexing.content.formats.kinds import file_type

__all__ = ["file_type", "read_document"]

_READABLE_KINDS = ("docx", "md", "odt", "pdf", "pptx", "rtf", "txt", "xlsx")


def read_document(kind: str, body: bytes, content_type: str) -> Document:
    """Read a file of a kind that `file_type` named, other than "html". Raises only Unreadable."""
    if kind not in _READABLE_KINDS:
        raise Unreadable("is of a type that cannot be read")
    if not body:
        raise Unreadable("is empty")
    # Loaded on first use, so that a crawl of HTML alone never pays for these libraries.
    reader = import_module(f"{__name__}.{kind}")
    draft = Draft()
    try:
        with suppress(DraftFull):
            reader.read(body, content_type, draft)
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable("needs too much memory to read") from None
    except Exception as error:  # each parser fails in its own ways on a damaged file
        raise Unreadable(f"is broken, or is not a {kind.upper()} file") from error
    return draft.finish()
