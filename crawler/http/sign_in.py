"""Telling when a site has signed the crawler out, and filling in its form."""

import re
from dataclasses import dataclass
from typing import Any

from indexing.urls import absolute, path_of

_SIGN_IN = re.compile(r"(?:log|sign)[-_]?(?:in|on)(?:\.\w+)?(?:[/?&;]|$)|/(?:sso|saml2?|oauth2?|authorize)\b", re.I)
_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,500}\btype\s*=\s*["']?password""", re.IGNORECASE)
_USER_NAMES = re.compile("user|login|mail|name|account", re.IGNORECASE)


def is_sign_in_page(url: str, login_url: str | None) -> bool:
    if login_url and "?" in login_url:
        return url.startswith(login_url)
    return url.partition("?")[0] == login_url or _SIGN_IN.search(path_of(url)) is not None


def asks_for_password(body: bytes) -> bool:
    """A form that changes a password has two or three such fields."""
    return len(_PASSWORD_FIELD.findall(body)) == 1


@dataclass(frozen=True)
class Submission:
    url: str
    fields: list[tuple[str, str]]


def filled_form(html: str, url: str, user: tuple[str, str], password: tuple[str, str]) -> Submission | None:
    """The page's sign-in form with its hidden fields. `user` and `password` are (field or "", value)."""
    import lxml.html

    forms: Any = lxml.html.fromstring(f"<div>{html}</div>").xpath(
        "//form[.//input[translate(@type, 'PASWORD', 'pasword')='password']]"
    )
    # A page may also hold a form for signing up, which asks for the password twice.
    form = min(forms, key=lambda form: sum(field.type == "password" for field in form.iter("input")), default=None)
    if form is None:
        return None
    named = [field for field in form.iter("input") if field.name]
    texts = [field.name for field in named if field.type in ("text", "email")]
    user_field = user[0] or next(filter(_USER_NAMES.search, texts), texts[0] if texts else "username")
    password_field = password[0] or next((f.name for f in named if f.type == "password"), "password")
    buttons = form.xpath(".//*[@name][self::button[not(@type) or @type='submit'] or self::input[@type='submit']]")
    fields = [(name, value) for name, value in form.form_values() if name not in (user_field, password_field)]
    fields += [(button.get("name"), button.get("value", "")) for button in buttons[:1]]
    action = absolute(form.get("action") or "", url) or url
    return Submission(action, [*fields, (user_field, user[1]), (password_field, password[1])])
