"""robots.txt by RFC 9309."""

import re

from protego import Protego

PRODUCT_TOKEN = "Silkline"
MAX_ROBOTS_BYTES = 1024 * 1024
MAX_CRAWL_DELAY = 86400.0
_BYTE_ORDER_MARK = re.compile(rb"\A\xef(?:\xbb\xbf?)?")  # editors leave broken ones too
_AGENT = re.compile(r"\s*user[ -]?agent\s*[:\s]\s*(\*(?![^\s#])|[a-z_-]*)", re.IGNORECASE)
_RULE = re.compile(r"\s*(dis\w*|allow)\s*:?\s*(\S*)", re.IGNORECASE)


def robots_text(body: bytes) -> str:
    if len(body) >= MAX_ROBOTS_BYTES:
        body = body[:MAX_ROBOTS_BYTES].rpartition(b"\n")[0]  # half a rule would match too much
    return _BYTE_ORDER_MARK.sub(b"", body).decode(errors="replace")


def _addressed(line: str, agent: str) -> str:
    """Protego matches parts of names, so that a group for "Silk" would bind us. The RFC matches tokens."""
    match = _AGENT.match(line)
    if match is None or match[1] == "*":
        return line
    return f"User-agent: {PRODUCT_TOKEN if match[1].lower() == agent.lower() else 'other'}"


class Robots:
    def __init__(self, text: str, agent: str = PRODUCT_TOKEN) -> None:
        self._text, self._agent = text, agent
        self._rules = Protego.parse("\n".join(_addressed(line, agent) for line in text.splitlines()))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, PRODUCT_TOKEN)

    @property
    def delay(self) -> float:
        seconds = self._rules.crawl_delay(PRODUCT_TOKEN) or 0.0
        return min(seconds, MAX_CRAWL_DELAY) if seconds > 0 else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)

    def forbidding_line(self, url: str) -> str:
        """The longest rule that would forbid the URL if it stood alone in its group."""
        lines = self._text.splitlines()
        rules = {number: match[2] for number, line in enumerate(lines) if (match := _RULE.match(line))}
        blank = ["Allow:" if number in rules else line for number, line in enumerate(lines)]
        for number in sorted(rules, key=lambda number: -len(rules[number])):
            if not Robots(f"User-agent: *\n{lines[number]}").allows(url):
                alone = "\n".join([*blank[:number], lines[number], *blank[number + 1 :]])
                if not Robots(alone, self._agent).allows(url):
                    return f"line {number + 1}, {lines[number].strip()}"
        return ""
