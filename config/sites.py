"""What the operator can say about one site."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from config.errors import SilklineError
from config.site_url import site_url


class Section(BaseModel):
    """A table of the configuration file. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def _checked_url(text: str) -> str:
    try:
        return site_url(text)
    except SilklineError as error:
        raise ValueError(str(error)) from None


def _checked_selector(selector: str) -> str:
    if selector:
        from selectolax.lexbor import LexborHTMLParser, SelectolaxError

        try:
            LexborHTMLParser("").css(selector)
        except SelectolaxError:
            raise ValueError(f"{selector!r} is not a CSS selector") from None
    return selector


WebUrl = Annotated[str, AfterValidator(_checked_url)]
Selector = Annotated[str, AfterValidator(_checked_selector)]
Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class SiteOptions(Section):
    url: WebUrl
    include: Texts = ()
    exclude: Texts = ()
    depth: int | None = Field(None, ge=0)
    max_pages: int | None = Field(None, ge=1)
    delay: float | None = Field(None, ge=0)
    sitemaps: tuple[WebUrl, ...] = ()
    follow_links: bool = True
    discover_hosts: int = Field(0, ge=0)
    discover_pages: int = Field(100, ge=1)
    render: bool = False
    content_selector: Selector = ""
    ignore_selector: Selector = ""
