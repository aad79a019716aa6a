"""The operator's judged queries: a CSV file, or TREC qrels with a file of queries."""

import io
import re
from collections.abc import Iterator

from config.errors import SilklineError
from config.tables import read_table, text_lines
from indexing.search.query.parser import clean

Judgments = dict[str, dict[str, int]]  # query -> page -> grade
_QUERY = ("query", "q", "question", "search")
_PAGE = ("url", "page", "link", "document", "doc", "docid", "doc_id")
_GRADE = ("grade", "relevance", "rel", "score", "rating", "label")
_QREL = re.compile(r"(\S+)\s+(?:(?:Q?0|\d)\s+)?(\S+)\s+(-?\d+)\s*")


def read_judgments(data: bytes, name: str, queries: bytes | None = None) -> Judgments:
    lines = list(text_lines(io.BytesIO(data)))
    is_trec = all(_QREL.fullmatch(line.strip()) and "," not in line for line in lines if line.strip())
    judged: Judgments = {}
    for query, page, grade in _trec(lines, name, queries) if is_trec or queries else _table(lines, name):
        judged.setdefault(query, {})[page] = grade
    if not any(grade > 0 for pages in judged.values() for grade in pages.values()):
        raise SilklineError(f"{name} names no relevant page for any query")
    return judged


def _table(lines: list[str], name: str) -> Iterator[tuple[str, str, int]]:
    def is_header(columns: list[str]) -> bool:
        return all(set(columns) & set(names) for names in (_QUERY, _PAGE))

    rows = list(read_table(iter(lines), name, is_header, "the columns query and url"))
    is_graded = any(row.values.keys() & set(_GRADE) for row in rows)
    for row in rows:
        query, page, grade = (next(filter(None, map(row.values.get, names)), "") for names in (_QUERY, _PAGE, _GRADE))
        if row.problem or not query or not page:
            raise SilklineError(f"{name}, line {row.line}: {row.problem or 'it needs both a query and a url'}")
        if (whole := re.fullmatch(r"\+?(-?\d{1,2})(?:[.,]0{1,2})?", grade if is_graded else "1")) is None:
            raise SilklineError(f"{name}, line {row.line}: the grade {grade!r} must be a small whole number")
        yield clean(query), page, int(whole[1])


def _trec(lines: list[str], name: str, queries: bytes | None) -> Iterator[tuple[str, str, int]]:
    if queries is None and any(map(str.strip, lines)):
        raise SilklineError(f"{name} looks like TREC qrels, which hold no query text: name that file with --queries")
    text = "".join(text_lines(io.BytesIO(queries or b"")))
    topics = re.findall(r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*([^<]+)", text, re.DOTALL)
    texts = {key: " ".join(words.split()) for key, words in topics or re.findall(r"(?m)^(\S+?)[\t ,:]+(.+)$", text)}
    for number, line in enumerate(map(str.strip, lines), 1):
        match = _QREL.fullmatch(line)
        if match and match[1] in texts:
            yield texts[match[1]], match[2], int(match[3])
        elif match or (line and number > 1):  # the first line may be a header
            cause = f"the file of queries has no query {match[1]}" if match else "it is not `query 0 page grade`"
            raise SilklineError(f"{name}, line {number}: {cause}")
