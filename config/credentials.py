"""How the crawler signs in. The file names where each secret is kept, and never holds one."""

import os
from typing import Literal, Self

from pydantic import Field, model_validator

from config.errors import SilklineError
from config.sites import File, Section, SiteOptions, WebUrl


class Auth(Section):
    type: Literal["basic", "bearer", "cookie", "header", "form"]
    user: str = ""
    password_env: str = ""
    password_file: File | None = None
    token_env: str = ""  # for bearer, cookie and header, "token" reads better than "password"
    token_file: File | None = None
    name: str = Field(default="", pattern=r"^[\w.-]*$")  # of the header or the cookie
    login_url: WebUrl | None = None
    user_field: str = ""  # by default, found in the form
    password_field: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.password_env, self.password_file, self.token_env, self.token_file))) != 1:
            raise ValueError("name the secret by one of password_env, password_file, token_env and token_file")
        needed = {"basic": ("user",), "header": ("name",), "form": ("user", "login_url")}.get(self.type, ())
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f"type = {self.type!r} needs {' and '.join(missing)}")
        return self

    def secret(self) -> str:
        variable, file = self.password_env or self.token_env, self.password_file or self.token_file
        try:
            secret = file.read_text(encoding="utf-8-sig") if file else os.environ.get(variable, "")
        except (OSError, UnicodeDecodeError):
            raise SilklineError(f"Cannot read the secret in {file}: it must be a readable UTF-8 file") from None
        place = file or f"the environment variable {variable}"
        if not (secret := secret.strip("\r\n")):
            raise SilklineError(f"A site's credentials need {place}, which is empty or not set")
        if not secret.isprintable():
            raise SilklineError(f"The secret in {place} must be one line of text")
        return secret


class ConfiguredSite(SiteOptions):
    """A site in the configuration file. What is added here never reaches the engine."""

    auth: Auth | None = None
    ca_file: File | None = None  # one that is missing fails this site alone
    proxy: str = Field(default="", pattern=r"^(?:https?://[^@\s]+)?$")
    proxy_env: str = ""  # for a proxy URL that holds a password
