"""The words by which URLs and links name an action, and those by which they name a page."""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These are seldom anything but a command.
PLAIN_VERBS = _set(
    "activate add approve cancel clear create deactivate del delete destroy disable discard dismiss downvote edit "
    "enable erase flush impersonate modify purge reject remove rename reopen reset restore revert revoke rollback "
    "subscribe toggle trash unapprove unarchive unassign unban unblock undelete undo unflag unfollow unhide uninstall "
    "unlike unlock unpin unpublish unspam unstar unsubscribe untrash unvote unwatch upvote wipe "
    "bearbeiten borrar editar elimina eliminar entfernen excluir loeschen löschen modifier supprimer verwijderen"
)
# These are also nouns or subjects, so they count only beside the thing that they act on.
VERBS = PLAIN_VERBS | _set(
    "accept archive assign ban block bookmark change checkin checkout clone close complete confirm copy decline deny "
    "done drop duplicate editor empty enrol enroll execute favorite favourite flag follow fork hide import install "
    "join kill leave like lock mark merge moderate move new pin promote protect publish rebuild reindex reply resend "
    "resolve restart retry run save send set signoff spam star start stop submit suspend switch sync update upload "
    "migrate movedown moveup vote votedown voteup watch"
)
# Before an id these mostly choose what is shown: `/watch/7`, `?start=20`, `/archive/2020`.
VIEWS = _set("archive block change hide new run set star start stop watch")
READING_VERBS = _set("browse display download get list print read search show view")
# What an application keeps and lets its users change.
RECORDS = _set(
    "account article attachment basket board book bookmark cache card cart category chapter comment content course "
    "discussion document draft email entry event file folder form forum group history image invoice issue item job "
    "label link member message milestone node note notification order page password post profile project record "
    "release repo repository request revision row session space subscription tag task thread ticket todo token topic "
    "user version org organization team"
)
_QUALIFIERS = _set("all as everything from it my now read selected seen the this to unread")

# What lies under these folders, however deep, is named by its author and not by an application.
MANUALS = _set("blob browser display doc docs documentation help manual raw sitepages src tree view")
# So is what lies under these, unless they are themselves the name of a project or a book.
TOP_MANUALS = _set(
    "api cli commands faq glossary guide guides handbook how-to howto kb knowledge-base knowledgebase learn man "
    "manuals policies ref reference sql support tutorial tutorials"
)
# The next part of the path is a title, and the part after that may be an action on it.
TITLE_FOLDERS = _set("author blog categories category departments news people tag tags teams wiki wikis")
# The next part is a title too, unless it opens the form for a new one.
ARTICLE_FOLDERS = _set("article articles page pages post posts topics")
OWN_FOLDERS = _set("account accounts auth me my profile session sessions user users")

BACK_OFFICES = _set("adm admin admincp adminpanel backoffice controlpanel cpanel modcp siteadmin wpadmin")
ACCOUNT_MATTERS = _set("credentials password passwords permissions rights tokens watchlist")
SETTINGS = re.compile(
    r"(?:my|user|account|profile|site|project|edit|view)*(?:settings|preferences|prefs|einstellungen|préférences)"
    r"|my(?:account|profile)|user?cp|ucp"
)
SIGN_OUT = re.compile(
    r"(?:do|user|account|auth|sso|saml)?(?:log(?:me)?(?:out|off)|sign(?:me)?out)(?:user|all|now)?|endsession"
    r"|abmelden|ausloggen|d[eé]connexion|cerrarsesi[oó]n|uitloggen|wyloguj"
)

SIGN_OUT_TEXT = re.compile(
    r"(?:log|sign) ?(?:me )?(?:out|off)(?: now| everywhere)?|end session|exit|abmelden|ausloggen|déconnexion"
    r"|(?:se|me) déconnecter|cerrar (?:la )?sesión|salir|desconectar|esci|disconnetti|sair|terminar sessão|uitloggen"
    r"|afmelden|logga ut|logg ut|log ud|kirjaudu ulos|wyloguj(?: się)?|odhlásit(?: se)?|kijelentkezés|çıkış(?: yap)?"
    r"|выйти|выход|вийти|ログアウト|サインアウト|退出(?:登录)?|注销|登出|로그아웃|تسجيل الخروج|keluar"
)
FOREIGN_COMMANDS = _set(
    "abonnieren abbestellen freigeben genehmigen wiederherstellen effacer retirer éditer approuver quitar suprimir "
    "aprobar cancella modifica rimuovi apagar remover bewerken wissen radera redigera slet slett rediger poista "
    "muokkaa usuń edytuj smazat upravit törlés sil düzenle удалить изменить редактировать править видалити "
    "削除 編集 删除 刪除 编辑 編輯 삭제 수정 편집 حذف تعديل hapus"
)
SETTINGS_TEXT = re.compile(
    r"(?:(?:my|your|user|account|profile|site) )*(?:settings|preferences)|(?:my|your) account"
    r"|(?:site )?admin(?:istration)?(?: area| panel| console)?|(?:\w+ )?control panel|back ?office"
    r"|einstellungen|paramètres|préférences|configuración|preferencias|impostazioni|configurações|instellingen"
    r"|ustawienia|настройки|設定|设置|설정"
)


def _any_of(words: frozenset[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


_OBJECT = rf"(?:{_any_of(RECORDS)})s?|{_any_of(_QUALIFIERS)}"
_COMMAND = re.compile(
    rf"(?:do|bulk|quick|confirm)?({_any_of(VERBS)})(?:{_OBJECT}){{0,4}}|(?:{_any_of(RECORDS)})s?({_any_of(VERBS)})"
)
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")


def words_of(name: str) -> list[str]:
    """`deleteItem`, `delete_item` and `Delete item` have the same two."""
    return [word.lower() for word in _WORD.findall(name)]


def squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def command_verb(name: str) -> str:
    """The verb of a name that is a command and nothing more, as `editpage` is and `edit-a-video` is not."""
    match = _COMMAND.fullmatch(squashed(name))
    return (match[1] or match[2]) if match else ""


def is_plain_command(name: str) -> bool:
    """Whether the name is a command wherever it stands."""
    verb = command_verb(name)
    return verb in PLAIN_VERBS or (verb == "mark" and squashed(name).endswith(("read", "seen")))


def is_record(name: str) -> bool:
    name = name.lower()
    return name.removesuffix("s") in RECORDS or re.sub("ies$", "y", name) in RECORDS
