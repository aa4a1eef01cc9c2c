"""How a case ended, from the order with which its judgment closes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webmine.text.sentences import sentences

_CLOSING = 8000  # characters in which the order is looked for; directions may follow it
_ORDER = 1200  # characters before the last ruling in which others belong to the same order
_QUOTED = 600  # characters
_SIGNATURE = re.compile(r"[.…_]{5}[.…_ ]{0,80},?(?:J|CJI)\b")

_WORD = r" (?!(?:was|were|had|whether|not|cannot)\b)[^\s;]+"
_MATTER = (
    r"(?<!under )(?<!second )(?<!first )(?<!patent )(?<!writ (?=appeal))"
    r"\b(?P<matter>appeal|c\. ?a|crl\. ?a|petition|s\.?l\.?p|w\.p"
    r"|application|i\.a|matter|case|proceeding)s?\b"
)
_ASIDES = (
    r"(?:,? ?(?:accordingly|therefore|thus|hereby|also|consequently|so|all|both|hence|then|finally|however"
    r"|partly|partially|only|summarily|in the (?:result|circumstances?)|as such)\b,?){0,4}"
)
_IS = (
    r"\b(?:is|are|stands?|(?:must|shall|will|should)(?:,? \w+,?)? (?:be|stand)"
    rf"|(?:has|have|deserves?|liable) to be){_ASIDES} ?"
)
_VERB = r"(?P<verb>allow|accept|dismiss|reject|dispos|clos)"
_RULINGS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?<!\bon )(?<!\bin )(?<!\bof ){_MATTER}\S{{0,30}}(?:{_WORD}){{0,24}}? {_IS}{_VERB}ed\b"
        r"(?! to (?!(?:\w+ ){0,3}extent))",
        rf"{_MATTER}(?:,?{_WORD}){{0,5}}? (?P<verb>fail|succeed)s?\b(?! to)",
        rf"\b(?:we|and|I)(?: would| must)?{_ASIDES} {_VERB}e?(?:{_WORD}){{0,4}}? {_MATTER}",
        rf"{_MATTER}(?:,?{_WORD}){{0,12}}? {_VERB}(?:al(?=\.|, which)| the same| it| them)\b",
    )
]
_APPEAL = re.compile(r"\b(?:appeal|petition)(?=s?\b)", re.I)
_PRONOUN = re.compile(
    rf"^(?:It|They|The same)(?={_ASIDES} {_IS}{_VERB}ed(?! that))"
    r"|(?:(?<=and )|(?<=but )|(?<=while )|(?<=whereas ))(?:that|those)(?= (?:of|by|filed|preferred) )"
)
# A law reporter's last line, or the last words of a short order.
_LAST_WORDS = re.compile(
    r"(?<![a-z,] )\b(?:(?:Appeal|Petition)s?|(?:APPEAL|PETITION)S?) "
    r"(?i:(?:partly |partially )?(?P<verb>allow|dismiss|dispos)ed(?: of| in part)?)"
)
_OUTCOMES = {
    **dict.fromkeys(("allow", "accept", "succeed"), "allowed"),
    **dict.fromkeys(("dismiss", "reject", "fail"), "dismissed"),
    **dict.fromkeys(("dispos", "clos"), "disposed of"),
}
# An order may also dispose of the petition that the appeal arose from, and of applications.
_RANKS = {"appeal": 3, "ca": 3, "crla": 3, "petition": 2, "slp": 2, "wp": 2}
_IN_PART = re.compile(
    r"\bpart(?:ly|ially)\b|\bin part\b|\bto (?:\w+ ){0,3}extent\b|ed (?:only )?in ?so ?far", re.I
)
_UNDECIDED = re.compile(
    r"\b(?:if|unless|whether|in case|in the event|would have|instead of|no (?:useful )?purpose"
    r"|(?:contend|submitt?|urg|argu|pray|contention|submission)\w*(?: \w+)? that)\b(?!.*\bwe\b)"
    r"|\bnot(?: \w+){0,4} $",
    re.I,
)
_IN_A_LOWER_COURT = re.compile(
    r"(?:(?! and ).){0,60}?\b(?:before|in) the (?:High Court|Tribunal|trial court|Division Bench)", re.I
)
# These name no appeal or petition.
_STEPS = {
    "remanded": re.compile(
        rf"{_IS}(?:remanded(?! to \w* ?custody)|remitted(?= back| to| for)|sent back)\b"
        r"|\bgo(?:es)? back to the\b|\bwe are remanding\b|\brestored to\b.{0,60}\b(?:fresh|afresh)\b"
        rf"|\b(?:we|and|to|, ?){_ASIDES} ?(?:remand|remit|send back) (?:back )?"
        r"(?:the|this|these|it|all|both)\b"
        r"(?! (?:\w+ )?(?:amount|sum|sentence|fine|fee|money))",
        re.I,
    ),
    "referred": re.compile(
        r"\b(?:be|are|is) (?:placed|laid) before.{0,30}Chief Justice.{0,80}(?:Bench|appropriate (?:ord|dir))"
        r"|\b(?:we(?: \w+)? refer|(?:is|are|stands?|to be) referred)\b"
        r".{0,60} to an? (?:(?:larger|Constitution) Bench|Bench of \w+ Judges)"
        r"|\b(?:to place|be placed)\b.{0,40} before a (?:(?:larger|Constitution) Bench|Bench of \w+ Judges)",
        re.I,
    ),
    "allowed": re.compile(r"\bconviction\b.{0,200}\bset aside\b.{0,60}\b(?:is|are) acquitted", re.I),
}
_ONE_JUDGE = re.compile(r"\bI,? (?:would|am|hold|allow|dismiss)\b|\bmy (?:view|opinion)")
_DISSENT = re.compile(
    r"\bdissenting|\bmajority (?:opinion|judgment|view)|\b(?:regret|unable).{0,30}agree with my", re.I
)


class _Ruling(NamedTuple):
    rank: int
    at: int
    outcome: str
    sentence: str


def ending_fields(text: str) -> dict[str, str]:
    """`disposition` with the sentence that gives it; or `closing_lines`, where that is not clear.

    >>> ending_fields("The suit was dismissed. We allow the appeal in part. No costs.")
    {'disposition': 'partly allowed', 'disposition_sentence': 'We allow the appeal in part.'}
    """
    closing = text[-_CLOSING:]
    rulings = sorted(_rulings(closing), key=lambda ruling: ruling.at)
    if any(_ONE_JUDGE.search(ruling.sentence) for ruling in rulings) and _DISSENT.search(text):
        rulings = [ruling for ruling in rulings if re.search("majority", ruling.sentence, re.I)]
    outcome, said = _decided(rulings)
    for words in [*_LAST_WORDS.finditer(closing, max(0, len(closing) - _QUOTED // 2))][-1:]:
        reported = _outcome(words["verb"], words[0])
        if rulings and not outcome and reported in ("allowed", "dismissed") and not _DISSENT.search(text):
            break  # it is of only one of the appeals
        if not outcome or (reported == "dismissed") != (outcome == "dismissed"):  # the last opinion dissents
            outcome, said = reported, f"{words[0]}."
    if outcome:
        return {"disposition": outcome, "disposition_sentence": said}
    signature = _SIGNATURE.search(closing, max(0, len(closing) - _ORDER))
    return {"closing_lines": _shortened(" ".join(closing[: signature and signature.start()].split()))}


def _decided(rulings: list[_Ruling]) -> tuple[str, str]:
    """The outcome and its sentence. Nothing, where appeals end differently."""
    if not rulings:
        return "", ""
    last = max(rulings)
    near = [ruling for ruling in rulings if ruling.at > last.at - _ORDER]
    order = {ruling.outcome: ruling for ruling in near if ruling.rank == last.rank}
    steps = {ruling.outcome: ruling for ruling in near if not ruling.rank}
    if "dismissed" in order and order.keys() & {"allowed", "partly allowed"}:
        return "", ""
    if "remanded" in steps and not order.keys() & {"dismissed", "partly allowed"}:
        both = sorted([last, steps["remanded"]], key=lambda ruling: ruling.at)
        return "remanded", " ".join(dict.fromkeys(ruling.sentence for ruling in both))
    first = order.get("partly allowed") or order.get("allowed") or order.get("dismissed")
    chosen = first or steps.get("referred") or last
    return chosen.outcome, chosen.sentence


def _rulings(closing: str) -> Iterator[_Ruling]:
    """What the court itself orders, in the present tense."""
    at, sentence = 0, ""
    for printed in sentences(closing):
        before, at, sentence = sentence, at + len(printed), " ".join(printed.split())[-_ORDER:]
        if sentence.endswith(('"', "”")) and len(re.findall('["“”]', sentence)) == 1:
            continue  # the end of a quoted order
        plain = _without_pronouns(sentence, before)
        for found in (found for pattern in _RULINGS for found in pattern.finditer(plain)):
            rank = _RANKS.get(re.sub("[. ]", "", found["matter"].lower()), 1)
            is_far = rank == 1 and at < len(closing) - 2 * _ORDER
            is_below = _IN_A_LOWER_COURT.match(plain, found.end("matter"))
            if not (is_far or is_below or _UNDECIDED.search(plain[: found.start()])):
                outcome = _outcome(found["verb"], plain[max(0, found.start() - 20) : found.end() + 40])
                yield _Ruling(rank, at, outcome, sentence)
        for outcome, pattern in _STEPS.items():
            if (step := pattern.search(sentence)) and not _UNDECIDED.search(sentence[: step.start()]):
                yield _Ruling(0, at, outcome, sentence)


def _without_pronouns(sentence: str, before: str) -> str:
    """
    >>> _without_pronouns("It is dismissed.", "The appeal has no merit.")
    'appeal is dismissed.'
    """
    return _PRONOUN.sub(
        lambda found: (_APPEAL.findall(sentence[: found.start()] or before) or [found[0]])[-1], sentence
    )


def _outcome(verb: str, around: str) -> str:
    outcome = _OUTCOMES[verb.lower()]
    return "partly allowed" if outcome == "allowed" and _IN_PART.search(around) else outcome


def _shortened(text: str) -> str:
    return text if len(text) <= _QUOTED else f"… {text[-_QUOTED:].partition(' ')[2]}"
