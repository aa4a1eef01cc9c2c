"""Recognise a page that only asks the reader to sign in, in place of the page that was wanted."""

import re

from webmine.pages.error_pages import mentions_missing
from webmine.pages.markup.dom import Dom, Flags

LONGEST_WALL = 4_000  # characters of main text
# Bytes of prose on other matters, on a page that is headed "Sign in" and on one that is not.
_MOST_BESIDE_HEADING, _MOST_BESIDE_FORM = 600, 200
_LONGEST_LABEL, _LONGEST_REQUEST = 80, 300
_MOST_CONTROLS = 50
_MOST_LINKS = 8  # more make it a list of links
_MOST_FIELDS = 4  # a name, a password, an organisation and a code

# Most languages of Europe, with Turkish, Arabic, Hebrew, Hindi and those of east Asia.
_SIGN_IN = (
    r"\b(?:(?:sign|log)[ -]?(?:in|on)|anmeld(?:en|ung)|einloggen|melden sie sich|(?:se )?connecter|connexion"
    r"|connectez-vous|identifiez-vous|s.identifier|inici(?:ar?|e|o de) sesi[oó]n?|iniciar sessão|acceder"
    r"|acceso|entrar|ingresar|acessar|accedi|accesso|inloggen|aanmelden|logga in|logg inn|log ind|zaloguj"
    r"|logowanie|přihlá[sš]\w+|kirjaudu|bejelentkezés|autentificare|giriş|oturum aç\w*|войти|вход|войдите"
    r"|авторизация|увійти|вхід|σύνδεση|masuk|đăng nhập|تسجيل الدخول|התחברות)\b"
    r"|ログイン|サインイン|登录|登入|로그인|เข้าสู่ระบบ|लॉग ?इन|साइन इन"
)
SAYS_SIGN_IN = re.compile(rf"{_SIGN_IN}|\bsso\b|single sign|password|username|continue with", re.I)
# These two are given lower case, which is several times quicker than ignoring the case.
_ASKS = re.compile(
    rf"{_SIGN_IN}|\bsso\b|\b(?:signed|logged) in\b"
    r"|(?:continue|weiter|continuer|continuar) (?:with|mit|avec|con|com)\b"
)
_OF_SIGNING_IN = re.compile(rf"{_ASKS.pattern}|passwor|account|session|cookie|terms of|privacy")
# "Member login" and "Please sign in to go on", but not "How to sign in" or "Login problems".
_IS_HEADING = re.compile(
    rf"\W*(?:(?!how\b|why\b|can)\w+\W+){{0,2}}?(?:{_SIGN_IN})"
    r"(?:\W*|\W+(?:required|page|erforderlich|requise|się|sisään|yap|an)\W*"
    r"|\W+(?:to|with|or|and|bei|mit|à|avec|pour|en|con|para|a|al|bij|в)\b.*)"
    r"|\W*(?:single sign.on|welcome back|members only|(?:authentication|authori[sz]ation) required"
    r"|(?:your )?session (?:has )?(?:expired|ended|timed out)"
    r"|you (?:must|need to|have to) (?:be (?:signed|logged)|sign|log) ?in\b.*)\W*",
    re.I,
)
_TITLE_PARTS = re.compile(r"\s+[|–—·•:-]+\s+|: ")
_SIGN_IN_ADDRESS = re.compile(
    r"(?<![a-z])(?:(?:log|sign)[-_]?[io]n|sso|saml2?|oauth2?|oidc|auth|sessions?)(?![a-z])", re.I
)
_BY_WAY_OF = re.compile(r"\b(?:with|via|using|through|sso|mit|avec|con|com|met|med|через)\b", re.I)
_NAMES_THE_USER = re.compile(r"user|e-?mail|login|identifier|account|phone", re.I)
_FURNITURE_TAGS = ("header", "nav", "aside", "footer", "dialog")
_FURNITURE_NAME = re.compile(
    r"header|masthead|nav|menu|side-?bar|footer|top-?bar|modal|dropdown|widget", re.I
)
_NO_FIELDS = ("hidden", "submit", "button", "image", "reset", "checkbox", "radio", "search")


