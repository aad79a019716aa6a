"""What the operator can say about one site."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from config.errors import SilklineError
from config.site_url import page_url


class Section(BaseModel):
    """A table of the configuration file. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def _checked_url(text: str) -> str:
    try:
        return page_url(text)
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


def _beside_configuration(path: Path, info: ValidationInfo) -> Path:
    """A relative path is looked for beside the configuration file first."""
    beside = Path((info.context or {}).get("folder", ""), path.expanduser())
    return beside if beside.exists() else path.expanduser().absolute()


def _checked_groups(groups: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(map(str.strip, groups))
    if not all(names):
        raise ValueError("a group needs a name")
    return names


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f"the file {path} does not exist")
    return path


File = Annotated[Path, AfterValidator(_beside_configuration)]
ExistingFile = Annotated[File, AfterValidator(_existing)]
PageUrl = Annotated[str, AfterValidator(_checked_url)]
WebUrl = Annotated[PageUrl, AfterValidator(lambda url: url.partition("#")[0])]
Selector = Annotated[str, AfterValidator(_checked_selector)]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


CategoryName = Annotated[str, AfterValidator(lambda name: "/".join(filter(None, map(str.strip, name.split("/")))))]


class CrawlOptions(Section):
    """What is stored with a site."""

    url: WebUrl
    include: Texts = ()
    exclude: Texts = ()
    allow_actions: Texts = ()
    depth: int | None = Field(default=None, ge=0)
    max_pages: int | None = Field(default=None, ge=1)
    delay: float | None = Field(default=None, ge=0)
    sitemaps: tuple[WebUrl, ...] = ()
    follow_links: bool = True
    discover_hosts: int = Field(default=0, ge=0)
    discover_pages: int = Field(default=100, ge=1)
    render: bool = False
    content_selector: Selector = ""
    ignore_selector: Selector = ""
    category: CategoryName = ""
    description: str = ""


class SiteOptions(CrawlOptions):
    """Also who may read it, which is stored apart, as an access rule."""

    groups: Annotated[Texts, AfterValidator(_checked_groups)] = ()
    public: bool | None = None

    @model_validator(mode="after")
    def _check_access(self) -> Self:
        if self.public and self.groups:
            raise ValueError("a site has groups, or public = true, but not both")
        if "*" in self.url and (self.groups or self.public is False):
            raise ValueError("the URL of a private site is a prefix, and takes no *: end it at the folder's slash")
        return self

    def for_crawl(self) -> CrawlOptions:
        return CrawlOptions.model_validate(self.model_dump(include=set(CrawlOptions.model_fields)))
