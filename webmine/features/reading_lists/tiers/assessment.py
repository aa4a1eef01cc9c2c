"""Whether a page explains a keyword, by the words and the meaning of its likeliest passages."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from webmine.features.reading_lists.tiers import reasons
from webmine.features.reading_lists.tiers.evidence import (
    LEAST_WORDS,
    QUESTION_WORDS,
    Candidate,
    PassageMatch,
    WordEvidence,
    gather_evidence,
    keyword_size,
    subject_words,
)
from webmine.text.passages import Passage
from webmine.text.tokens import stem

if TYPE_CHECKING:
    from webmine.text.meaning.model import Model

# The vectors of texts, each given with the number of its candidate.
Embed = Callable[[list[tuple[int, str]]], np.ndarray]

# How near in meaning a passage is to the keyword. Unrelated texts get about 0, and few pass 0.7.
_RELATED, _NEAR, _VERY_NEAR, _SAME = 0.25, 0.35, 0.5, 0.6
# How near a title or heading is to the keyword: it has the keyword and a few other words, or little else.
_HEADED, _NAMED = 0.5, 0.7
_SECOND_LOOKS = 5  # passages a keyword that are embedded besides each page's likeliest
_EXPLAINING_USES = 2
_MOST_COVERAGE, _QUESTION_COVERAGE = 0.65, 0.3
_FOCUSED = 0.5
_RELEASE_NOTES = re.compile(r"what.s new in|release notes|change ?log|^(\w+\. ?)*release \d", re.IGNORECASE)
_SHORT_TOPIC = 3  # words
_COMPILATION = 5  # times as long as a page that it repeats
_IN_UNIT, _SENSE_GAP = 0.2, 0.15  # how near a passage is to the unit's name
_SAME_SENSE, _SAME_WORDS = 0.45, 0.12  # how alike two pages are, in meaning or in their share of words


@dataclass(slots=True)
class Appraisal:
    """What is known of one result."""

    candidate: Candidate
    evidence: WordEvidence
    best: PassageMatch | None
    keyword_words: int
    meaning: float | None = None  # None where no model has a say
    vector: np.ndarray | None = None
    unit: float = 0.0  # how near it is to the name of the keyword's unit
    fault: str = ""  # why it cannot be recommended, whatever its rank

    @property
    def is_question(self) -> bool:
        """Whether the keyword is so long that a good page need not have most of its words."""
        return self.keyword_words >= QUESTION_WORDS

    @property
    def coverage(self) -> float:
        return self.best.coverage if self.best else 0.0

    @property
    def heading(self) -> float:
        return max(self.evidence.title, self.best.heading if self.best else 0.0)

    @property
    def passage(self) -> Passage | None:
        """Where to start reading: a page that is named for the keyword is read from where it turns to it."""
        is_named = self.evidence.title >= max(_NAMED, self.heading)
        match = (is_named and self.evidence.first) or self.best
        return match.passage if match else next(iter(self.evidence.passages), None)

    @property
    def is_aside(self) -> bool:
        """Whether the keyword comes up in a page and a section that are both about something else."""
        return not self.is_question and self.heading < _HEADED and self.evidence.focus < _FOCUSED

    @property
    def is_release_notes(self) -> bool:
        """Release notes tell what changed, and so teach less than their headings promise."""
        return bool(_RELEASE_NOTES.search(self.candidate.title))

    @property
    def is_second_choice(self) -> bool:
        return self.is_aside or self.is_release_notes

    @property
    def explains(self) -> bool:
        best = self.best
        if best is None or self.fault or best.words < LEAST_WORDS:
            return False
        is_named = best.coverage == 1 and self.heading >= _NAMED
        uses = best.uses if best.coverage == 1 and best.proximity >= 0.5 else 0
        if self.is_aside:
            if self.meaning is None:
                return uses > _EXPLAINING_USES
            return self.meaning >= (_NEAR if uses > _EXPLAINING_USES else _VERY_NEAR if uses else _SAME)
        if self.meaning is not None:
            # "Project management" is near to "memory management", so half a short keyword must be nearer.
            least = _NEAR if self.is_question or best.coverage > 0.5 else _VERY_NEAR
            return self.meaning >= (_RELATED if is_named else least)
        if self.is_question:
            return best.coverage >= _QUESTION_COVERAGE
        if self.keyword_words >= _SHORT_TOPIC:
            return best.coverage == 1 or (best.coverage >= _MOST_COVERAGE and best.proximity > 0)
        return is_named or uses + (self.heading > 0) >= _EXPLAINING_USES

    @property
    def is_plainly_about(self) -> bool:
        """Whether it is high however good the other results are."""
        if self.best is None or self.coverage < 1 or self.is_second_choice or not self.explains:
            return False
        is_headed, is_repeated = self.heading >= _HEADED, self.best.uses >= _EXPLAINING_USES
        if self.meaning is None:
            return self.heading >= _NAMED or (is_headed and is_repeated)
        least = _NEAR if self.heading >= _NAMED and is_repeated else _VERY_NEAR
        return self.meaning >= least and (is_headed or is_repeated)

    @property
    def touches(self) -> bool:
        if self.fault:
            return False
        return self.coverage > 0.5 if self.meaning is None else self.meaning >= _RELATED


def assess(
    keyword: str,
    candidates: Sequence[Candidate],
    model: "Model | None" = None,
    embed: Embed | None = None,
    unit: str = "",
) -> list[Appraisal]:
    pages = [
        Appraisal(
            candidate, evidence, next(iter(evidence.matches), None), keyword_size(keyword, candidate.language)
        )
        for candidate, evidence in zip(candidates, gather_evidence(keyword, candidates), strict=True)
    ]
    unit = unit if keyword_size(keyword) <= _SHORT_TOPIC else ""
    _find_unit_by_words(unit, pages)
    if model:
        _find_meaning(keyword, unit, pages, model, embed)
    for page in pages:
        page.fault = _fault(page)
    _fault_compilations([page for page in pages if page.explains])
    if unit:
        _fault_other_senses(unit, [page for page in pages if page.explains], model)
    return pages


def _find_unit_by_words(unit: str, pages: list[Appraisal]) -> None:
    for page in pages:
        if wanted := set(stem(subject_words(unit, page.candidate.language), page.candidate.language)):
            page.unit = _VERY_NEAR * len(wanted & page.evidence.counts.keys()) / len(wanted)


def _find_meaning(
    keyword: str, unit: str, pages: list[Appraisal], model: "Model", embed: Embed | None
) -> None:
    """Give each page whose language the model knows its nearest passage, of the few that are embedded."""
    known = [(n, page) for n, page in enumerate(pages) if model.knows(page.candidate.language)]
    known = [(n, page) for n, page in known if not page.candidate.stuffed]
    others = [(n, match) for n, page in known for match in page.evidence.matches[1:]]
    chosen = [(n, page.best) for n, page in known if page.best]
    chosen += sorted(others, key=lambda other: -other[1].strength)[:_SECOND_LOOKS]
    if not chosen:
        return
    texts = [(n, match.passage.in_context(pages[n].candidate.title, match.excerpt)) for n, match in chosen]
    vectors = embed(texts) if embed else model.embed([text for _, text in texts])
    meanings = model.similarity(vectors, model.embed([keyword])[0]).tolist()
    units = model.similarity(vectors, model.embed([unit])[0]).tolist() if unit else [0.0] * len(chosen)
    for (number, match), vector, meaning, near_unit in zip(chosen, vectors, meanings, units, strict=True):
        page = pages[number]
        # A tenth of the words' strength keeps a section's opening ahead of a remark inside it.
        if page.meaning is None or meaning + match.strength / 10 > page.meaning + _strength(page) / 10:
            page.best, page.meaning, page.vector, page.unit = match, meaning, vector, near_unit


def _strength(page: Appraisal) -> float:
    return page.best.strength if page.best else 0.0


def _fault(page: Appraisal) -> str:
    if page.candidate.stuffed:
        return reasons.STUFFED
    if page.coverage or (page.meaning or 0) >= _NEAR:
        return ""
    if page.evidence.is_list:
        return reasons.LIST
    return reasons.SITE_TEXT if page.evidence.is_site_text else reasons.ELSEWHERE


def _fault_compilations(pages: list[Appraisal]) -> None:
    """Mark a page that holds another's passage among much else, as a manual on a single page does."""
    shortest: dict[str, Candidate] = {}
    for page in sorted(pages, key=lambda page: len(page.candidate.text)):
        source = shortest.setdefault(page.best.passage.body if page.best else "", page.candidate)
        if len(page.candidate.text) > _COMPILATION * len(source.text):
            page.fault = reasons.COPIED.format(rank=source.rank)


def _fault_other_senses(unit: str, pages: list[Appraisal], model: "Model | None") -> None:
    """Mark pages that are far from the unit, and unlike every page that is near it.

    Nearness to a unit's short name is a noisy signal, so it never rules a page out by itself.
    """
    nearest = max((page.unit for page in pages), default=0.0)
    if nearest < _IN_UNIT:
        return
    least = min(_IN_UNIT, nearest / 2, nearest - _SENSE_GAP)
    near = [page for page in pages if page.unit > least]
    for page in pages:
        if page.unit <= least and not any(_are_alike(page, other, model) for other in near):
            page.fault = reasons.OTHER_SENSE.format(unit=unit)


def _are_alike(page: Appraisal, other: Appraisal, model: "Model | None") -> bool:
    if model and page.vector is not None and other.vector is not None:
        return float(model.similarity(page.vector, other.vector)) >= _SAME_SENSE
    own, others = page.evidence.counts.keys(), other.evidence.counts.keys()
    return len(own & others) >= _SAME_WORDS * min(len(own), len(others))
