"""Elements that a visitor does not see, as far as the page's own markup and styles tell."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborNode, SelectolaxError

_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])opacity\s*:\s*0(?![.\d])"
    r"|font-size\s*:\s*(?:0[a-z%]*|[12]px)(?![.\w])|(?:left|top|text-indent)\s*:\s*-\d{4}"
    r"|(?<![\w-])color\s*:\s*transparent",
    re.IGNORECASE,
)
_COLOURS = re.compile(r"(?<![\w-])(color|background(?:-color)?)\s*:\s*([#\w]+)\s*(?:;|$)", re.IGNORECASE)
_SPELLINGS = {"white": "#fff", "#ffffff": "#fff", "black": "#000", "#000000": "#000"}
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")
MAX_HIDING_RULES = 200


def hidden_elements(root: LexborNode, styles: str) -> list[LexborNode]:
    found = [node for node in root.css("[style]") if _hides(node.attrs["style"] or "")]
    found += root.css("[hidden]:not([hidden=until-found])")
    if selectors := _hiding_selectors(styles):
        with suppress(SelectolaxError):
            found += root.css(f":is({','.join(selectors[:MAX_HIDING_RULES])})")
    # One click shows a tab, and a script shows a body that hides while it loads.
    return [node for node in found if node.tag != "body" and node.attrs.get("role") != "tabpanel"]


def _hides(declarations: str) -> bool:
    if _HIDING.search(declarations):
        return True
    colours = {
        name[0].lower(): _SPELLINGS.get(value.lower(), value.lower())
        for name, value in _COLOURS.findall(declarations.strip())
    }
    return len(colours) == 2 and colours["c"] == colours["b"]


def _hiding_selectors(styles: str) -> list[str]:
    """Only top-level rules count: those inside @media hide things on paper or on phones."""
    selectors: list[str] = []
    depth = 0
    for rule in styles.split("}"):
        heading, _, declarations = rule.partition("{")
        depth += rule.count("{")
        if depth == 1 and "{" in rule and _hides(declarations):
            selectors += filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, heading.split(",")))
        depth = max(0, depth - 1)
    return selectors
