"""URLs that do something when they are fetched, or that lead to an application's back office.

A word alone proves nothing, since a page may be about deleting. What counts is where the word stands: as the
value of `action`, beside a record's id, or as the name of a script. Each rule returns a phrase that names the
sign that it found, or "".
"""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from indexing.content.html import action_words as known
from indexing.content.html.action_words import command_verb, is_plain_command, is_record, squashed, words_of
from indexing.urls import path_of

SIGN_OUT = "a sign-out"
BACK_OFFICE = "an administration page"
SETTINGS = "a settings page"

_SCRIPT = re.compile(r"(.+?)(?:!\w+)?\.(?:php\d?|aspx?|ashx|action|do|jspa?|jsf|cgi|cfm|pl)", re.IGNORECASE)
_WEB_PAGE = re.compile(r".*\.[sx]?html?", re.IGNORECASE)
_FILE = re.compile(
    r".*\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|rst|csv|epub|eml|zip|png|jpe?g|gif|svg)", re.IGNORECASE
)
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-fA-F-]{8,}|[A-Z][A-Z0-9]*-\d+|(?=.*\d)[A-Za-z0-9]{16,}")
_DATE = re.compile(r"(?:^|/)(?:19|20)\d\d(?:/[01]?\d(?:/[0-3]?\d)?)$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_EDITION = re.compile(r"[a-z]{2}(?:[-_][a-z]{2})?|v?[\d.]+|latest|stable|current")
# A wiki's own functions, which it addresses as it does its pages.
_FUNCTION = re.compile(r"(?i)(?:sp[eé][cz]ia{1,2}le?|especial|specjalna|служебная|特別|特殊):([^/]+)")

_ACTION_KEY = re.compile(r"\w*action|act|cmd|command|do|event|func|function|method|mode|op|operation|task|verb")
_ROUTE_KEYS = ("r", "route", "q")
_TITLE_KEYS = ("title", "page", "pagename", "pageid", "p", "article", "topic", "slug")
_TEXT_KEYS = ("title", "id", "q", "s", "search", "query", "tag")
_FORGERY_TOKEN = re.compile(
    r"nonce|[cx]srf|sesskey|sectok|form(?:key|hash|token)|(?:authenticity|verification)token|postkey"
)
_OTHER_TOKEN = re.compile(r"(?:token|tok)$")
_CURSOR = re.compile(r"page|paging|next|prev|continu|cursor|skip|sync")
_SIGNED = re.compile(r"download|attachment|signature|expires|^(?:sig|dl|files?|fetch|media)$")
_OFF = ("0", "false", "no", "off")


@dataclass(frozen=True, slots=True)
class _Address:
    parts: tuple[str, ...]  # of the path
    query: tuple[tuple[str, str], ...]

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else ""

    @property
    def is_static(self) -> bool:
        return bool(_WEB_PAGE.fullmatch(self.name) or _FILE.fullmatch(self.name))

    @property
    def names_a_record(self) -> bool:
        return any(_ID.fullmatch(value) or words_of(key)[-1:] == ["id"] for key, value in self.query)

    def parent(self, position: int) -> str:
        return self.parts[position - 1].lower() if position else ""

    def is_in_manual(self, position: int) -> bool:
        folders = [part.lower() for part in self.parts[:position]]
        top = next((name for name in folders if name in known.TOP_MANUALS or not _EDITION.fullmatch(name)), "")
        return top in known.TOP_MANUALS or any(
            folder in known.MANUALS and not is_record(self.parent(index)) for index, folder in enumerate(folders)
        )

    def is_in_wiki(self, position: int) -> bool:
        return not {"wiki", "wikis"}.isdisjoint(self.parts[:position])

    def is_title(self, position: int) -> bool:
        """Whether an author, and not an application, chose this part of the path."""
        is_dated = _DATE.search("/".join(self.parts[:position])) is not None
        if position and self.parts[position][0].isupper() and _SCRIPT.fullmatch(self.parent(position)):
            return True  # as in `/index.php/Settings`
        return is_dated or self.parent(position) in known.TITLE_FOLDERS or self.is_in_manual(position)


def action_in_url(url: str) -> str:
    """A phrase that names the sign that the URL acts, or "". It never holds a token's value."""
    address = _address(url)
    return _token(address) or _action_in_query(address) or _action_in_path(address)


def has_token(url: str) -> bool:
    return bool(_token(_address(url)))


def is_page(url: str, link_text: str) -> bool:
    """Whether the URL looks like a page that merely has a command for its title."""
    address = _address(url)
    if any(_FUNCTION.match(name) for name in (*address.parts, *(value for _, value in address.query))):
        return False
    if len(address.query) == 1:
        key, value = address.query[0]
        if squashed(key) in _TITLE_KEYS or squashed(value.rpartition(":")[2]) == squashed(link_text):
            return True
    if address.query:
        return _says_reading(address) and len(address.query) <= 2
    if not address.parts or address.is_static or address.is_title(len(address.parts) - 1):
        return True
    # `/usage/delete` leaves no room to say what is deleted, and `/recipes/soup/delete` does.
    is_named_so = squashed(link_text) in squashed(address.name)
    is_sentence = len(words_of(address.name)) > len(words_of(link_text)) + 1
    return is_named_so and (len(address.parts) <= 2 or is_sentence) and not any(map(_ID.fullmatch, address.parts))


def _address(url: str) -> _Address:
    path, _, query = path_of(url).partition("#")[0].partition("?")
    pairs = parse_qsl(query.replace(";", "&"), keep_blank_values=True)
    return _Address(_parts(unquote(path)), tuple(pairs))


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part.partition(";")[0] for part in path.split("/") if part)


