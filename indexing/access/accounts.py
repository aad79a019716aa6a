"""Local accounts and API tokens."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace

from werkzeug.security import check_password_hash, generate_password_hash

from config.errors import SilklineError
from indexing.records.access import STRANGER, Audience
from indexing.records.account import Attempts, Token, User
from indexing.store.store import Store

MIN_PASSWORD, MAX_PASSWORD = 8, 1024
THROTTLE_SECONDS = 900.0
# One client guessing at one name is stopped early, and a stranger cannot easily lock a user out.
TRIES = {"pair": 5, "client": 30, "name": 100}
_SETUP = "setup token"


class Throttled(SilklineError):
    pass


def secret(store: Store) -> str:
    """Signs sessions and clicks. It is kept in the engine, so every web process has the same one."""
    return store.values.change("secret", lambda known: known or secrets.token_urlsafe(32)) or ""


def add_user(store: Store, name: str, password: str | None, groups: Iterable[str], is_admin: bool) -> None:
    if not re.fullmatch(r"[\w.@+-]{1,100}", name):
        raise SilklineError(f"{name!r} cannot be a user's name: use letters, digits and . @ + - _")
    user = _with_password(User(name, groups=tuple(groups), is_admin=is_admin), password)
    if store.users.change(name.casefold(), lambda known: known or user) != user:
        raise SilklineError(f"There is already a user named {name}")


def user_named(store: Store, name: str) -> User:
    if user := store.users.get(name.casefold()):
        return user
    raise SilklineError(f"There is no user named {name}; `silkline user list` shows them")


def audience_of(store: Store, name: str) -> Audience:
    return STRANGER if name in ("-", "") else user_named(store, name).audience()


def change_user(store: Store, name: str, change: Callable[[User], User]) -> None:
    user_named(store, name)
    store.users.change(name.casefold(), lambda user: user and change(user))


def set_password(store: Store, name: str, password: str) -> None:
    change_user(store, name, lambda user: _with_password(user, password))


def remove_user(store: Store, name: str) -> None:
    revoke_tokens(store, name)
    store.users.delete(name.casefold())


def issue_token(store: Store, name: str, may_write: bool) -> str:
    token = f"silk_{secrets.token_urlsafe(32)}"
    store.tokens.put(_hashed(token), Token(_hashed(token), user_named(store, name).name, may_write))
    return token


def revoke_tokens(store: Store, name: str) -> int:
    owner = user_named(store, name).name
    hashes = [token.hash for token in store.tokens.all() if token.user == owner]
    return len(store.tokens.change_many(hashes, lambda *_: None))


def token_audience(store: Store, presented: str) -> Audience | None:
    token = store.tokens.get(_hashed(presented))
    user = token and store.users.get(token.user.casefold())
    return user.audience(token.may_write) if token and user else None


def sign_in(store: Store, name: str, password: str, client: str, now: float) -> User | None:
    """An attempt is counted before it is checked, so that many at once cannot outrun the count."""
    name, signing = name.strip().casefold()[:100], secret(store).encode()
    subjects = {"pair": f"{name} {client}", "client": client, "name": name}
    keys = {hmac.new(signing, f"{k} {s}".encode(), "sha256").hexdigest()[:6] + k: k for k, s in subjects.items()}

    def counted(key: str, known: Attempts | None, step: int) -> Attempts:
        fresh = known if known and now - known.since < THROTTLE_SECONDS else Attempts(key, 0, now)
        return replace(fresh, count=max(0, fresh.count + step))

    attempts = store.attempts.change_many(keys, lambda key, known: counted(key, known, 1), refresh=False)
    if any(tries and tries.count > TRIES[keys[key]] for key, tries in attempts.items()):
        store.attempts.change_many(keys, lambda key, known: counted(key, known, -1), refresh=False)
        raise Throttled("Too many attempts. Try again in 15 minutes.")
    user = store.users.get(name)
    if user is None or not user.password_hash:
        generate_password_hash("")  # so that an unknown name takes as long as a wrong password
        return None
    if not check_password_hash(user.password_hash, password[:MAX_PASSWORD]):
        return None
    store.attempts.change_many(keys, lambda key, known: None if keys[key] == "pair" else counted(key, known, -1), False)
    return user


def new_setup_token(store: Store) -> str | None:
    """The way in to the admin pages for as long as there is no administrator."""
    if any(user.is_admin for user in store.users.all()) or store.settings.sign_on.admin_groups:
        return None
    token = secrets.token_urlsafe(24)
    store.values.put(_SETUP, _hashed(token))
    return token


def is_setup_token(store: Store, token: str) -> bool:
    return store.values.get(_SETUP) == _hashed(token) and not any(user.is_admin for user in store.users.all())


def _with_password(user: User, password: str | None) -> User:
    if password is not None and not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise SilklineError(f"A password needs from {MIN_PASSWORD} to {MAX_PASSWORD:,} characters")
    hashed = "" if password is None else generate_password_hash(password)
    return replace(user, password_hash=hashed, stamp=secrets.token_hex(8))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
