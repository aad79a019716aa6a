"""Which pages match: the query's tree as a filter. Users' text goes only where the engine reads it as text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from indexing.content.symbols import symbols
from indexing.search.query.parser import (
    AllOf,
    AnyOf,
    Excluded,
    Node,
    Operator,
    Phrase,
    Prefix,
    Required,
    Restriction,
    Word,
    sought,
    start_of,
)
from indexing.search.query.vocabulary import is_common
from indexing.search.retrieval.fields import Fields, match
from indexing.store.index import Json, all_of, any_of, term, terms
from indexing.urls import hostname_of, normalize, path_of
from indexing.words import STOP_WORDS, WORD, fold, has_cjk

NOTHING: Json = {"match_none": {}}
LONG_QUERY = 5  # words; from here on it is a sentence or a pasted message
MAX_PIECES = 8
_OWN_TEXT = ("title", "body", "rest")
_ADDRESS = re.compile(r"https?://\S+|(?:[\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost:\d+)/\S*", re.IGNORECASE)
_CODE = re.compile(r"\d|_|[a-z][A-Z]|\w(?:[.:@#]|::|->)\w|\w\(|^/|/.*/")
_PLAIN_NUMBER = re.compile(r"\d\d?|(?:19|20)\d\d")  # a count or a year
_ARABIC = re.compile("[\u0600-\u06ff]")
_FILE_TYPES = {"htm": "html", "markdown": "md", "text": "txt", "doc": "docx", "xls": "xlsx", "ppt": "pptx"}


@dataclass(frozen=True)
class Matcher:
    fields: Fields
    linking_to: Callable[[list[str]], list[str]]
    in_category: Callable[[str], Json]

    def strict(self, query: AllOf) -> Json:
        if all(isinstance(node, Excluded) for node in query.nodes):
            return NOTHING
        return all_of(*map(self.clause, _without_stop_words(query)))

    def relaxed(self, query: AllOf) -> Json | None:
        """Any of the free words will do. None where that is no different."""
        nodes = _without_stop_words(query)
        is_long = len(list(sought(query))) >= LONG_QUERY
        # In a pasted message the quoted name is the one part that no page will have.
        free = [n for n in nodes if isinstance(n, Word) or (is_long and isinstance(n, Phrase) and " " not in n.text)]
        fixed = [self.clause(node) for node in nodes if node not in free]
        sentence = any(len(pieces(n.text)) > 1 or (has_cjk(n.text) and len(n.text) > 3) for n in free)
        if len(free) < 2 and not sentence and not (free and any(isinstance(n, Phrase | Required) for n in nodes)):
            return None
        if any(isinstance(node, Phrase | Required) for node in nodes if node not in free):
            return all_of(*fixed)
        return all_of(*fixed, any_of(*(self._loosely(node) for node in free)))

    def fixed(self, query: AllOf) -> list[Json]:
        """What a page must meet however close its meaning is: all but the plain words."""
        return [self.clause(node) for node in query.nodes if not is_plain(node)]

    def loose(self, query: AllOf) -> Json:
        """What is fixed and, unless that holds some of the text, any of the plain words."""
        holds_text = any(any(sought(node)) for node in query.nodes if not is_plain(node))
        return all_of(*self.fixed(query), *([] if holds_text else [self.some(query)]))

    def some(self, query: AllOf) -> Json:
        """Any part of the text."""
        nodes = (node for node in _without_stop_words(query) if any(sought(node)))
        return any_of(NOTHING, *(self._loosely(n) if isinstance(n, Word) else self.clause(n) for n in nodes))

    def clause(self, node: Node) -> Json:
        match node:
            case Word(text, synonyms):
                found = [all_of(*map(self._word, pieces(text))), *map(self._word, synonyms)]
                return any_of(*found, terms("url", addresses(text))) if addresses(text) or synonyms else found[0]
            case Phrase(text):
                return all_of(self._exactly(text, *_OWN_TEXT), *(term("symbols", s) for s in symbols(text)))
            case Prefix(text):
                return self._prefix(text)
            case Restriction():
                return self._restriction(node)
            case Required(inner):
                return self.clause(inner)
            case Excluded(inner):
                return all_of(but=[self._unwanted(inner)])
            case AnyOf(nodes):
                return any_of(*map(self.clause, nodes))
            case AllOf(nodes):
                return all_of(*map(self.clause, nodes))

    def _word(self, text: str) -> Json:
        own = _phrase(text, [*self.fields.both(*_OWN_TEXT), "path"])
        return any_of(own, self.fields.unless_hidden(_phrase(text, self.fields.both("anchors"))))

    def _loosely(self, node: Word | Phrase) -> Json:
        if not has_cjk(node.text):
            return any_of(*map(self._word, names)) if (names := pieces(node.text)[1:]) else self.clause(node)
        return any_of(self.clause(node), match(node.text, self.fields.stemmed("body"), minimum_should_match="40%"))

    def _unwanted(self, node: Node) -> Json:
        """A word in the menu, or in other pages' links, is no reason to leave a page out."""
        if isinstance(node, Word | Phrase) and (marks := symbols(node.text)):
            return terms("symbols", marks)
        if isinstance(node, Word):
            return _phrase(node.text, self.fields.both("title", "body"))
        return self._exactly(node.text, "title", "body") if isinstance(node, Phrase) else self.clause(node)

    def _exactly(self, text: str, *parts: str) -> Json:
        # Katakana and Hangul, and Arabic's joined particles, are cut only by their own language's analyzer.
        return _phrase(
            text,
            self.fields.both(*parts) if has_cjk(text) or _ARABIC.search(text) else [f"exact.{part}" for part in parts],
        )

    def _prefix(self, text: str) -> Json:
        *whole, last = WORD.findall(text) or [text]
        starts = any_of(*(prefix_in(part, last) for part in _OWN_TEXT))
        return all_of(starts, self._exactly(" ".join(whole), *_OWN_TEXT)) if whole else starts

    def _restriction(self, restriction: Restriction) -> Json:
        value = restriction.value
        match restriction.operator:
            case Operator.SITE:
                return within(value)
            case Operator.FILETYPE:
                kind = value.lower().lstrip(".")
                return term("file_type", _FILE_TYPES.get(kind, kind))
            case Operator.INTITLE:
                return _phrase(value, self.fields.both("title"))
            case Operator.INURL:
                escaped = (normalize(f"/{value[:100]}") or "").removeprefix("http://invalid/") or value[:100]
                pattern = re.sub(r"([*?\\])", r"\\\1", escaped)
                return {"wildcard": {"url": {"value": f"*{pattern}*", "case_insensitive": True}}}
            case Operator.LANG:
                return term("language", re.split("[-_]", value.lower())[0])
            case Operator.BEFORE | Operator.AFTER:
                moment = start_of(value)
                bound = "lt" if restriction.operator is Operator.BEFORE else "gte"
                return {"range": {"published": {bound: moment and moment.isoformat(), "format": "date_optional_time"}}}
            case Operator.CATEGORY:
                return self.in_category(value)
            case Operator.LINK:
                return terms("url", self.linking_to(addresses(value) or addresses(f"{value}/")))