def _says_reading(address: _Address) -> bool:
    names = [value for key, value in address.query if _ACTION_KEY.fullmatch(squashed(key))] or [address.name]
    return all(squashed(name).startswith(tuple(known.READING_VERBS)) for name in names)


def _token(address: _Address) -> str:
    if _FILE.fullmatch(address.name):
        return ""
    for key, value in address.query:
        name = squashed(key)
        if re.fullmatch(r"[0-9a-f]{32}", name) and value == "1":
            return "a one-time token"
        guards_a_form = value and _FORGERY_TOKEN.search(name) and "nnonce" not in name
        is_token = value and _OTHER_TOKEN.search(name) and not _CURSOR.search(name)
        if guards_a_form or (is_token and not _is_signed_download(address)):
            # A key with digits may itself be the secret.
            return f"a one-time token ({key})" if re.fullmatch(r"[A-Za-z_-]{1,30}", key) else "a one-time token"
    return ""


def _is_signed_download(address: _Address) -> bool:
    names = (*address.parts, *(key for key, _ in address.query))
    if any(_SIGNED.search(word) for name in names for word in words_of(name)):
        return True
    return _says_reading(address) or any(_FILE.fullmatch(value) for _, value in address.query)


def _action_in_query(address: _Address) -> str:
    for key, value in address.query:
        name, sign = squashed(key), ""
        if function := _FUNCTION.match(value):
            sign = _action_named(function[1])
        elif _ACTION_KEY.fullmatch(name):
            sign = _action_named(value)
        elif name in _ROUTE_KEYS and "/" in value:
            sign = _action_in_path(_Address(_parts(value), tuple(pair for pair in address.query if pair[0] != key)))
        elif name not in _TEXT_KEYS and known.SIGN_OUT.fullmatch(value):
            sign = SIGN_OUT
        elif name not in _TEXT_KEYS and value in known.PLAIN_VERBS and address.names_a_record:
            sign = f"the action {value}"
        if not sign and value.lower() not in _OFF:
            sign = _action_as_key(key, value)
        if sign:
            return sign
    return ""


def _action_as_key(key: str, value: str) -> str:
    if known.SIGN_OUT.fullmatch(squashed(key)):
        return SIGN_OUT
    name = key.removesuffix("_id")
    verb = command_verb(name)
    has_object = _ID.fullmatch(value) or is_record(value) or value == key
    if is_plain_command(name) or (verb and verb not in known.VIEWS and has_object):
        return f"the action {verb}"
    return ""


def _action_named(name: str) -> str:
    """For a name that is known to be an operation's, so that any verb at either end of it counts."""
    words = words_of(name)
    if not words or words[0] in known.READING_VERBS:
        return ""
    if any(known.SIGN_OUT.fullmatch(each) for each in (squashed(name), words[-1])):
        return SIGN_OUT
    if words[0] in known.BACK_OFFICES:
        return BACK_OFFICE
    if known.SETTINGS.fullmatch(squashed(name)) or words == ["profile"] or words[-1] in known.ACCOUNT_MATTERS:
        return SETTINGS
    is_slug = name.count("-") > 1  # as in `?event=new-year-party`
    ends = [word for word in (words[0], words[-1]) if not is_slug or is_plain_command(word)]
    verb = next(filter(None, map(command_verb, (name, *ends))), "")
    return f"the action {verb}" if verb else ""


def _action_in_path(address: _Address) -> str:
    for position, part in enumerate(address.parts):
        if function := _FUNCTION.match(part):
            return _action_named(function[1])
        script = _SCRIPT.fullmatch(part)
        name = script[1] if script else part
        if _signs_out(address, position, name):
            return SIGN_OUT
        if area := _back_office(address, position, name):
            return area
        if verb := _script_verb(address, position, name) if script else _part_verb(address, position):
            return f"the action {verb}"
    return ""


def _signs_out(address: _Address, position: int, name: str) -> bool:
    part, parent = address.parts[position], address.parent(position)
    is_beside_account = not parent or parent in known.OWN_FOLDERS
    if _WEB_PAGE.fullmatch(part) and is_beside_account and not address.is_in_manual(position):
        name = part.rpartition(".")[0]
    if not known.SIGN_OUT.fullmatch(squashed(name)):
        return False
    # An application may be installed at /wiki or /docs. Its titles have capitals, and its routes have none.
    is_route = part.islower() and (is_beside_account or (parent in ("wiki", "docs", "blog", "kb") and "-" not in part))
    return is_route or not address.is_title(position) or bool(address.query and _SCRIPT.fullmatch(part))