def is_login_wall(dom: Dom, main: Flags, title: str) -> bool:
    """Whether there is a way to sign in, and little main text besides. `main` flags that text."""
    if dom.chars @ main > LONGEST_WALL:
        return False
    if (prose := _other_prose(dom, main)) > _MOST_BESIDE_HEADING:
        return False
    headings = dom.find("h1")[:3] or [h for h in dom.find("h2", "h3")[:3] if not _is_furniture(dom, h)][:1]
    names = [*_TITLE_PARTS.split(title[:200]), *map(dom.text_of, headings)]
    is_headed = any(len(name) <= _LONGEST_LABEL and _IS_HEADING.fullmatch(name) for name in names)
    fields = [each for each in dom.find("input") if _type_of(dom, each) not in _NO_FIELDS][:_MOST_CONTROLS]
    buttons = [
        each for each in dom.find("button", "a", "input") if _ASKS.search(_label_of(dom, each).lower())
    ]
    buttons = [each for each in buttons[:_MOST_CONTROLS] if not _is_furniture(dom, each)]
    if is_headed:
        has_name = any(_names_the_user(dom, each) and not _is_furniture(dom, each) for each in fields)
        if has_name or any(_type_of(dom, each) == "password" for each in fields):
            return True
        return bool(buttons) and prose <= _MOST_BESIDE_FORM
    fields = [each for each in fields if not _is_furniture(dom, each)]
    ways = [each for each in fields if _is_for_signing_in(dom, each, buttons)]
    ways += [each for each in buttons if _is_single_sign_on(dom, each)]
    hidden = set(dom.hidden_elements()) if ways else set()  # forums keep a form for password managers
    ways = [each for each in ways if hidden.isdisjoint(dom.lineage(each))]
    if not ways or len(fields) > _MOST_FIELDS or mentions_missing("\n".join([*names, dom.join_texts(main)])):
        return False
    return _is_the_subject(dom, main, ways[0], headings) and prose <= _MOST_BESIDE_FORM


def _is_the_subject(dom: Dom, main: Flags, control: int, headings: list[int]) -> bool:
    """A box above the headline, beside the marked content or in a list of links is not."""
    marked = [each for each in dom.find("main", "article") if dom.text_start[each] < dom.text_end[each]]
    if marked and not all(each < control < dom.end[each] for each in marked):
        return False
    is_above = bool(headings) and control < headings[0]
    return not is_above and (main & dom.in_link).sum() <= _MOST_LINKS


def _other_prose(dom: Dom, main: Flags) -> int:
    """Count the bytes of main text that are neither labels and links nor about signing in."""
    prose = main & ~dom.in_link & ~dom.texts_under(dom.find("button", "label"))
    lines = dom.join_texts(prose).splitlines()
    rest = [line for line in lines if len(line) > _LONGEST_REQUEST or not _OF_SIGNING_IN.search(line.lower())]
    return sum(len(line.encode()) for line in rest)  # so that denser scripts weigh more


def _is_for_signing_in(dom: Dom, field: int, buttons: list[int]) -> bool:
    """A password, or the name that a form of two steps asks for first."""
    autocomplete = dom.attributes[field].get("autocomplete") or ""
    if _type_of(dom, field) == "password":
        return "new-password" not in autocomplete
    if "username" in autocomplete:
        return True
    form = next((each for each in dom.lineage(dom.parent[field]) if dom.tags[each] == "form"), None)
    if form is None or not _names_the_user(dom, field):
        return False
    is_sent_by_one = any(form < each < dom.end[form] and dom.tags[each] != "a" for each in buttons)
    return is_sent_by_one or bool(_SIGN_IN_ADDRESS.search(dom.attributes[form].get("action") or ""))


def _is_single_sign_on(dom: Dom, button: int) -> bool:
    """Such as "Sign in with your university". A bare "Sign in" stands on any page."""
    label, address = _label_of(dom, button), dom.attributes[button].get("href")
    return bool(_BY_WAY_OF.search(label) and (address is None or _SIGN_IN_ADDRESS.search(address)))


def _names_the_user(dom: Dom, field: int) -> bool:
    named = (dom.attributes[field].get(name) or "" for name in ("type", "name", "id", "autocomplete"))
    return bool(_NAMES_THE_USER.search(" ".join(named)))


def _is_furniture(dom: Dom, element: int) -> bool:
    """A wrapper of the whole page may have any class, so only a box without the headline counts."""
    for box in dom.lineage(dom.parent[element]):
        if dom.tags[box] in _FURNITURE_TAGS:
            return True
        if dom.tags[box] == "main" or dom.text_lengths()[box] == dom.text_lengths()[0]:
            return False
        if (
            _FURNITURE_NAME.search(f"{dom.classes[box]} {dom.ids.get(box)}")
            and "h1" not in dom.tags[box : dom.end[box]]
        ):
            return True
    return False


def _type_of(dom: Dom, field: int) -> str:
    return (dom.attributes[field].get("type") or "text").lower()


def _label_of(dom: Dom, control: int) -> str:
    if dom.tags[control] == "input":
        return (dom.attributes[control].get("value") or "")[:_LONGEST_LABEL]
    return dom.text_of(control) if dom.text_lengths()[control] <= _LONGEST_LABEL else ""
