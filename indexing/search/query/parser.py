"""The query language, as a tree. The parser never fails, and knows nothing of the index."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

MAX_QUERY_LENGTH = 2000
MAX_WORDS = 48  # the rest of a longer query is ignored
MAX_RESTRICTIONS = 20
MAX_NESTING = 6


class Operator(StrEnum):
    SITE = "site"
    FILETYPE = "filetype"
    INTITLE = "intitle"
    INURL = "inurl"
    LANG = "lang"
    BEFORE = "before"
    AFTER = "after"
    LINK = "link"
    CATEGORY = "category"


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str


@dataclass(frozen=True, slots=True)
class Prefix:
    text: str


@dataclass(frozen=True, slots=True)
class Restriction:
    operator: Operator
    value: str


@dataclass(frozen=True, slots=True)
class Required:
    node: "Node"


@dataclass(frozen=True, slots=True)
class Excluded:
    node: "Node"


@dataclass(frozen=True, slots=True)
class AnyOf:
    nodes: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class AllOf:
    nodes: tuple["Node", ...]


Node = Word | Phrase | Prefix | Restriction | Required | Excluded | AnyOf | AllOf

_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»「」『』〝〞", '"') | dict.fromkeys("‘’", "'") | {"−": "-"})
_TOKEN = re.compile(
    r"""
    # One letter or a number after a dash is pasted text, such as `ls -l` or `-1`.
    (?P<sign>(?<![^\s(])(?:\+(?=[\w"(])|-(?=["(]|[^\W\d_]\S|[^\W\x00-\u024f])))?
    (?: (?P<open>\()
      | (?P<close>\))
      | (?:(?P<name>[A-Za-z]+):)?"(?P<quoted>[^"]*)"
      | (?P<bare>(?:[^\s()"]|(?<=\w)\([^\s()"]*\))+)  # a call, such as join() or open(2), is one word
    )""",
    re.VERBOSE,
)
# What the engine makes a word of: each part of a name, and each character of Chinese, Japanese or Korean.
_UNIT = re.compile(r"[\u3040-\ud7af]|[A-Z]*[^\W_A-Z\u3040-\ud7af]+|[A-Z]+")
_HAS_WORD = re.compile(r"[^\W_]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_ZERO_WIDTH = re.compile("[\xad\u200b\u2060\ufeff]")


def clean(text: str) -> str:
    """Full-width and curly forms as their plain twins."""
    text = _ZERO_WIDTH.sub("", _UNPRINTABLE.sub(" ", text))
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).split())


def parse(text: str) -> AllOf:
    return AllOf(_sequence(_tokens(clean(text)[:MAX_QUERY_LENGTH]), 0))


def size(text: str) -> int:
    return len(_UNIT.findall(text))


def _tokens(text: str) -> Iterator[re.Match[str]]:
    """Those that fit. Restrictions are counted apart, so they still apply at the end of a long paste."""
    words = restrictions = 0
    for token in _TOKEN.finditer(text):
        name, _, value = token[0].lstrip("+-").partition(":")
        if name.lower() != Operator.INTITLE and _restriction(name.lower(), value):
            if (restrictions := restrictions + 1) <= MAX_RESTRICTIONS:
                yield token
            continue
        units = list(_UNIT.finditer(token[0]))
        room, words = MAX_WORDS - words, words + len(units)
        if len(units) <= room:
            yield token
        elif room > 0:
            yield from _TOKEN.finditer(token[0][: units[room - 1].end()] + '"' * (token["quoted"] is not None))


def _sequence(tokens: Iterator[re.Match[str]], depth: int) -> tuple[Node, ...]:
    nodes: list[Node] = []
    joiner = ""
    for token in tokens:
        if token["close"]:
            if depth:
                break
            continue
        if token[0] in ("OR", "|", "AND") and nodes and not joiner:
            joiner = token[0]
            continue
        if token["open"]:
            inner = _sequence(tokens, depth + 1) if depth < MAX_NESTING else ()
            found = [inner[0] if len(inner) == 1 else AllOf(inner)] if inner else []
        else:
            found = list(_leaves(token))
        if found and token["sign"]:
            found = [(Required if token["sign"] == "+" else Excluded)(_one(found))]
        if found and joiner in ("OR", "|"):
            earlier = nodes.pop()
            found = [AnyOf((*(earlier.nodes if isinstance(earlier, AnyOf) else (earlier,)), _one(found)))]
        nodes += found
        joiner = "" if found else joiner
    if joiner in ("OR", "AND"):
        nodes.append(Word(joiner))
    # Brackets that group nothing, as in a pasted message, leave their words as free as the others.
    return tuple(part for node in nodes for part in (node.nodes if isinstance(node, AllOf) else (node,)))


def _one(nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else AllOf(tuple(nodes))


def _leaves(token: re.Match[str]) -> Iterator[Node]:
    if token["bare"]:
        name, _, value = token["bare"].partition(":")
    else:
        name, value = token["name"] or "", token["quoted"].strip()
    if restriction := _restriction(name.lower(), value):
        yield restriction
    elif text := token["bare"]:
        if _HAS_WORD.search(text):
            is_prefix = re.fullmatch(r"[^*]*\w\*", text)
            yield Prefix(text[:-1]) if is_prefix else Word(text)
    else:
        yield from (Word(name),) if name else ()
        yield from (Phrase(value),) if _HAS_WORD.search(value) else ()


def _restriction(name: str, value: str) -> Restriction | None:
    if name not in tuple(Operator) or not _HAS_WORD.search(value):
        return None
    if name in (Operator.BEFORE, Operator.AFTER) and start_of(value) is None:
        return None
    return Restriction(Operator(name), value)


def start_of(date: str) -> datetime | None:
    """The first moment of 2024, 2024-05 or 2024-05-17."""
    match = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", date)
    try:
        return match and datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1), tzinfo=UTC)
    except ValueError:
        return None


def sought(node: Node) -> Iterator[Word | Phrase | Prefix]:
    """The text that results should hold, in the order typed."""
    if isinstance(node, AllOf | AnyOf):
        for child in node.nodes:
            yield from sought(child)
    elif isinstance(node, Required):
        yield from sought(node.node)
    elif isinstance(node, Restriction):
        yield from (Phrase(node.value),) if node.operator is Operator.INTITLE else ()
    elif not isinstance(node, Excluded):
        yield node
