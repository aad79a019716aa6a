"""The settings: environment variables first, then the TOML file, then the defaults here."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator

from config.credentials import ConfiguredSite
from config.errors import SilklineError
from config.meaning import MeaningSettings
from config.ranking import Weights
from config.sites import ExistingFile, Section, Texts
from config.validation import first_problem
from config.web import Category, Peer, Pin, SignOnSettings, WebSettings

ENGINE_VARIABLES = ("url", "api_key", "user", "password", "ca_file")
POLITE_DELAY = 0.1


class EngineSettings(Section):
    url: str = ""  # empty for the local node; several nodes are separated by commas
    api_key: SecretStr | None = None
    user: str = "elastic"
    password: SecretStr | None = None
    ca_file: ExistingFile | None = None
    shards: int = Field(default=1, ge=1)
    replicas: int | None = Field(default=None, ge=0)  # by default one, where there is a second node to hold it
    patience: float = Field(default=45, ge=0)  # seconds that a crawl waits for an engine that is away or busy

    @property
    def urls(self) -> list[str]:
        return [url.strip() for url in self.url.split(",")]

    @model_validator(mode="after")
    def _check(self) -> Self:
        for parts in map(urlsplit, self.urls if self.url else ()):
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("the URL must look like https://host:9200 (SILKLINE_ELASTICSEARCH_URL)")
        if self.api_key and self.password:
            raise ValueError("give an API key or a password, not both")
        return self


class CrawlSettings(Section):
    delay: float = Field(default=POLITE_DELAY, ge=0)
    contact: str = Field(default="", pattern=r"^[ -~]*$")  # goes into the User-Agent header
    allow_private: Texts = ()  # host:port


class Settings(Section):
    home: Path
    file: Path  # where the configuration file is, or would be
    index: str = "silkline"
    elasticsearch: EngineSettings = Field(default_factory=EngineSettings)
    crawl: CrawlSettings = Field(default_factory=CrawlSettings)
    ranking: Weights = Field(default_factory=Weights)
    meaning: MeaningSettings = Field(default_factory=MeaningSettings)
    synonyms: tuple[tuple[str, ...], ...] = ()
    trust_this_machine: bool = False
    log_format: Literal["text", "json"] = "text"
    web: WebSettings = Field(default_factory=WebSettings)
    sign_on: SignOnSettings = Field(default_factory=SignOnSettings)
    site: tuple[ConfiguredSite, ...] = ()
    pin: tuple[Pin, ...] = ()
    category: tuple[Category, ...] = ()
    peer: tuple[Peer, ...] = ()

    def on_local_node(self, url: str) -> Self:
        """Credentials that were meant for a cluster do not go to the local node."""
        engine = EngineSettings(url=url, **self.elasticsearch.model_dump(include={"shards", "patience"}))
        return self.model_copy(update={"elasticsearch": engine})

    @field_validator("index")
    @classmethod
    def _check_prefix(cls, prefix: str) -> str:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,99}", prefix):
            raise ValueError(f"{prefix!r} must be lower-case letters, digits, _ . or - (SILKLINE_INDEX)")
        return prefix

    @field_validator("site")
    @classmethod
    def _check_distinct(cls, sites: tuple[ConfiguredSite, ...]) -> tuple[ConfiguredSite, ...]:
        seen = set()
        for site in sites:
            if site.url in seen:
                raise ValueError(f"{site.url} is listed twice")
            seen.add(site.url)
        return sites


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    home = Path(environ.get("SILKLINE_HOME") or platformdirs.user_data_dir("silkline")).expanduser().absolute()
    if home.exists() and not home.is_dir():
        raise SilklineError(f"SILKLINE_HOME must be a folder, and {home} is a file")
    named = environ.get("SILKLINE_CONFIG")
    path = Path(named).expanduser() if named else home / "silkline.toml"
    written = _read(path) if named or path.exists() else {}
    if written.keys() & {"home", "file"}:
        raise SilklineError(f"{path}: only SILKLINE_HOME and SILKLINE_CONFIG can say where things are kept")
    values = {**written, "home": home, "file": path.absolute()}
    values |= {name: value for name in ("index", "log_format") if (value := environ.get(f"SILKLINE_{name.upper()}"))}
    if isinstance(engine := values.get("elasticsearch", {}), dict):
        given = {name: environ.get(f"SILKLINE_ELASTICSEARCH_{name.upper()}") for name in ENGINE_VARIABLES}
        values["elasticsearch"] = engine | {name: value for name, value in given.items() if value}
    if isinstance(meaning := values.get("meaning", {}), dict) and (model := environ.get("SILKLINE_MODEL")):
        values["meaning"] = meaning | {"model": model}
    try:
        return Settings.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        place = f" in {path} or the environment" if written else ""
        raise SilklineError(f"Bad setting{place}: {first_problem(error)}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SilklineError(f"Cannot read the configuration file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SilklineError(f"{path} is not UTF-8, as TOML must be: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SilklineError(f"{path} is not valid TOML: {error}") from None
