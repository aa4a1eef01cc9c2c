"""Find the Indian statutes that a text names, and spell each one way."""

import re
from collections import Counter
from collections.abc import Iterator

_NAME_WORD = (
    r"(?:(?!(?:Acts?|ACT|If|Under|Schedule|Sections?|Whether|[A-Z] of)\b)"
    r"(?:(?:[A-Z][a-z]{0,2}\.)+|[A-Z][\w’']*(?:-(?i:tax|state|duty)\b)?))"
)
_BRACKET = r"\([^()\d]{3,90}\)"
_LINK = r"(?:of|the|and|for|on|to|from|in|&|tax)"
_YEAR = r"(?:[ ,]*(?:\([^()]{0,30}?)?\b(?P<year>1[89]\d\d|20\d\d)\b)?"
_STATUTE = re.compile(
    r"(?<![\w.])(?P<name>(?i:code of (?:criminal|civil) procedure|constitution of india)"
    r"|Constitution(?=[ ,:-]+(?:Art|19))|I\.? ?P\.? ?C\b\.?|Cr\.? ?P\.? ?C\b\.?|C\.? ?P\.? ?C\b\.?"
    rf"|{_NAME_WORD}(?: (?:{_NAME_WORD}|{_LINK})| ?{_BRACKET}){{0,14}}?"
    r"[ ,]+(?:Act|ACT|Code|CODE|Ordinance)\b)" + _YEAR
)
_VAGUE = re.compile(r"(?:the |this |said |amend\w+ |central |state |principal |new |old )+\w+", re.I)
_AFTER_NAME = re.compile(r"(?:[ ,]*(?:\d{4}|\([^()]{1,25}\)))*[ ,:-]*")
_ENDS_AS_STATUTE = re.compile(rf"(?i:act|code|procedure|ordinance|c\.?){_AFTER_NAME.pattern}$")
_LONGEST_NAME = 160  # characters
_STATES = {
    "a p": "andhra pradesh",
    "h p": "himachal pradesh",
    "j and k": "jammu and kashmir",
    "m p": "madhya pradesh",
    "t n": "tamil nadu",
    "u p": "uttar pradesh",
    "w b": "west bengal",
}
_STATE_INITIALS = re.compile(rf"^(?:{'|'.join(_STATES)})\b")
# Statutes that the law reports spell in several ways, by a pattern over the folded name.
_USUAL_NAMES = {
    r"^constitution": "Constitution of India",
    r"^penal code|^i ?p ?c$": "Indian Penal Code",
    r"criminal procedure|^cr ?p ?c$": "Code of Criminal Procedure",
    r"civil procedure|^c ?p ?c$": "Code of Civil Procedure",
    r"^income ?tax": "Income Tax Act",
    r"^central excises? (?:and salt )?act": "Central Excise Act",
    r"^industrial disputes? act": "Industrial Disputes Act",
    r"^representation of (?:the )?people": "Representation of the People Act",
    r"^motor vehicles? act": "Motor Vehicles Act",
    r"^compan(?:y|ies) act": "Companies Act",
    r"^customs? act": "Customs Act",
    r"^negotiable instruments? act": "Negotiable Instruments Act",
}
_SMALL_WORDS = frozenset({"of", "the", "and", "for", "on", "to", "from", "in"})


def named_statutes(text: str) -> list[str]:
    """Each statute once, as first written, with its year where one follows.

    >>> named_statutes("Eviction-Delhi Rent Control Act (59 of 1958), s. 14-Scope of the Act")
    ['Delhi Rent Control Act, 1958']
    """
    found: dict[str, str] = {}
    for name, year in _mentions(text):
        found.setdefault(usual_name(name), f"{name}, {year}" if year else name)
    return list(found.values())


def most_named_statute(text: str) -> str:
    """In its usual name; of equals the first, and "" without any.

    >>> most_named_statute("Under the Arms Act, and Section 304-B of the I.P.C. (the Indian Penal Code)")
    'Indian Penal Code'
    """
    uses = Counter(usual_name(name) for name, _ in _mentions(text))
    return max(uses, key=uses.__getitem__, default="")


def statute_at(text: str, position: int) -> str:
    """The usual name of the statute whose name starts here, or ""."""
    match = _STATUTE.match(" ".join(text[position : position + _LONGEST_NAME].split()))
    return usual_name(match["name"]) if match and _is_definite(match["name"]) else ""


def statute_before(text: str, position: int) -> str:
    """The usual name of the statute whose name, with its year and number, ends here, or ""."""
    before = " ".join(text[max(0, position - _LONGEST_NAME) : position].split())
    if not _ENDS_AS_STATUTE.search(before[-50:]):
        return ""
    matches = list(_STATUTE.finditer(before))
    if (
        matches
        and _is_definite(matches[-1]["name"])
        and _AFTER_NAME.fullmatch(before, matches[-1].end("name"))
    ):
        return usual_name(matches[-1]["name"])
    return ""


def _mentions(text: str) -> Iterator[tuple[str, str | None]]:
    for match in _STATUTE.finditer(" ".join(text.split())):
        if _is_definite(match["name"]):
            yield match["name"], match["year"]


def _is_definite(name: str) -> bool:
    return not _VAGUE.fullmatch(name) and not re.search(r" (?:of|the|in|to) act$", name, re.I)


def usual_name(statute: str) -> str:
    """One name for all spellings and editions of a statute.

    >>> usual_name("Indian Income-tax Act, 1922"), usual_name("INCOME TAX ACT 1961")
    ('Income Tax Act', 'Income Tax Act')
    """
    words = re.findall(r"[a-z]+", re.sub(r"\([^()]*\)|['’]", "", statute.lower().replace("&", " and ")))
    folded = re.sub(r"^(?:the )?(?:indian )?", "", " ".join(words))
    for pattern, name in _USUAL_NAMES.items():
        if re.search(pattern, folded):
            return name
    folded = _STATE_INITIALS.sub(lambda match: _STATES[match[0]], folded)
    return " ".join(word if word in _SMALL_WORDS else word.capitalize() for word in folded.split())
