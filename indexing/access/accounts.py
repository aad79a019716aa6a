"""Local accounts, their sessions and API tokens."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace

from werkzeug.security import check_password_hash, generate_password_hash

from config.errors import SilklineError
from indexing.records.access import STRANGER, Audience
from indexing.records.account import Attempts, SignIn, Token, User
from indexing.store.store import Store

MIN_PASSWORD, MAX_PASSWORD = 8, 1024
THROTTLE_SECONDS = 900.0
SESSION_SECONDS = 31 * 86400.0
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
    if is_admin:
        store.sign_ins.delete(_SETUP)


def user_named(store: Store, name: str) -> User:
    if user := store.users.get(name.casefold()):
        return user
    raise SilklineError(f"There is no user named {name}; `silkline user list` shows them")


def audience_of(store: Store, name: str) -> Audience:
    return STRANGER if name in ("-", "") else user_named(store, name).audience()


def change_user(store: Store, name: str, change: Callable[[User], User]) -> None:
    user_named(store, name)
    changed = store.users.change(name.casefold(), lambda user: user and change(user))
    if changed and changed.is_admin:
        store.sign_ins.delete(_SETUP)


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


def begin_session(store: Store, user: User, now: float) -> str:
    """Return the key for the browser's cookie. The engine keeps only its hash."""
    key = secrets.token_urlsafe(32)
    store.sign_ins.put(_hashed(key), SignIn(_hashed(key), user.name.casefold(), user.stamp, now + SESSION_SECONDS))
    return key


def session_audience(store: Store, key: str, now: float) -> Audience | None:
    """Both records are read each time, so that signing out or a change to the account counts at once."""
    session = store.sign_ins.get(_hashed(key))
    if session is None or session.expires <= now:
        return None
    user = store.users.get(session.user)
    return user.audience() if user and user.stamp == session.stamp else None


def end_session(store: Store, key: str) -> None:
    store.sign_ins.delete(_hashed(key))


def forget_expired(store: Store, now: float) -> None:
    attempts = [attempts.key for attempts in store.attempts.all() if attempts.since < now - THROTTLE_SECONDS]
    store.attempts.change_many(attempts, lambda *_: None)
    sessions = [session.hash for session in store.sign_ins.all() if session.expires <= now]
    store.sign_ins.change_many(sessions, lambda *_: None)


def new_setup_token(store: Store, now: float) -> str | None:
    """The way in to the admin pages while there is no administrator.

    It is kept as a sign-in of nobody's, so that it expires and no backup brings it back.
    """
    if _has_administrator(store):
        return None
    token = secrets.token_urlsafe(24)
    store.sign_ins.put(_SETUP, SignIn(_hashed(token), user="", stamp="", expires=now + SESSION_SECONDS))
    return token


def is_setup_token(store: Store, token: str, now: float) -> bool:
    link = store.sign_ins.get(_SETUP)
    return link is not None and link.hash == _hashed(token) and now < link.expires and not _has_administrator(store)


def add_first_administrator(store: Store, token: str, name: str, password: str) -> User:
    """The token is taken before the user is added, so that two requests at once cannot both use it."""
    taken: SignIn | None = None

    def take(link: SignIn | None) -> SignIn | None:
        nonlocal taken
        taken = link if link and link.hash == _hashed(token) else None
        return None if taken else link

    store.sign_ins.change(_SETUP, take)
    if taken is None:
        raise SilklineError("This link has been used.")
    try:
        add_user(store, name, password, (), is_admin=True)
    except SilklineError:
        store.sign_ins.change(_SETUP, lambda newer: newer or taken)
        raise
    return user_named(store, name)


def _has_administrator(store: Store) -> bool:
    sign_on = store.settings.sign_on
    return bool(sign_on.admin_groups or sign_on.admin_users) or any(user.is_admin for user in store.users.all())


def _with_password(user: User, password: str | None) -> User:
    if password is not None and not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise SilklineError(f"A password needs from {MIN_PASSWORD} to {MAX_PASSWORD:,} characters")
    hashed = "" if password is None else generate_password_hash(password)
    return replace(user, password_hash=hashed, stamp=secrets.token_hex(8))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
