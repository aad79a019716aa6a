"""What the operator can say about the search page."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, IPvAnyNetwork, model_validator

from config.sites import CategoryName, ExistingFile, PageUrl, Section, Texts, WebUrl

LOGO_TYPES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif")


def _checked_logo(path: Path) -> Path:
    if path.suffix.lower() not in LOGO_TYPES:
        raise ValueError(f"{path} must be an image file ({', '.join(LOGO_TYPES)})")
    return path


def _checked_template(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("it must start with http:// or https://")
    return url


class WebSettings(Section):
    name: str = Field(default="Silkline", min_length=1, max_length=60)
    logo: Annotated[ExistingFile, AfterValidator(_checked_logo)] | None = None
    colour: str = Field(default="#4f46c8", pattern=r"^#(?:[0-9a-fA-F]{3}){1,2}$")
    public_url: WebUrl | None = None
    cors_origins: Texts = ()
    proxies: tuple[IPvAnyNetwork, ...] = ()  # whose X-Forwarded-* headers count
    requests_per_minute: int | None = Field(default=None, ge=1)
    log_days: float = Field(default=90, ge=0)
    peer_seconds: float = Field(default=1.5, gt=0, le=30)


def _checked_header(name: str) -> str:
    if "_" in name:
        raise ValueError("the server drops headers with _ in their names, which visitors could forge; use -")
    return name


class SignOnSettings(Section):
    """A single-sign-on proxy, such as oauth2-proxy."""

    proxies: tuple[IPvAnyNetwork, ...] = ()
    user_header: Annotated[str, AfterValidator(_checked_header)] = "X-Forwarded-User"
    groups_header: Annotated[str, AfterValidator(_checked_header)] = "X-Forwarded-Groups"
    groups_format: Literal["comma", "pipe", "semicolon", "json"] = "comma"
    admin_groups: Texts = ()
    admin_users: Texts = ()


class Pin(Section):
    keywords: Annotated[Texts, Field(min_length=1)]
    url: PageUrl
    title: str = ""
    description: str = ""
    sponsor: str = ""
    bid: float = Field(default=0, ge=0)
    until: date | None = None  # its last day, in UTC


class Category(Section):
    name: Annotated[CategoryName, Field(min_length=1)]
    description: str = ""
    urls: tuple[WebUrl, ...] = ()  # each takes the pages whose URLs start with it


class Peer(Section):
    name: str = Field(min_length=1)
    url: Annotated[str, AfterValidator(_checked_template)]  # a Silkline, or a template with {searchTerms}


class SynonymGroup(Section):
    words: Texts

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(filter(None, map(str.strip, self.words)))) < 2:
            raise ValueError("synonyms need at least two different words")
        return self
