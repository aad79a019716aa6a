"""Pages that say "not found" with a 200."""

import re

_MAX_CHARACTERS = 600  # a longer page is an article about the error
_NOT_FOUND = (
    r"not found|(?:could not|couldn.t|cannot|can.t) be found|(?:does not|doesn.t|no longer) exists?"
    r"|no longer available|nicht gefunden|introuvable|non trouvée|no encontrada|non trovata"
    r"|não encontrada|niet gevonden|nie znaleziono|не найдена|見つかりません|未找到|不存在"
)
_PAGE = r"page|file|document|content|seite|p[áa]gina|strony|страница|ページが|页面"
_HEADLINE = re.compile(
    rf"\W*(?:(?:oops|sorry|error|fehler|erreur|http|404)\W*)*(?:(?:the |this |that )?(?:{_PAGE}) ?)?"
    rf"(?:{_NOT_FOUND}|404)\W*(?:404\W*)?(?:$|(?<=[-|–—·:] ))",
    re.IGNORECASE,
)
_OPENING = re.compile(
    rf"^\W*(?:(?:oops|sorry|we.re sorry|but)\W+)*(?:the|this|that) (?:requested )?(?:page|url)"
    rf"(?: you \w+(?: \w+){{0,3}}| \S*/\S*)? (?:was |is )?(?:{_NOT_FOUND})",
    re.IGNORECASE | re.MULTILINE,
)


def says_not_found(title: str, body: str) -> bool:
    if len(body) > _MAX_CHARACTERS:
        return False
    headline = body.partition("\n")[0]
    return bool(_HEADLINE.match(title) or _HEADLINE.fullmatch(headline) or _OPENING.search(body))
