"""Error pages that come with status 200: bot walls, consent walls and "not found" notices.

They are short and say so at the start. An article about errors, cookies or CAPTCHAs is none of them.
"""

import re

from webmine.pages.document import Document

_NOTICE_WORDS = 80
_BRIEF_NOTICE_WORDS = 12
_WALL_WORDS = 200
_SEARCHED_BYTES = 100_000

_MISSING = (
    r"(?:page|file|document|record|article|content|item|url|resource|judgment|case)s?"
    r" (?:(?:was|is|could|can) ?)?(?:not|n't|cannot|can't) (?:be )?(?:found|available|exist)"
    r"|(?:page|file|document|record|article|judgment)[\w ']{0,40}"
    r" (?:does(?: not|n't) exist|no longer exists|(?:could|can)(?: ?not|n?'t) be found|was not found)"
    r"|(?:could|can)(?: ?not|n?'t) find (?:that|this|the) page"
    r"|no (?:such |matching )?(?:record|document|file|page|data|judgment|case)s?(?:\(s\))?"
    r"(?: (?:was|were|is))? (?:found|available|exists?)"
    r"|no such (?:record|document|file|page|judgment|case)"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
)
_SAYS_MISSING = re.compile(rf"\b(?:{_MISSING}|not found|invalid (?:file|record|number|id))\b", re.I)
_LEAD_IN = r"(?:(?:oops|sorry|error|404|we're|we|are|but|the|that|this|requested)\W+)*"
_OPENS_AS_MISSING = re.compile(rf"\W*{_LEAD_IN}(?:{_MISSING})\b", re.I)
_IS_MISSING = re.compile(rf"\W*(?:{_LEAD_IN}(?:{_MISSING}|not found|404)(?:\W+(?:404|error))?)\W*", re.I)
_TITLE_PARTS = re.compile(r"\s+[|–—·•-]\s+")

_WALL_TITLE = re.compile(
    r"\W*(?:just a moment|attention required|access denied|are you a (?:robot|human)|security check"
    r"|making sure you're not a bot|pardon our interruption|(?:human|bot) verification|robot check"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human|checking your browser|captcha)\W*(?:\|.*)?",
    re.I,
)
_WALL_TEXT = re.compile(
    r"checking (?:your browser before|if the site connection is secure)"
    r"|(?:^|please |[.!] )(?:verify(?:ing)?|confirm|prove) (?:that )?"
    r"you(?: are|'re) (?:a human|human|not a (?:ro)?bot)"
    r"|making sure you're not a bot|enable javascript and cookies to continue"
    r"|detected unusual traffic from your|complete the (?:security check|captcha) to (?:access|continue)",
    re.I | re.M,
)
_WALL_MARKUP = re.compile(
    rb"cf[-_]chl[-_]|captcha-delivery\.com|px-captcha|anubis_challenge|_Incapsula_Resource"
)
# Enough in an answer that has failed already. A script for the reCAPTCHA of some form is not.
_WALL_HINT = re.compile(
    r"(?<![\w/])captcha\b|[\"' ]g-recaptcha[\"' ]|verifying you|not a (?:ro)?bot|checking your browser", re.I
)
_TITLE = re.compile(r"<title[^<>]*>([^<>]{1,200})<", re.I)


def is_bot_wall(document: Document) -> bool:
    if not _is_short(text := _main_text(document), _WALL_WORDS):
        return False
    if _is_short(text, _NOTICE_WORDS):
        return _announces_bot_check(_straight(document.title), text)
    return _announces_bot_check("", text[:200])


def has_challenge_markup(body: bytes) -> bool:
    """For an answer that has failed already, from a site or a search engine: whether it is a bot check."""
    start = _straight(body[:_SEARCHED_BYTES].decode(errors="replace"))
    title = found[1] if (found := _TITLE.search(start)) and "denied" not in found[1].lower() else ""
    return bool(_WALL_MARKUP.search(body) or _WALL_HINT.search(start)) or _announces_bot_check(title, start)


def _announces_bot_check(title: str, text: str) -> bool:
    return bool(_WALL_TITLE.fullmatch(title) or _WALL_TEXT.search(text))


def is_soft_404(document: Document) -> bool:
    text = _main_text(document)
    if not _is_short(text, _NOTICE_WORDS):
        return False
    if _is_short(text, _BRIEF_NOTICE_WORDS) and _OPENS_AS_MISSING.match(text):
        return True
    headings = [*_TITLE_PARTS.split(_straight(document.title)), text.partition("\n")[0]]
    return any(_IS_MISSING.fullmatch(heading[:200]) for heading in headings)


def mentions_missing(text: str) -> bool:
    """Weaker than is_soft_404: it proves something only when the same text comes again and again."""
    return _is_short(text, 2 * _NOTICE_WORDS) and bool(_SAYS_MISSING.search(_straight(text)))


def _main_text(document: Document) -> str:
    """The text less the menus round a notice, which it has if the user asked for all visible text."""
    main = "\n".join(segment.text for segment in document.segments if segment.is_content)
    return _straight(main or document.text)


def _is_short(text: str, words: int) -> bool:
    return len(text) <= 15 * words and len(text.split()) <= words


def _straight(text: str) -> str:
    return text.replace("’", "'")
