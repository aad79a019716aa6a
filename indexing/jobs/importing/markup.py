"""A row as a small HTML page, which is then read like any other."""

from collections.abc import Mapping
from decimal import Decimal
from html import escape
from typing import Any

from config.errors import SilklineError
from indexing.content.html.metadata import whole_date


def page_html(given: Mapping[str, Any], others: Mapping[str, Any], name: str) -> str:
    title, text, description, language, written = (
        flat(given.get(field)) for field in ("title", "text", "description", "language", "published")
    )
    extras = [f"{field.replace('_', ' ')}: {words}" for field, value in others.items() if (words := flat(value))]
    markup = flat(given.get("html"))
    if not (title or text or markup or description or extras):
        raise SilklineError("it has no title, text or other field to search")
    published = written and whole_date(written)
    if published is None:
        raise SilklineError(f"its date {written[:40]!r} is incomplete or can be read two ways: write it as 2024-05-17")
    meta = {"description": description, "date": published and published.isoformat()}
    head = "".join(f'<meta name="{key}" content="{escape(value)}">' for key, value in meta.items() if value)
    head += f"<title>{escape(title or name)}</title>" if title or not markup else ""
    lines = "".join(f"<p>{escape(line)}</p>" for line in (*(text or description).splitlines(), *extras) if line)
    opening = f'<html lang="{escape(language)}">' if language else ""
    return f"<!doctype html>{opening}{head}{markup}" + (f"<main>{lines}</main>" if lines and not markup else lines)


def flat(value: object) -> str:
    """Any JSON value as text."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return ", ".join(filter(None, map(flat, value)))
    if isinstance(value, Decimal):
        value = float(value)
    return "" if value is None else str(value).strip()
