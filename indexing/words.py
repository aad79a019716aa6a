"""Words as the engine sees them, near enough, for the work that is done outside it."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import numpy
import Stemmer

# Never dropped from the index or from a phrase; a page may just lack them and still match all the words.
STOP_WORDS = frozenset(
    "a an and are as at be by can do does for from how i in is it my of on or that the this to was what when "  # noqa: SIM905
    "where which who why with".split()
)
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[{CJK}]+|(?:[^\W{CJK}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0e7f])+")
_CJK = re.compile(f"[{CJK}]")
_PART = re.compile(r"[^_]+?(?:(?<=[a-z])(?=[A-Z])|(?=_)|$)")
_PLAIN_LETTERS = dict(zip("øđłıςةىـ’", "odliσهي '", strict=True))
_stemming = threading.Lock()


def has_cjk(text: str) -> bool:
    return _CJK.search(text) is not None


def parts(word: str) -> list[re.Match[str]]:
    """`ReadTimeout` and `read_timeout` each have two."""
    return list(_PART.finditer(word))


def fold(text: str) -> str:
    """Lower case and no accents, with every character left in its place."""
    if text.isascii():
        return text.lower()
    table, codes = _folding(), numpy.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    return numpy.where(codes < len(table), table.take(codes, mode="clip"), codes).tobytes().decode("utf-32-le")


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    with _stemming:  # a stemmer keeps state
        stemmer = _stemmer(language)
        return fold(stemmer.stemWord(word.lower()) if stemmer else word)


@cache
def _stemmer(language: str) -> "Stemmer.Stemmer | None":
    try:
        return Stemmer.Stemmer("porter" if language in ("", "en") else language, 0)
    except KeyError:
        return None


@cache
def _folding() -> "numpy.ndarray[tuple[int], numpy.dtype[numpy.uint32]]":
    def plain(character: str) -> str:
        decomposed = unicodedata.normalize("NFD", character.lower())[0]
        # Indic vowel signs decompose too, but they are letters.
        base = character if "\u0900" <= character < "\u1e00" else decomposed
        return _PLAIN_LETTERS.get(base, base)

    return numpy.array([ord(plain(chr(code))) for code in range(0x2020)], "<u4")
