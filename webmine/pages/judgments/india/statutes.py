"""Find the Indian statutes that a text names, and spell each one way."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

CONSTITUTION = "Constitution of India"
PENAL_CODE = "Indian Penal Code"
_NAME_WORD = (
    r"(?:(?!(?:Acts?|ACT|If|In|Under|Schedule|Sections?|Whether|[A-Z]{1,4} of)\b)"
    r"(?:(?:[A-Z][a-z]{0,2}\.)+|[A-Z][\w’'&]*(?:-(?i:tax|state|duty)\b)?))"
)
_BRACKET = r"[(\[][^()\d]{3,90}[)\]]"
_LINK = r"(?:of the(?= People)|and the(?= Scheduled)|of|and|for|on|to|from|in|with|&|tax)"
_YEAR = r"(?:[ ,]*(?:\([^()]{0,30}?)?\b(?P<year>1[89]\d\d|20\d\d)\b)?"
_STATUTE = re.compile(
    r"(?<![\w.])(?:(?P<short>(?:[Tt]h(?:e|is|at) |(?<=[\"'‘’“`]))"
    r"(?:said |aforesaid |\d{4} )?(?:Act|Code|Ordinance)\b(?! of))"
    r"|(?P<name>(?i:code of (?:criminal|civil) procedure|constitution of india|income[- ]?tax act)"
    r"|Constitution(?=[ ,:-]+(?:Art|19))|(?<=of the )Constitution\b(?! Bench| \()"
    r"|I\.? ?P\.? ?C\b\.?|Cr\.? ?P\.? ?C\b\.?|C\.? ?P\.? ?C\b\.?|TADA\b(?! Act)|COFEPOSA\b(?! Act)"
    rf"|{_NAME_WORD}(?: (?:(?!The ){_NAME_WORD}|{_LINK})| ?{_BRACKET}){{0,14}}?"
    rf"[ ,]+(?:Act|ACT|Code|CODE|Ordinance|Adhiniyam)\b){_YEAR})"
)
_VAGUE = re.compile(r"(?:the |this |said |amend\w+ |central |state |principal |parent |new |old )+\w+", re.I)
_BEFORE_SHORT_NAME = re.compile(r"""(?:short|here\w+|called|\bas|["'‘’“`(\[])\W{0,3}(?:the )?$""")
_AFTER_SHORT_NAME = re.compile(r"""["'‘’”)\].,]| for short""")
_NAMES_TRIED = 40
_DEFINITION = 100  # characters from a statute's name to the short name that is given to it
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
    r"^constitution": CONSTITUTION,
    r"^.enal code|^i ?p ?c$": PENAL_CODE,
    r"criminal procedure|^cr ?p ?c$": "Code of Criminal Procedure",
    r"civil procedure|^c ?p ?c$": "Code of Civil Procedure",
    r"^income ?tax": "Income Tax Act",
    r"^central excises? (?:and salt )?act": "Central Excise Act",
    r"^(?:industrial disputes?|i ?d) act": "Industrial Disputes Act",
    r"^representation of (?:the )?people|^r ?p act": "Representation of the People Act",
    r"^(?:motor vehicles?|m ?v) act": "Motor Vehicles Act",
    r"^compan(?:y|ies) act": "Companies Act",
    r"^customs? act": "Customs Act",
    r"^(?:negotiable instruments?|n ?i) act": "Negotiable Instruments Act",
    r"^cofeposa": "Conservation of Foreign Exchange and Prevention of Smuggling Activities Act",
    r"^n ?d ?p ?s act": "Narcotic Drugs and Psychotropic Substances Act",
    r"^p ?c act": "Prevention of Corruption Act",
    r"^t ?a ?d ?a\b": "Terrorist and Disruptive Activities Act",
    r"^t ?p act": "Transfer of Property Act",
}
_SMALL_WORDS = frozenset({"of", "the", "and", "for", "on", "to", "from", "in", "with"})


class NamedLaw(NamedTuple):
    """A statute in its usual name, and where a text names it."""

    statute: str
    start: int
    end: int


