"""Find the sections of statutes and the articles of the Constitution that a text names."""

import re

from webmine.pages.judgments.india.statutes import statute_at, statute_before

_CONSTITUTION = "Constitution of India"
_LAST_ARTICLE = 395
_ABBREVIATIONS = {
    "cofeposa": "Conservation of Foreign Exchange and Prevention of Smuggling Activities Act",
    "id": "Industrial Disputes Act",
    "mv": "Motor Vehicles Act",
    "ndps": "Narcotic Drugs and Psychotropic Substances Act",
    "ni": "Negotiable Instruments Act",
    "pc": "Prevention of Corruption Act",
    "rp": "Representation of the People Act",
    "tada": "Terrorist and Disruptive Activities Act",
    "tp": "Transfer of Property Act",
}
_NUMBER = r"\d{1,3}(?!\d|[,.]\d{3}|\.\d)(?:\s?-\s?[A-Z]{1,2}\b|[A-Z]{1,2}\b|\s[A-H]\b(?![.'’]|\s[a-z]{3,}))?"
_CLAUSES = r"(?:\s?\(\s?[\w-]{1,5}\s?\))*"
_LABEL = r"(?:(?i:sections?|secs?\b\.?|articles?|arts?\b\.?|u/ss?\b\.?)|[sS][sS]?\.)"
_AND = r"\s?(?:,\s?(?:and\s)?|/|&|and\s|or\s|to\s|read\swith\s|r/w\.?)\s?"
_PROVISIONS = re.compile(
    rf"(?=[sSaAuU])(?<![\w.'’/])(?<![Ss]ub-)(?<![Ss]ub\s)(?<![Ss]ub-\s)"
    rf"{_LABEL}\s?{_NUMBER}{_CLAUSES}(?:{_AND}(?:{_LABEL}\s?)?{_NUMBER}{_CLAUSES})*"
)
_PROVISION = re.compile(rf"({_NUMBER}){_CLAUSES}")
_LINK = re.compile(
    r"[\s,]*(?:(?:Part\s[I12]+|proviso)[\s,]*)?(?P<of>(?:of|OF|in)\s+)?(?:(?:the|The|THE)\s+)?"
)
_SHORT_NAME = re.compile(r"(?:said\s|this\s|that\s)?(Act|Code)\b")
_DEFINITION = re.compile(r"""[(\[][^()\[\]]{0,45}?["'‘’“”\s](Act|Code)["'‘’“”.\s]{0,3}[)\]]""")


def find_sections(text: str) -> list[str]:
    """Each once, without its sub-sections. A section is left out if the text does not say of what.

    >>> find_sections("under ss. 302/34 I.P.C. and Art. 21")
    ['Section 302, Indian Penal Code', 'Section 34, Indian Penal Code', 'Article 21, Constitution of India']
    """
    defined: dict[str, str] = {}
    for definition in _DEFINITION.finditer(text):
        if statute := statute_before(text, definition.start()):
            defined.setdefault(definition[1], statute)
    found: dict[str, None] = {}
    for match in _PROVISIONS.finditer(text):
        kind = "Article" if match[0][0] in "aA" else "Section"
        if not (statute := _statute(text, match, kind, defined)):
            continue
        statute = _ABBREVIATIONS.get(statute.removesuffix("Act").replace(" ", "").lower(), statute)
        for number in _PROVISION.findall(match[0]):
            if statute != _CONSTITUTION or (
                kind == "Article" and int(re.sub(r"\D", "", number)) <= _LAST_ARTICLE
            ):
                found[f"{kind} {re.sub(r'[^0-9A-Z]', '', number)}, {statute}"] = None
    return list(found)


def _statute(text: str, provisions: re.Match[str], kind: str, defined: dict[str, str]) -> str:
    link = _LINK.match(text, provisions.end())
    assert link  # all of its parts are optional
    if text.startswith("Constitution", link.end()):
        return _CONSTITUTION
    if short := _SHORT_NAME.match(text, link.end()):
        return statute_at(text, link.end()) or defined.get(short[1], "")
    if named := statute_at(text, link.end()) or (not link["of"] and statute_before(text, provisions.start())):
        return named
    return _CONSTITUTION if kind == "Article" and (link["of"] or "").strip().lower() != "of" else ""