def _back_office(address: _Address, position: int, name: str) -> str:
    word, parent = squashed(name), address.parent(position)
    if address.is_static:
        return ""
    runs_a_script = _SCRIPT.fullmatch(address.name) is not None and "sitepages" not in map(str.lower, address.parts)
    if runs_a_script:
        is_title = address.is_in_manual(position)
    else:
        is_title = address.is_title(position) or address.is_in_wiki(position)
    if word in known.BACK_OFFICES or (word == "administrator" and (not position or runs_a_script)):
        is_coined = word not in ("admin", "adm", "administrator") and parent != "wiki"
        is_a_user = parent in ("user", "users", "u", "profile")
        return BACK_OFFICE if is_coined or not (is_title or is_a_user) else ""
    if known.SETTINGS.fullmatch(word) and not is_title:
        return SETTINGS
    is_last = position == len(address.parts) - 1
    is_own = not parent or parent in known.OWN_FOLDERS
    if is_own and not is_title and (word == "account" or (word in ("profile", "password") and is_last)):
        is_anothers = address.query or any(map(_ID.fullmatch, address.parts))
        return "" if is_anothers else SETTINGS
    return ""


def _script_verb(address: _Address, position: int, name: str) -> str:
    """`deleteItem.action` and `post-new.php` are programs. `how-to-delete.php` is a page."""
    verb, words = command_verb(name), words_of(name)
    if address.names_a_record or address.parts[position].endswith((".action", ".do", ".jspa")):
        if not words or words[0] in known.READING_VERBS or (verb == name and verb in known.VIEWS):
            return ""
        ends = [end for end in (words[0], words[-1]) if is_plain_command(end)]
        return verb or (command_verb(ends[0]) if ends else "")
    if address.is_in_manual(position) and not address.query:
        return ""
    is_form = verb in ("new", "upload") and (len(words) != 2 or words[0] != "new" or words[1] == "form")
    return verb if is_plain_command(name) or is_form else ""


def _part_verb(address: _Address, position: int) -> str:
    part = address.parts[position]
    if _WEB_PAGE.fullmatch(part) and (verb := _verb_behind_html(address, position)):
        return verb
    verb = command_verb(part)
    if not verb:
        return ""
    if part.startswith("_") or address.parent(position) == "-":  # set apart so as not to clash with titles
        return verb
    if _WEB_PAGE.fullmatch(address.name) or (address.is_static and verb not in ("edit", "delete", "remove")):
        return ""
    if _is_beside_id(address, position, verb):
        return verb
    if address.is_title(position):
        return ""
    earlier, is_last = address.parts[:position], position == len(address.parts) - 1
    if not is_plain_command(part):
        made = part.lower().removeprefix("new").lstrip("_")  # `/issues/new` and `/newticket`, but not `/new-release`
        is_form = made in known.RECORDS if made else is_record(address.parent(position).rpartition("_")[2])
        return verb if verb == "new" and is_last and is_form else ""
    if is_last and not address.query and address.parent(position) in known.ARTICLE_FOLDERS:
        return verb if part.lower() in ("add", "create") else ""
    names_its_object = squashed(part) != verb or bool(address.query) or (not is_last and part.islower())
    is_under_record = any(map(is_record, earlier)) or (address.is_in_wiki(position) and part.islower())
    return verb if names_its_object or is_under_record else ""


def _verb_behind_html(address: _Address, position: int) -> str:
    """Some frameworks end every route in .html. A file on disk has no use for a record's id."""
    name = address.parts[position].rpartition(".")[0]
    follows_a_record = (
        position > 1 and _ID.fullmatch(address.parts[position - 1]) and is_record(address.parent(position - 1))
    )
    has_object = follows_a_record or address.names_a_record
    return command_verb(name) if has_object and is_plain_command(name) and not address.is_in_manual(position) else ""


def _is_beside_id(address: _Address, position: int, verb: str) -> bool:
    part = address.parts[position]
    before, after = address.parts[:position], address.parts[position + 1 :]
    is_bare, is_plain = squashed(part) == verb, is_plain_command(part)
    if before and _ID.fullmatch(before[-1]) and not _DATE.search("/".join(before)):
        if address.is_in_manual(position):  # the number may be a version's, or an article's before its slug
            return is_bare and is_plain
        return is_plain or not _YEAR.fullmatch(before[-1])
    is_view = is_bare and verb in known.VIEWS
    if after:
        return bool(_ID.fullmatch(after[0])) and not is_view and (is_bare or not address.is_title(position))
    return address.names_a_record and not is_view and address.parent(position) not in known.TITLE_FOLDERS
