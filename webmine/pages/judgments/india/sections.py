"""Find the sections and articles that a judgment names, and the statute that it is about."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from webmine.pages.judgments.court import Law
from webmine.pages.judgments.india.statutes import CONSTITUTION, PENAL_CODE, NamedLaw, find_statutes

_LAST_ARTICLE = 395
_OPENING = 1500  # characters in which a judgment, or its subject notes, say what it is about
_ONE_PLACE = 200  # characters
_SPARSEST = 10_000  # characters of a judgment for each mention of the statute that it is about
# Cases of every kind name these, so that a mention says less of what one is about.
_WEIGHTS = {
    CONSTITUTION: 0.5,
    "Code of Civil Procedure": 0.6,
    "Code of Criminal Procedure": 0.3,
    "Evidence Act": 0.3,
    "Limitation Act": 0.5,
    "Arms Act": 0.5,
    "General Clauses Act": 0.1,
}
# These only say how a case came before a court, or what happens in every trial.
_WAYS_TO_COURT = {
    CONSTITUTION: {"32", "132", "133", "134", "136", "141", "142", "226", "227"},
    "Code of Criminal Procedure": {"161", "162", "313", "366", "374", "378", "379"},
    "Evidence Act": {"27"},
    "Administrative Tribunals Act": {"19", "29"},
    "Supreme Court Act": {"2"},
}
_RIGHT_OF_APPEAL = re.compile(r"[Aa]ppeals?,? (?:filed |preferred )?under $")
_DESCRIBES_A_PARTY = re.compile(
    r"(?:(?:registered|incorporated|constituted|established) under|[Cc]ompany within the meaning of) "
    r"(?:[Ss]ection \w+ of )?(?:the )?$"
)
_NUMBER = (
    r"\d{1,3}(?!\d|[,.]\d{3}|\.\d)"
    r"(?:(?:\s?-\s?)?(?!IPC|CPC)[A-Z]{1,3}\b|\s[A-H]\b(?![.'’]|\s[a-z]{3,})|\s[A-Z]{1,2}(?=\sof\s))?"
)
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
    r"(?:(?:First )?Schedule (?:to|of) the )?"
)
_AFTER_NAME = re.compile(r"(?:[ ,]*(?:\d{4}\)?|\([^()]{1,25}\)))*[ ,:)-]*")


class _Provision(NamedTuple):
    kind: str
    number: str
    statute: str | None  # None where the text does not say of what; "" where it is of no statute
    at: int
    named: NamedLaw | None  # the mention of its statute that stands beside it


def find_law(text: str) -> Law:
    """Each section comes once, without its sub-sections.

    >>> find_law("under ss. 302/34 I.P.C. and Art. 136").sections
    ['Section 302, Indian Penal Code', 'Section 34, Indian Penal Code', 'Article 136, Constitution of India']
    """
    text = " ".join(text.split())
    named = find_statutes(text)
    provisions = _with_likely_statutes(list(_provisions(text, named)), named)
    sections = dict.fromkeys(f"{one.kind} {one.number}, {one.statute}" for one in provisions)
    return Law(_principal_statute(text, named, provisions), list(sections))


def _provisions(text: str, named: list[NamedLaw]) -> Iterator[_Provision]:
    starts = [one.start for one in named]
    for match in _PROVISIONS.finditer(text):
        kind, place = "Article" if match[0][0] in "aA" else "Section", bisect_left(starts, match.end())
        link = _LINK.match(text, match.end())
        assert link  # all of its parts are optional
        beside = next((one for one in named[place : place + 1] if one.start <= link.end()), None)
        if (
            not beside
            and not link["of"]
            and place
            and _AFTER_NAME.fullmatch(text, named[place - 1].end, match.start())
        ):
            beside = named[place - 1]
        statute = beside.statute if beside else "" if (link["of"] or "").strip().lower() == "of" else None
        if text.startswith("Constitution", link.end()):
            statute = CONSTITUTION
        for printed in _PROVISION.findall(match[0]):
            yield _Provision(kind, re.sub(r"[^0-9A-Z]", "", printed), statute, match.start(), beside)


def _with_likely_statutes(provisions: list[_Provision], named: list[NamedLaw]) -> list[_Provision]:
    """A bare "section 9" is of the statute that it is given elsewhere in the text.

    Failing that, an article is of the Constitution, and a section is of the statute that was last named
    before two thirds of its mentions. One mention is enough only in a judgment that names one statute.
    """
    acts = [one for one in named if one.statute != CONSTITUTION]
    starts, statutes = [one.start for one in acts], {one.statute for one in acts}
    # A trial turns on procedure too, whose sections are often left bare.
    least = 1 if len(statutes) == 1 and PENAL_CODE not in statutes else 2
    stated: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    preceding: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for one in provisions:
        if one.statute is not None:
            stated[one[:2]][one.statute] += 1
        elif acts and one.kind == "Section":
            preceding[one[:2]][acts[max(bisect_left(starts, one.at) - 1, 0)].statute] += 1
    likely = {
        key: statute
        for key, votes in preceding.items()
        for statute, count in votes.most_common(1)
        if count >= max(least, votes.total() * 2 / 3)
    }
    likely |= {key: votes.most_common(1)[0][0] for key, votes in stated.items()}
    is_limitation = "Limitation Act" in statutes and len(acts) == len(named)  # its schedule has articles
    usual = {"Article": "Limitation Act" if is_limitation else CONSTITUTION, "Section": ""}
    completed = (
        one._replace(statute=likely.get(one[:2], usual[one.kind])) if one.statute is None else one
        for one in provisions
    )
    return [one for one in completed if one.statute and (one.statute != CONSTITUTION or _is_article(one))]


def _is_article(provision: _Provision) -> bool:
    return provision.kind == "Article" and int(re.sub(r"\D", "", provision.number)) <= _LAST_ARTICLE


def _principal_statute(text: str, named: list[NamedLaw], provisions: list[_Provision]) -> str:
    """The one that is most named and whose sections are most discussed, above all at the start.

    One that is named only once, and late, is named in passing, as is one that a long judgment seldom names.
    """
    ways = {one for one in provisions if one.number in _WAYS_TO_COURT.get(one.statute or "", ())}
    discussed = [one for one in provisions if one not in ways]
    passing = {one.named for one in ways} - {one.named for one in discussed}
    passing |= {one for one in named if _DESCRIBES_A_PARTY.search(text, max(0, one.start - 60), one.start)}
    passing.discard(None)
    places: dict[str, set[int]] = defaultdict(set)
    for statute, at in (
        *((one.statute, one.start) for one in named if one not in passing),
        *((one.statute or "", one.at) for one in discussed if one.named not in passing),
    ):
        places[statute].add(at)
    appeals = (one for one in discussed if _RIGHT_OF_APPEAL.search(text, max(0, one.at - 30), one.at))
    formal = {at for one in appeals for at in (one.at, one.named and one.named.start)}
    scores = {
        statute: len(own)
        * _WEIGHTS.get(statute, 1)
        * (2 if min(own - formal, default=_OPENING) < _OPENING else 1)
        for statute, own in places.items()
        if min(own) < _OPENING or max(own) - min(own) > _ONE_PLACE or len(text) < 3 * _OPENING
    }
    best = max(scores, key=scores.__getitem__, default="")
    return best if scores.get(best, 0) * _SPARSEST >= len(text) else ""
