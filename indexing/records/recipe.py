"""How a site's pages are extracted. Kept apart from sites, so that a worker need not import the settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Template:
    """What repeats across a site's pages."""

    blocks: frozenset[str] = frozenset()
    title_affixes: tuple[str, ...] = ()
    sampled: int = 0


@dataclass(frozen=True)
class Recipe:
    """Everything besides its bytes that decides how a page is extracted."""

    template: Template | None = None
    content_selector: str = ""
    ignore_selector: str = ""
    home: str = ""
    id: str = ""
    signs_in: bool = False
