"""How the engine cuts text into words.

Text is indexed twice. `exact` keeps `ReadTimeout` and `pg_settings` whole, in every language alike, and
serves phrases. The language's own analyzer cuts them into parts and stems each. Neither drops stop words.
"""

from indexing.store.index import Json

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german2", "el": "greek",
    "en": "english", "es": "spanish", "fi": "finnish", "fr": "french", "hu": "hungarian",
    "id": "indonesian", "it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
OTHER = "xx"
LANGUAGES = (*STEMMERS, "he", "pl", "th", OTHER)

# These stemmers know an ending by its accents, so a word is stemmed both with and without them.
_ACCENTED = ("ca", "cs", "da", "es", "fi", "fr", "hu", "it", "no", "pl", "pt", "ro", "sv", "tr")
_SCRIPTS = ["decimal_digit", "arabic_normalization", "persian_normalization"]
# The engine's makers ship no stemmer for Polish, and no folding of Hebrew vowel points.
_POLISH_ENDING = "(?<=\\p{L}{3})(?:ami|ach|ego|emu|ymi|imi|ych|ich|owi|owie|ów|om|em|ej|ie|ym|im|[aeiouyąę])$"
_PATTERNS = {"pl": _POLISH_ENDING, "he": "[\\u0591-\\u05c7]"}


def analysis() -> Json:
    splitting = {"type": "word_delimiter_graph", "split_on_numerics": False, "adjust_offsets": False}
    filters: Json = {
        "whole_names": splitting | {"split_on_case_change": False, "type_table": ["_ => ALPHA"]},
        "joined_parts": splitting | {"split_on_case_change": False},
        # Not the graph filter: here the whole word must take no position of its own.
        "case_parts": {"type": "word_delimiter", "split_on_numerics": False, "preserve_original": True},
        "typed_parts": splitting,
        # For Greek this also drops accents; for other scripts it is plain lower-casing.
        "fold_case": {"type": "lowercase", "language": "greek"},
        "also_unaccented": {"type": "asciifolding", "preserve_original": True},
        **{f"stem_{code}": {"type": "stemmer", "language": name} for code, name in STEMMERS.items()},
        **{f"stem_{code}": {"type": "pattern_replace", "pattern": p} for code, p in _PATTERNS.items()},
    }
    exact = _analyzer("standard", "cjk_width", "whole_names", "fold_case", *_SCRIPTS, "asciifolding")
    analyzers = {"exact": exact}
    for code in LANGUAGES:
        stem = [f"stem_{code}"] if f"stem_{code}" in filters else []
        # Chinese, Japanese and Korean have no stems to find: pairs of characters stand in for words.
        pairs = ["cjk_width", "cjk_bigram"] if code == OTHER else []
        folding = ("fold_case", *(_SCRIPTS if code in ("ar", OTHER) else ()), *stem, "asciifolding")
        if code in _ACCENTED:
            folding = ("fold_case", "also_unaccented", *stem, "asciifolding", "remove_duplicates")
        tokenizer = "thai" if code == "th" else "standard"
        analyzers[f"stemmed_{code}"] = _analyzer(tokenizer, *pairs, "joined_parts", "case_parts", *folding)
        analyzers[f"stemmed_{code}_query"] = _analyzer(tokenizer, *pairs, "typed_parts", *folding)
    return {"filter": filters, "analyzer": analyzers}


def language_key(code: str) -> str:
    return code if code in LANGUAGES else OTHER


def _analyzer(tokenizer: str, *filters: str) -> Json:
    return {"type": "custom", "tokenizer": tokenizer, "filter": list(filters)}
