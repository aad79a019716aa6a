"""What is a word of a language, whatever the index holds: to tell words from slips, names and nonsense."""

import math
from collections.abc import Sequence
from functools import cache

from indexing.store.analysis import OTHER

COMMON = 3.0  # on the Zipf scale: once in a million words
RARE = 1.5
SLIP_RARITY = 1.5  # a misspelling is at least this much rarer than its word, for each slip
_LANGUAGES_ASKED = 6


def zipf(word: str, language: str) -> float:
    """How common a word is, from 0 for unheard of to about 7."""
    word = word.casefold()
    # The long lists take tens of megabytes each.
    share = _shares(language, "small").get(word) or (language == "en" and _shares(language, "large").get(word))
    return math.log10(share) + 9 if share else 0.0


def is_word(word: str, languages: Sequence[str]) -> bool:
    return any(zipf(word, language) >= RARE for language in _asked(languages))


def is_common(word: str, languages: Sequence[str]) -> bool:
    return any(zipf(word, language) >= COMMON for language in _asked(languages))


def may_be_slip(typed: str, meant: str, slips: int) -> bool:
    """For a word that is not common. The lists have "recieve" too, but far below "receive"."""
    return zipf(typed, "en") < RARE or zipf(meant, "en") - zipf(typed, "en") >= SLIP_RARITY * slips


def likeliest_language(words: Sequence[str], languages: Sequence[str]) -> str:
    # Only the short lists can be compared, since English alone has a long one.
    return max(_asked(languages), key=lambda code: sum(max(zipf(word, code), COMMON) for word in words))


def _asked(languages: Sequence[str]) -> list[str]:
    """The index's commonest. A page too short to tell is taken to be English."""
    return list(dict.fromkeys("en" if code == OTHER else code for code in languages))[:_LANGUAGES_ASKED] or ["en"]


@cache
def _shares(language: str, size: str) -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language, size) if language in wordfreq.available_languages(size) else {}