def is_plain(node: Node) -> bool:
    return isinstance(node, Word) and not _is_code(node)


def _is_code(word: Word) -> bool:
    """Such as 1045, max_wal_size, readLine, os.path or C++: nothing else means the same."""
    text = word.text.strip(".,?!")
    if not _CODE.search(text) or _PLAIN_NUMBER.fullmatch(text):
        return bool(symbols(word.text))
    return not is_common(text, ("en",))  # as WiFi and e.g. are


def pieces(word: str) -> list[str]:
    """`Path.open` may be a page about `Path` with a heading `open`. Numbers, such as 3.11, stay whole."""
    found = [piece for piece in re.split(r"(?<=[^\W\d])(?:\.|::|->|#|/)(?=[^\W\d])", word) if piece]
    return [word] if len(found) > MAX_PIECES or _ADDRESS.fullmatch(word) else found


def within(place: str) -> Json:
    """A host with its subdomains, or a host and port; either with a path."""
    bare = re.sub(r"^(?:https?://)?[*.]*", "", place, flags=re.IGNORECASE)
    if (url := normalize(f"http://{bare}")) is None:
        return NOTHING
    port = re.match(r"[^/]*(:\d+)(?:/|$)", bare)
    host = term("domains", hostname_of(url) + (port[1] if port and port[1] not in (":80", ":443") else ""))
    path = path_of(url)[:500]
    if path == "/":
        return host
    # /doc is a folder or a page, and not the start of /docs.
    ends = ("",) if path.endswith("/") else ("/", ".", "?")
    return all_of(host, any_of(term("place", path), *({"prefix": {"place": path + end}} for end in ends)))


def addresses(text: str) -> list[str]:
    """The URLs that a pasted address may stand for."""
    if not _ADDRESS.fullmatch(text):
        return []
    bare = re.sub(r"^https?://", "", text, flags=re.IGNORECASE)
    forms = (normalize(f"{scheme}://{bare}") for scheme in ("https", "http"))
    return [variant for url in forms if url for variant in (url, f"{url}/", url.removesuffix("index.html"))]


def prefix_in(part: str, start: str) -> Json:
    return {"prefix": {f"exact.{part}": fold(start)[:100]}}


def _phrase(text: str, fields: list[str]) -> Json:
    return match(text, fields, slop=0)


def _without_stop_words(query: AllOf) -> list[Node]:
    kept = [n for n in query.nodes if not (isinstance(n, Word) and n.text.lower().strip(".,?!") in STOP_WORDS)]
    return kept if any(sought(AllOf(tuple(kept)))) else list(query.nodes)
