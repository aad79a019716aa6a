"""Links that act although their URLs do not show it: their markup or their text does."""

import re
from collections.abc import Iterable

from indexing.content.html import action_words as known
from indexing.content.html.actions import is_page
from indexing.content.html.blocks import Anchor, tidy

_MAX_COMMAND_LENGTH = 40
_METHOD = re.compile(r"data-(?:[\w-]+-)?method")
_SENDS = re.compile(r"(?:data-)?(?:hx|ic)-(post|put|patch|delete)(?:-to|-from)?")
_CONFIRMS = re.compile(r"(?:[\w-]+[-:])?confirm(?:ation)?(?:-[\w-]+)?")
_ASKS = re.compile(r"confirm\w*\s*\(", re.IGNORECASE)
_SUBMITS = re.compile(r"\.submit\s*\(")
_ICON = re.compile(r"(?<![a-z])(?:trash|delete|remove|edit|pencil|log-?out|sign-?out)(?![a-z])")
_ASIDE = re.compile(r"(?<=\w)\s*[(\[].*")  # as in "Log out (crawler)"


def acting_links(links: Iterable[tuple[str, Anchor]]) -> dict[str, str]:
    """From a page's links and their targets, the targets that act, each with a phrase that names the sign."""
    acting: dict[str, str] = {}
    sent_to: dict[str, str] = {}
    read: set[str] = set()
    for target, link in links:
        if method := _method(link):
            sent_to.setdefault(target, f"a link that sends {method}")
        elif sign := _confirmation(link) or _command(target, link):
            acting.setdefault(target, sign)
        elif link.text.strip():
            read.add(target)
    # One URL may show a record on GET and remove it on DELETE, and then the page links it both ways.
    return {target: sign for target, sign in sent_to.items() if target not in read} | acting


def _method(link: Anchor) -> str:
    for name, value in link.attributes.items():
        if sends := _SENDS.fullmatch(name):
            return sends[1].upper()
        if value and _METHOD.fullmatch(name) and value.upper() in ("POST", "PUT", "PATCH", "DELETE"):
            return value.upper()
    return "a form" if _SUBMITS.search(link.attributes.get("onclick") or "") else ""


def _confirmation(link: Anchor) -> str:
    asks = any(map(_CONFIRMS.fullmatch, link.attributes)) or _ASKS.search(link.attributes.get("onclick") or "")
    return "a link that asks for confirmation" if asks else ""


def _command(target: str, link: Anchor) -> str:
    label = _label(link)
    words = " ".join(re.findall(r"\w+", _ASIDE.sub("", label).lower())) if len(label) <= _MAX_COMMAND_LENGTH else ""
    if words and _is_command(words, target) and not is_page(target, words):
        return f'the link text "{words}"'
    return ""


def _label(link: Anchor) -> str:
    """What the link says, or else what its icon stands for."""
    text = tidy(link.text)
    if any(map(str.isalnum, text)) and text.lower() != "x":
        return text
    if stated := link.attributes.get("aria-label") or link.attributes.get("title"):
        return tidy(stated)
    icon = _ICON.search(f"{link.attributes.get('class')} {link.icon}".lower())
    return icon[0].replace("pencil", "edit") if icon else ""


def _is_command(words: str, target: str) -> bool:
    if known.SIGN_OUT_TEXT.fullmatch(words) or known.SETTINGS_TEXT.fullmatch(words):
        return True
    verb = known.command_verb(words)
    if words in known.FOREIGN_COMMANDS or (known.is_plain_command(words) and verb not in ("cancel", "clear", "reset")):
        return True
    # "Cancel" mostly leads back to a page, and "Archive" and "New posts" to lists.
    if not verb or (verb in known.VIEWS and verb == words) or not words.startswith(verb):
        return False
    if verb == "new":
        return words.removeprefix("new ") in known.RECORDS
    return verb in target.lower() or words != verb