def named_statutes(text: str) -> list[str]:
    """Each statute once, as first written, with its year where one follows.

    >>> named_statutes("Eviction-Delhi Rent Control Act (59 of 1958), s. 14-Scope of the Act")
    ['Delhi Rent Control Act, 1958']
    """
    found: dict[str, str] = {}
    for match in filter(_is_definite, _STATUTE.finditer(" ".join(text.split()))):
        found.setdefault(usual_name(match["name"]), ", ".join(filter(None, match.group("name", "year"))))
    return list(found.values())


def find_statutes(text: str) -> list[NamedLaw]:
    """Every mention in a text of one line, also by a short name such as "the Act"."""
    matches = list(_STATUTE.finditer(text))
    names = {match: usual_name(match["name"]) for match in filter(_is_definite, matches)}
    dated = {name: match["year"] for match, name in names.items() if match["year"]}
    meant = {name: _in_full(name, dated) for name in set(names.values())}
    meant |= {f"{year} Act": meant[name] for name, year in reversed(dated.items())}
    words = {match: names.get(match) or re.sub("^[Tt]h(?:e|is) ", "", match[0]) for match in matches}
    # The first definition holds: a later one is mostly in a quotation.
    for full, short in reversed(list(pairwise(matches))):
        if full in names and not short["year"] and words[short] not in dated and _defines(text, full, short):
            meant[words[short]] = meant[names[full]]
    uses = Counter(meant[name] for name in names.values())
    for name in list(uses)[:1]:
        uses[name] *= 2
    for name, _ in uses.most_common():  # without a definition, "the Act" is the one that is most named
        if name != PENAL_CODE:
            meant.setdefault(_kind(name), name)
    found: list[NamedLaw] = []
    latest: dict[str, str] = {}  # of each kind
    for match, printed in words.items():
        refers_back = re.match("(?:that|said|aforesaid) ", printed, re.I)
        if statute := meant.get(printed) or (refers_back and latest.get(_kind(printed))):
            found.append(NamedLaw(statute, *match.span()))
            latest[_kind(statute)] = statute
    return found


def _kind(name: str) -> str:
    return next((kind for kind in ("Code", "Ordinance", "Constitution") if kind in name), "Act")


def _is_definite(match: re.Match[str]) -> bool:
    name = match["name"]
    return bool(name) and not _VAGUE.fullmatch(name) and not re.search(r" (?:of|in|to) act$", name, re.I)


def _defines(text: str, full: re.Match[str], short: re.Match[str]) -> bool:
    """As in `Tea Act (hereinafter "the Act")`, but not `Tea Act (read with the Arms Act)`."""
    if short.start() - full.end() > _DEFINITION or not _AFTER_SHORT_NAME.match(text, short.end()):
        return False
    return bool(_BEFORE_SHORT_NAME.search(text, full.end(), short.start()))


def _in_full(name: str, dated: dict[str, str]) -> str:
    """A name with no year of its own may be part of another, as "Rent Act", or its initials."""
    if name in _USUAL_NAMES.values():
        return name
    *words, kind = name.lower().split()
    initials = ".*".join(letter for word in words if word != "and" for letter in word)
    for full in (full for full, year in islice(dated.items(), _NAMES_TRIED) if dated.get(name, year) == year):
        *theirs, their_kind = full.lower().split()
        are_initials = 2 < len(initials) < 20 and re.search(initials, "".join(word[0] for word in theirs))
        is_part = {word.rstrip("s") for word in words} <= {word.rstrip("s") for word in theirs}
        if kind == their_kind and (are_initials or is_part):
            return full
    return name


def usual_name(statute: str) -> str:
    """One name for all spellings and editions of a statute.

    >>> usual_name("Indian Income-tax Act, 1922"), usual_name("INCOME TAX ACT 1961")
    ('Income Tax Act', 'Income Tax Act')
    """
    words = re.findall(r"[a-z]+", re.sub(r"[(\[][^()]*[)\]]|['’]", "", statute.lower().replace("&", " and ")))
    folded = re.sub(r"^(?:the )?(?:indian )?", "", " ".join(words))
    for pattern, name in _USUAL_NAMES.items():
        if re.search(pattern, folded):
            return name
    folded = _STATE_INITIALS.sub(lambda match: _STATES[match[0]], folded)
    return " ".join(word if word in _SMALL_WORDS else word.capitalize() for word in folded.split())
