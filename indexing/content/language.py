"""The language of a page."""

import re

import pycld2

_RENAMED = {"nb": "no", "nn": "no", "iw": "he", "in": "id"}
_SAMPLE_CHARACTERS = 3000
_CONVINCING_CHARACTERS = 300


def languages(declared: str, text: str) -> tuple[str, str]:
    """The language to show and filter by, and the one to stem by.

    They differ on a page of a translated site that has not been translated yet. A declared English is
    often just a theme's default, so a convincing text overrules it.
    """
    stated = _code(declared)
    sample = text[:_SAMPLE_CHARACTERS]
    if stated and len(sample) < _CONVINCING_CHARACTERS:
        return stated, stated
    detected = _detected(sample, at_least=80 if stated else 50)
    real = detected or stated
    return (real if stated in ("", "en") else stated), real


def _code(tag: str) -> str:
    match = re.match(r"([a-z]{2,3})(?![a-z])", tag.lower())
    return _RENAMED.get(match[1], match[1]) if match and match[1] not in ("un", "und", "xx", "xxx") else ""


def _detected(text: str, at_least: int) -> str:
    try:
        reliable, _, guesses = pycld2.detect(text, isPlainText=True)
    except pycld2.error:  # it refuses some control characters
        return ""
    # A text in any language quotes English names and commands, but not the other way round.
    shares = {_code(code): percent for _, code, percent, _ in guesses if _code(code)}
    other = max((code for code in shares if code != "en"), key=shares.__getitem__, default="")
    if other and shares[other] >= 25 and (reliable or "en" in shares):
        return other
    return "en" if reliable and shares.get("en", 0) >= at_least else ""
