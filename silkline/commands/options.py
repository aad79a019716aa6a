"""Options that several verbs share."""

import math
from typing import Annotated

import typer


def _finite(seconds: float | None) -> float | None:
    if seconds is not None and not math.isfinite(seconds):
        raise typer.BadParameter("it must be a number of seconds")
    return seconds


Urls = Annotated[list[str] | None, typer.Argument(metavar="[URL]...", help="By default, every known site.")]
NoEnrich = Annotated[bool, typer.Option("--no-enrich", help="Leave search by meaning to `silkline enrich`.")]
Delay = Annotated[
    float | None,
    typer.Option(min=0, callback=_finite, help="Seconds between requests to a host. 0 is for your own site."),
]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8080


def delay_setting(delay: float | None) -> list[str]:
    return [] if delay is None else ["-s", f"DOWNLOAD_DELAY={delay}"]
