"""Which column names may say who can read a row, and what the words in such a column mean."""

import re
import unicodedata
from functools import lru_cache

_WORDS = (
    "private|privacy|public|nonpublic|access|acl|visibility|visible|invisible|hidden|hide|unlisted|permission|perm"
    "|permitted|confidential|confidentiality|restrict|restricted|restriction|audience|reader|viewer|member|membership"
    "|allow|allowed|deny|denied|whitelist|blacklist|internal|secret|sensitive|sensitivity|classified|classification"
    "|clearance|protected|security|secure|secured|shared|sharing|privilege|privileged|entitlement|rights|principals"
    "|auth|authenticated|authori[sz]ed|authori[sz]ation|password|embargo|embargoed|draft|unpublished|tenant|group|role"
    # German, Dutch, French, Spanish, Portuguese and Italian, less their accents
    "|privat|intern|interne|geheim|gruppen?|rollen?|rechte|leser|freigabe|zugang|versteckt|geschutzt|groep|groepen"
    "|prive|privee|publique|acces|visibilite|confidentiel|confidentielle|confidentialite|restreint|droits|groupe"
    "|lecteur|autorisation|autorise|privad[oa]|privacidad|public[oa]|acceso|visibilidad|confidencial|confidencialidad"
    "|restringid[oa]|permiso|grupo|rol|lectores|intern[oa]|ocult[oa]|secret[oa]|audiencia|autorizado|acesso"
    "|visibilidade|permissao|permissoes|privato|pubblico|accesso|visibilita|riservato|permessi|grupp[oi]|ruol[oi]"
)
# A database that folds case leaves "isprivate" and "usergroups".
_BEFORE = "is|has|ist|est|es|not|user|read|view|ad|ldap|work|allowed|access|security"
_AFTER = "id|name|level|list|type|flag|only|to|with|user|group|role|right|control|status"
_WORD = re.compile(rf"(?:{_BEFORE})?(?:{_WORDS})s?(?:(?:{_AFTER})s?)?")
# Parts of compounds, and names of several words.
_PART = re.compile(
    r"zugriff|zugangs|berechtig|sichtbar|vertraulich|\b(?:nicht)?oe?ffentlich|(?:nutzer|leser)(?:gruppe|rolle|kreis)"
    r"|(?:lese|nutzer)recht|toegang|zichtbaar|vertrouwelijk|openbaar"
    r"|(?:staff|admin|employee|subscriber|user)s? ?only|\b(?:can|may) ?(?:see|read|view)|(?:view|read)able ?(?:by|to)"
    r"|(?:log|sign) ?in ?required|requires? ?(?:log|sign) ?in|\bis ?published|^(?:scope|users|share)$"
)
# Pairs of words that are plainly about something else.
_ORDINARY = re.compile(
    r"\b(?:(?:age|blood|product|item|food|muscle|ethnic|tax|price|size|colou?r|material|commodity) groups?"
    r"|groups? (?:size|discount|price)|job roles?|(?:dietary|age|height|weight) restrictions?"
    r"|(?:last|wheelchair|internet|step free) access|access (?:date|time|count)|case sensitive"
    r"|(?:internal|public) (?:id|ref|reference|sku|code|number)|public (?:key|transport|holidays?)"
    r"|internal (?:memory|storage|diameter|width|height|length)|(?:card|screen) readers?"
    r"|member (?:since|count|price))\b"
)

YES = frozenset({"true", "yes", "1", "1.0", "y", "t", "x", "ja", "wahr", "oui", "vrai", "si", "verdadero"})
NO = frozenset({"false", "no", "0", "0.0", "n", "f", "nein", "falsch", "non", "faux", "falso"})
# "Everyone" and "all" are not among these: in a company they mean all staff.
PUBLIC_WORDS = frozenset({"public", "publish", "offentlich", "oeffentlich", "publique", "publico", "publica"})
PRIVATE_WORDS = frozenset({
    "private", "internal", "confidential", "restricted", "secret", "protected", "hidden", "privat", "intern",
    "vertraulich", "geheim", "prive", "privee", "interne", "confidentiel", "restreint", "privado", "privada",
    "interno", "confidencial", "restringido",
})  # fmt: skip


@lru_cache(maxsize=4096)
def suggests_access(title: str) -> bool:
    """By whole words, so that `accessory` and `publication` do not."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", title)
    words = _ORDINARY.sub("-", " ".join(re.findall(r"[a-z]+", folded(spaced))))
    return _PART.search(words) is not None or any(map(_WORD.fullmatch, words.split()))


def folded(text: str) -> str:
    """In lower case, with no accents and no invisible characters."""
    letters = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
