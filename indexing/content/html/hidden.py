"""Elements that a visitor does not see, as far as the page's own markup and styles tell."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborNode, SelectolaxError

_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])opacity\s*:\s*0(?:\.0+)?(?![.\d])"
    r"|font-size\s*:\s*(?:0[a-z%]*|[12]px)(?![.\w])|(?:left|top|text-indent)\s*:\s*-\d{4}"
    r"|(?<![\w-])color\s*:\s*transparent",
    re.IGNORECASE,
)
_COLOURS = re.compile(
    r"(?<![\w-])(color|background(?:-color)?)\s*:\s*(#?\w+(?:\([\d\s,]*\))?)\s*(?:[;!]|$)", re.IGNORECASE
)
_NO_COLOURS = ("inherit", "initial", "unset", "revert")
_NOT_RULES = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:charset|import)(?:[^;{}(]|\([^()]*\))*+;?", re.DOTALL)
_SPELLINGS = {
    **dict.fromkeys(("white", "#ffffff", "rgb(255,255,255)"), "#fff"),
    **dict.fromkeys(("black", "#000000", "rgb(0,0,0)"), "#000"),
}
_SIMPLE_SELECTOR = re.compile(r"(?:[a-zA-Z]\w*)?[.#]-?[^\W\d][\w-]*")
MAX_HIDING_RULES = 200


def hidden_elements(root: LexborNode, candidates: list[LexborNode], styles: str) -> list[LexborNode]:
    """The candidates include every element with a `style` or a `hidden` attribute."""
    found = [node for node in candidates if _hides_itself(node.attributes)]
    if selectors := _hiding_selectors(styles):
        with suppress(SelectolaxError):
            found += root.css(f":is({','.join(selectors[:MAX_HIDING_RULES])})")
    # One click shows a tab, and a script shows a body that hides while it loads.
    return [node for node in found if node.tag != "body" and node.attrs.get("role") != "tabpanel"]


def _hides_itself(attributes: dict[str, str | None]) -> bool:
    style = attributes.get("style")
    return attributes.get("hidden", "until-found") != "until-found" or bool(style and _hides(style))


def _hides(declarations: str) -> bool:
    if _HIDING.search(declarations):
        return True
    stated = {name[0].lower(): value.lower().replace(" ", "") for name, value in _COLOURS.findall(declarations)}
    colours = {_SPELLINGS.get(value, value) for value in stated.values()}
    return len(stated) == 2 and len(colours) == 1 and colours.isdisjoint(_NO_COLOURS)


def _hiding_selectors(styles: str) -> list[str]:
    """Only top-level rules count: those inside @media hide things on paper or on phones."""
    selectors: list[str] = []
    depth = 0
    for rule in _NOT_RULES.sub("", styles).split("}"):
        heading, _, declarations = rule.partition("{")
        depth += rule.count("{")
        if depth == 1 and "{" in rule and _hides(declarations):
            selectors += filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, heading.split(",")))
        depth = max(0, depth - 1)
    return selectors
