"""What the templates can call."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from flask import Blueprint, g, url_for
from markupsafe import Markup

from indexing.records.site import IMPORTED
from indexing.search.query.request import SearchRequest
from indexing.search.results.answer import link
from indexing.search.results.snippets import Marked
from indexing.urls import host_of, path_of
from webapp.security import csrf_token
from webapp.services import services

blueprint = Blueprint("templating", __name__)
_CRUMBS = 4


@blueprint.app_context_processor
def surroundings() -> dict[str, Any]:
    return {"web": services().settings.web, "audience": g.get("audience"), "csrf_token": csrf_token}


@blueprint.app_template_global()
def search_url(asked: SearchRequest, endpoint: str = "pages.results", **changes: Any) -> str:
    """The same search with something changed, from its first page."""
    values = asked.but(**{"page": 1, **changes}).model_dump(exclude_defaults=True, exclude={"per_site"})
    spelt: dict[str, Any] = {name: "false" if value is False else value for name, value in values.items()}
    return url_for(endpoint, **spelt)


@blueprint.app_template_global()
def page_link(url: str, anchor: str = "", query: str | None = None) -> str:
    """An imported document with no URL of its own opens as its stored copy."""
    return url_for("cached.copy", url=url, q=query) if url.startswith(IMPORTED) else link(url, anchor)


@blueprint.app_template_filter()
def marked(text: Marked) -> Markup:
    return Markup(text.html())


@blueprint.app_template_filter()
def readable(url: str) -> str:
    if url.startswith(IMPORTED):
        return "Document"
    crumbs = [unquote(part) for part in path_of(url).split("/") if part and part != "index.html"]
    shown = crumbs if len(crumbs) <= _CRUMBS else [crumbs[0], "…", *crumbs[-2:]]
    return " › ".join((host_of(url).removeprefix("www."), *("".join(filter(str.isprintable, c)) for c in shown)))


@blueprint.app_template_filter()
def day(moment: datetime | float, with_time: bool = False) -> str:
    when = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    return f"{when.day} {when:%b %Y}" + (f", {when:%H:%M} UTC" if with_time else "")


@blueprint.app_template_filter()
def counted(number: int, noun: str = "") -> str:
    return f"{number:,} {noun}{'s' if noun and number != 1 else ''}".strip()


@blueprint.app_template_filter()
def language_name(code: str) -> str:
    import pycld2

    return next((name.title() for name, known in pycld2.LANGUAGES if known == code), code)
