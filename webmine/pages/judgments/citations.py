"""The citations of one judgment: its own, and those of the cases that it cites."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from webmine.pages.judgments.court import Mention
from webmine.pages.judgments.judgment import COURTS
from webmine.text.sentences import SENTENCE_END

_AROUND = 350  # characters that are searched on each side for the ends of a sentence
_HEADING = 80  # characters
_PARALLEL = re.compile(r"[\s()\[\]]*[:=][\s(\[]*")
_FOOTNOTE_NUMBER = re.compile(r"(?<![\w.,/-])\(?(\d{1,2})\)?\.?\s?$")
_PAGE_LENGTH = 6000  # characters from a footnote back to its mark
_MARKS_TRIED = 5
_NAME_WORD = r"(?:[A-Z(][\w.'’/()&-]*,?|of|and|the|for|&)"
_VERSUS = re.compile(r"\s(?:v|vs|versus|v/s)\.?\s", re.I)
_FIRST_PARTY = re.compile(rf"(?:{_NAME_WORD} ){{0,11}}{_NAME_WORD}$")
_SECOND_PARTY = re.compile(rf"(?:{_NAME_WORD} ){{0,13}}{_NAME_WORD}(?=\W*(?:reported in\W*)?$)")
_LEAD_IN = re.compile(
    r"^(?:.*\b(?:Court|Bench|case) (?:of )?|.*(?:[a-z]\d\d?| \(\d\)),? (?:and )?"
    r"|(?:\(?(?:In|See|Also|of|and|the|for|&)\b\W*)+|\((?!.*\)))"
)


class Cited(NamedTuple):
    citation: str
    parallel: str  # the first of the citations that the text gives together for this case
    name: str  # "A v. B", if the text says it just before
    sentence: str


def citation_rows(text: str, fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A judgment's own citations and then the others, as the store keeps them."""
    own = own_citations(text, fields)
    found = [*(Cited(citation, citation, "", "") for citation in own), *cited_cases(text, own)]
    return [one._asdict() | {"is_own": position < len(own)} for position, one in enumerate(found)]


def own_citations(text: str, fields: Mapping[str, Any]) -> list[str]:
    """Those in the header, and one that stands on a line of its own above the text."""
    printed = fields.get("citations")
    lines = [str(entry) for entry in printed] if isinstance(printed, list) else []
    found = [mention.citation for line in lines for mention in _mentions(line)]
    for line in text[:_HEADING].split("\n")[:-1]:
        found += [citation for citation, start, end in _mentions(line) if end - start == len(line.strip())]
    return list(dict.fromkeys(found))


def cited_cases(text: str, own: list[str]) -> list[Cited]:
    """Each citation once, with the first sentence that names its case, or else the first that has it."""
    found: dict[str, Cited] = {}
    previous_end, parallel, name, mark = 0, "", "", None
    for citation, start, end in _mentions(text):
        if not (parallel and _PARALLEL.fullmatch(text, previous_end, start)):
            parallel, name = citation, _case_name(text[max(previous_end, start - _AROUND) : start])
            if mark := _footnote_mark(text, previous_end, start):
                name = _case_name(text[max(0, mark - _AROUND) : mark])
        previous_end = end
        if citation not in own and (citation not in found or (name and not found[citation].name)):
            # A full stop may stand between a name and its citation.
            sentence = _sentence(text, start - 3 if name else start, end)
            if mark:
                sentence = (
                    f"{_sentence(text, mark, mark + 1)} [Footnote: {' '.join(text[start:end].split())}]"
                )
            found[citation] = Cited(citation, parallel, name, sentence)
    return list(found.values())


def _mentions(text: str) -> list[Mention]:
    """A judgment may cite the cases of any court."""
    found = {mention.start: mention for court in reversed(COURTS) for mention in court.find_citations(text)}
    return [found[start] for start in sorted(found)]


def _footnote_mark(text: str, previous_end: int, start: int) -> int | None:
    """Where a case's name bears the number of the footnote that this citation opens, as in "A v. B3"."""
    if not (number := _FOOTNOTE_NUMBER.search(text, max(previous_end, start - 6), start)):
        return None
    pattern = re.compile(rf"(?<=[A-Za-z.)])(?:{number[1]}\b(?![.,-]\d)|\s?\({number[1]}\))")
    marks = [mark.start() for mark in pattern.finditer(text, max(0, start - _PAGE_LENGTH), number.start())]
    return next(
        (at for at in reversed(marks[-_MARKS_TRIED:]) if _case_name(text[max(0, at - _AROUND) : at])), None
    )


def _sentence(text: str, start: int, end: int) -> str:
    first, last = max(0, start - _AROUND), end + _AROUND
    before, after = (
        list(SENTENCE_END.finditer(text, first, start + 1)),
        SENTENCE_END.search(text, end, last),
    )
    words = text[before[-1].end() if before else first : after.end() if after else last].split()
    if first and not before:
        words[0] = "…"
    if last < len(text) and not after:
        words[-1] = "…"
    return " ".join(words)


def _case_name(before: str) -> str:
    parts = _VERSUS.split(" ".join(before.split()))
    if len(parts) < 2:
        return ""
    first, second = _FIRST_PARTY.search(SENTENCE_END.split(parts[-2])[-1]), _SECOND_PARTY.match(parts[-1])
    if not first or not second:
        return ""
    return f"{_LEAD_IN.sub('', first[0])} v. {second[0].rstrip(' ,(')}"
