"""Whose view each sentence of a judgment gives, by the cues in it and in the sentences round it.

For counsel, boosted trees weigh the cues. benchmarks/training/speakers.py fits them on sentences that law
students labelled (Bhattacharya, Paul, Ghosh, Ghosh and Wyner, JURIX 2019; MIT licence). The students called
most of what a lower court held "facts", so no model can be fitted for that: its cue is carried over by rule.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from webmine.pages.trees import Trees
from webmine.text.blocks import Speaker

COUNSEL_MODEL = "counsel"
_SURE, _SURE_TO_GO_ON = 0.5, 0.4  # the chance that it is counsel; less will do within their paragraph
_FAR = 400  # words
_PAUSE = 25  # words; a new paragraph weakens a cue as much as so many do
_CLOSING_WORDS = 400

_URGES = (
    r"(?:submit(?:s|ted)?|contend(?:s|ed)?|argue[sd]?|urge[sd]?|canvassed|asserted|emphasi[sz]ed|pleaded"
    r"|maintains|stressed|assailed|averred)\b"
)
_FINDS = (
    r"(?:held|holding|found|observ(?:ed|ing)|opin(?:ed|ing)|concluded|noted|noticed|reasoned|pointed out|felt"
    r"|thought|ruled|(?:of|took|taken) the (?:view|opinion)|c[ao]me to (?:the|a) (?:conclusion|finding)"
    r"|on the (?:ground|basis|view))\b"
)
_FORUM = (
    r"(?:high court|(?:trial|appellate|sessions?|district|lower|labour|special|designated|executing|family)"
    r" (?:court|judge|authority)|single judge|division bench|full bench|tribunal|courts? below"
    r"|learned (?:\w+ ){0,3}(?:judges?|magistrate)|(?:national|state) commission|rent controller)\b"
    r"(?! of this court)"
)
_ADVERBS = r"(?:,? (?:\w+ly|also|then|next|further|however|therefore|thus|been|first|even)){0,3},? "
_CUES = {
    "counsel": r"counsel\b|advocate\b|(?:solicitor|attorney).general|amicus|appearing (?:for|on)|on behalf",
    "urges": rf"{_URGES}(?:.{{0,80}}? that\b|,| ?:)",
    "he urges": rf"(?:s?he|they|counsel)(?: ha[sd]| would)?{_ADVERBS}(?:{_URGES}|relie[ds]|point|sa[iy]|drew)"
    rf"|it (?:is|was|has){_ADVERBS}{_URGES}"
    r"|according to (?:him|her|them|the learned (?:c|se|ad)|mr|sh?ri|the (?:appella|respond|petition))"
    r"|(?:contention|submission|argument|grievance|plea|stand|case of the)s?\b.{0,90}? (?:is|was) that",
    "argument": r"(?:contention|submission|argument)s?\b|reliance|our attention|in support of|other hand",
    "forum": _FORUM,
    "it finds": rf"(?:it|he|they|the court|the bench)(?: was| ha[sd])?{_ADVERBS}{_FINDS}",
    "own": r"we\b|in our\b|i (?:am|do|think|agree|would|find|have)\b|to us\b|let us\b|our consideration",
    "verdict": r"we (?:can ?not|do not|are (?:unable|not|of|afraid)|find|agree|reject|think|see|hold)\b",
    "appraisal": r"no (?:force|merit|substance)|can ?not be (?:accepted|sustained|upheld)"
    r"|un(?:ten|sustain)able|misconceived|rightly|correctly|well.settled"
    r"|it is (?:clear|obvious|evident|thus|therefore)|in the (?:present|instant) case"
    r"|question\b.{0,50} (?:is|arises)\b",
    "fault": r"err(?:ed|or|oneous)|(?:not|was|were|is) (?:\w+ly |at all )?(?:justified|right|correct)\b"
    r"|wrong(?:ly)?\b|(?:ought (?:not )?to|should(?: not)?) have|overlook|ignored|lost sight|held above"
    r"|failed to (?:notice|consider|appreciate)",
    "precedent": r"vs?\b|this court|supra\b|scc\b|scr\b|air \d|lordships|privy council|that case",
    "statute": r"(?:section|article|rule|clause|u?/?s\.) ?\d|provi(?:des|so|sion)|(?:act|code)\b|shall\b",
    "history": r"filed|preferred|aggrieved|appealed|special leave|certificate|(?:this|these|present) appeal",
    "order": r"(?:appeal|petition|application|matter|case|order|judgment|conviction)s?\b.{0,120}?"
    r" (?:is|are|stands?)\b.{0,30}?"
    r" (?:allowed|dismissed|disposed|set aside|remitted|remanded|quashed|restored)"
    r"|we\b.{0,30}? (?:allow|dismiss|set aside|direct|remit|remand|quash|dispose)\b"
    r"|(?:no|without|with|to|own|their|his|the) costs\b|(?:appeal|petition)s? (?:allowed|dismissed)\W*$",
    "past": r"(?:was|were|had|could|did)\b",
    "present": r"(?:is|are|has|have|can|cannot|must|may|does)\b",
}
_FORUM_CUES = {  # tried only where a forum is named
    "forum finds": rf"{_FORUM}.{{0,240}}? {_FINDS}(?:.{{0,80}}? that\b|.{{0,60}}:)|according to the {_FORUM}"
    rf"|(?:in the (?:view|opinion) of|{_FINDS} by|reasoning of) the (?:learned )?{_FORUM}"
    rf"|{_FORUM},? (?:therefore|thus|accordingly),? \w+ed\b",
    "other case": rf"(?:vs?|that case|sc[cr])\b.{{0,200}}? {_FORUM}"
    rf"|{_FORUM}(?:[^,]{{0,20}} in [^,]{{0,70}} (?:vs?|supra)\b|.{{0,40}} at pp?\.)",
}
# Each begins at a space, which is found several times as fast as the edge of a word.
_PATTERNS = {name: re.compile(rf" (?:{cue})") for name, cue in (_CUES | _FORUM_CUES).items()}
# A sentence with one of these is likely to set who speaks in the next ones.
_TURNS = (
    {"urges", "he urges"},
    {"forum finds", "it finds"},
    {"own", "appraisal"},
    {"precedent"},
    {"history"},
    {"order"},
    {"counsel"},
)
_NOT_BELOW = {"own", "appraisal", "fault", "urges", "he urges", "other case"}


@dataclass
class Sentence:
    text: str
    start: int = 0  # in the judgment's text
    opens_paragraph: bool = False
    is_quoted: bool = False
    speaker: str = ""
    paragraph: str = ""  # its printed number
    cues: set[str] = field(init=False)
    words: int = field(init=False)

    def __post_init__(self) -> None:
        words = self.text.lower().lstrip("0123456789.)").replace("(", " ").replace(",", ", ").split()
        plain, self.words = " " + " ".join(words), len(words)
        self.cues = {name for name in _CUES if _PATTERNS[name].search(plain)}
        if "forum" in self.cues:
            self.cues.update(name for name in _FORUM_CUES if _PATTERNS[name].search(plain))

    @property
    def introduces(self) -> bool:
        """Whether it ends in a colon, or in the ":-" of these courts."""
        return self.text.rstrip("-–— ").endswith(":") or self.text.endswith(
            (".-", ";-", "under-", "follows-")
        )


def features_of(sentences: list[Sentence]) -> np.ndarray:
    """Sentences x features."""
    cues = {name: np.array([name in each.cues for each in sentences]) for name in _PATTERNS}
    words = np.array([each.words for each in sentences])
    ends = np.cumsum(words + [_PAUSE * each.opens_paragraph for each in sentences])
    turns = np.array([np.any([cues[name] for name in names], axis=0) for names in _TURNS])
    # The words since each kind of turn, and until the next. In a sentence with one, both are 0.
    since = ends - np.maximum.accumulate(np.where(turns, ends, -_FAR), axis=1)
    until = np.minimum.accumulate(np.where(turns, ends, ends[-1] + _FAR)[:, ::-1], axis=1)[:, ::-1] - ends
    since, until = since.clip(max=_FAR), until.clip(max=_FAR)
    leads = [side[0] - other for side in (since, until) for other in side[1:4]]
    before = np.c_[np.full(len(turns), _FAR), since[:, :-1]]
    tense = np.convolve(cues["past"] * 1 - cues["present"], np.ones(5))[2:-2]
    return np.array([*cues.values(), *since, *until, *before, *leads, tense, words], np.float32).T


def voices_of(sentences: list[Sentence], counsel: Trees) -> Iterator[str]:
    """The speaker of each sentence; empty for the court's own account, and where it is not clear."""
    chances = counsel.probability(features_of(sentences))
    left, speaker, in_other_case = sum(each.words for each in sentences), "", False
    for sentence, chance in zip(sentences, chances, strict=True):
        cues, left = sentence.cues, left - sentence.words
        in_other_case = "other case" in cues or (in_other_case and not sentence.opens_paragraph)
        if not (cues & _NOT_BELOW or in_other_case) and _is_below(sentence, speaker == Speaker.LOWER_COURT):
            speaker = Speaker.LOWER_COURT
        elif _is_counsel(sentence, chance, speaker == Speaker.COUNSEL):
            speaker = Speaker.COUNSEL
        elif "order" in cues and left < _CLOSING_WORDS:
            speaker = Speaker.RULING
        else:
            speaker = ""
        in_other_case |= "precedent" in cues and not speaker and "history" not in cues
        yield speaker


def _is_counsel(sentence: Sentence, chance: float, goes_on: bool) -> bool:
    cues = sentence.cues
    if {"counsel", "urges"} <= cues or {"he urges", "urges"} <= cues:
        return "verdict" not in cues
    return "own" not in cues and chance > (
        _SURE_TO_GO_ON if goes_on and not sentence.opens_paragraph else _SURE
    )


def _is_below(sentence: Sentence, goes_on: bool) -> bool:
    """Whether it reports a lower court's view, or carries on such a report."""
    cues = sentence.cues
    if "forum finds" in cues or not goes_on:
        return "forum finds" in cues
    if "it finds" in cues:
        return True
    return "past" in cues and not sentence.opens_paragraph and not cues & {"history", "order", "precedent"}
