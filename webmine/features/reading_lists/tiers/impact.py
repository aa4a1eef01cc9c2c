"""High, average and low impact: the tiers of one keyword's results.

A page is high if it is plainly about the keyword, or explains it and stands out by consensus among the
results. The published method, on rank and density alone, is in density_tiers.py.
"""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from webmine.features.reading_lists.tiers import reasons
from webmine.features.reading_lists.tiers.agreement import agreement_in_meaning, agreement_in_words
from webmine.features.reading_lists.tiers.assessment import Appraisal, Embed, assess
from webmine.features.reading_lists.tiers.evidence import Candidate, subject_words
from webmine.text.passages import Passage, minutes_to_read
from webmine.text.tokens import stem

if TYPE_CHECKING:
    from webmine.text.meaning.model import Model

METHODS = ("consensus", "density")

_STANDS_OUT = 0.95  # standard deviations
_SECOND_CHOICE = 1.0  # standard deviations taken off
_KEYWORD_STRICTNESS = 4
_MEANING_STRICTNESS = 3
_STRANGER_SHARE = 0.25  # of the median agreement
_STRANGER_AMONG = 4  # results


class Tier(StrEnum):
    HIGH = "high"
    AVERAGE = "average"
    LOW = "low"


class Verdict(NamedTuple):
    tier: Tier
    score: float  # 0 to 1
    reason: str
    passage: Passage | None = None  # the one that answers the keyword best
    minutes: int | None = None  # to read its section, or the page if no link can lead to the section


class _Signals(NamedTuple):
    meaning: float
    shared_words: float
    shared_meaning: float
    rank: float
    heading: float
    proximity: float
    coverage: float
    unit: float


_WEIGHTS = _Signals(1.5, 1.0, 0.5, 0.5, 0.6, 0.3, 0.3, 0.3)
# Differences smaller than these are noise, which standardising must not blow up.
_LEAST_SPREAD = _Signals(0.04, 0.02, 0.03, 0.3, 0.1, 0.1, 0.2, 0.1)
_LEAST_AGREEMENT_SPREAD = 0.15  # of the mean


def consensus_tiers(
    keyword: str,
    candidates: Sequence[Candidate],
    model: "Model | None" = None,
    embed: Embed | None = None,
    unit: str = "",
) -> list[Verdict]:
    """A verdict for each result of one search, in the order given. Without a model, words alone judge.

    `embed` may stand in for the model's own, to keep vectors. `unit` tells which sense is meant.
    """
    pages = assess(keyword, candidates, model, embed, unit)
    if not pages:
        return []
    shared_words = _shared_words(keyword, pages)
    _fault_strangers(pages, shared_words)
    standings = _standings(pages, shared_words)
    # The best of the pages that explain the keyword is high, however the others stand.
    best = max((each for page, each in zip(pages, standings, strict=True) if page.explains), default=0.0)
    are_high = [
        page.is_plainly_about or (page.explains and standing >= min(best, _STANDS_OUT))
        for page, standing in zip(pages, standings, strict=True)
    ]
    lessons = [is_high and not page.is_release_notes for page, is_high in zip(pages, are_high, strict=True)]
    return list(map(_verdict, pages, standings, lessons if any(lessons) else are_high))


def with_passages(keyword: str, candidates: Sequence[Candidate], verdicts: list[Verdict]) -> list[Verdict]:
    """Verdicts of another method, each with the passage that has most of the keyword."""
    pages = assess(keyword, candidates)
    return [_with_passage(verdict, page) for verdict, page in zip(verdicts, pages, strict=True)]


def logistic(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


def _shared_words(keyword: str, pages: list[Appraisal]) -> list[float]:
    # A page's say in what the subject is: more for a good rank, next to none for spam or another subject.
    votes = [
        max(0.01, 0 if page.fault else page.coverage ** (1 if page.is_question else _KEYWORD_STRICTNESS))
        / page.candidate.rank
        for page in pages
    ]
    counts = [page.evidence.counts for page in pages]
    return agreement_in_words(counts, votes, set(stem(subject_words(keyword))))


def _shared_meaning(pages: list[Appraisal]) -> list[float]:
    votes = [
        max(0.01, 0 if page.fault else page.meaning or 0) ** _MEANING_STRICTNESS
        / math.sqrt(page.candidate.rank)
        for page in pages
    ]
    return agreement_in_meaning([page.vector for page in pages], votes)


def _fault_strangers(pages: list[Appraisal], shared_words: list[float]) -> None:
    """Where no model can tell, a page that is like no other with the keyword is taken to be a stray."""
    peers = [(page, shared) for page, shared in zip(pages, shared_words, strict=True) if page.explains]
    if len(peers) >= _STRANGER_AMONG:
        least = _STRANGER_SHARE * np.median([shared for _, shared in peers])
        for page, shared in peers:
            if shared < least and page.meaning is None:
                page.fault = reasons.STRANGER


def _standings(pages: list[Appraisal], shared_words: list[float]) -> list[float]:
    """How far each page stands above the others. A signal that a page lacks counts as average."""
    rows = [
        _Signals(
            math.nan if page.meaning is None else page.meaning,
            in_words,
            in_meaning,
            -math.log(page.candidate.rank),
            page.heading,
            page.best.proximity if page.best else 0.0,
            page.coverage,
            page.unit,
        )
        for page, in_words, in_meaning in zip(pages, shared_words, _shared_meaning(pages), strict=True)
    ]
    signals = np.ma.masked_invalid(np.array(rows))
    least = max(_LEAST_SPREAD.shared_words, _LEAST_AGREEMENT_SPREAD * float(np.mean(shared_words)))
    spread = np.maximum(signals.std(axis=0).filled(0), _LEAST_SPREAD._replace(shared_words=least))
    standard = ((signals - signals.mean(axis=0)) / spread).filled(0)
    weights = np.where(np.ma.getmaskarray(signals), 0, _WEIGHTS)
    standings = (standard * weights).sum(axis=1) / np.linalg.norm(weights, axis=1)
    return (standings - [_SECOND_CHOICE * page.is_second_choice for page in pages]).tolist()


def _verdict(page: Appraisal, standing: float, is_high: bool) -> Verdict:
    if is_high:
        tier, remark = Tier.HIGH, reasons.EXPLAINS
    elif page.explains or page.touches:
        tier, remark = Tier.AVERAGE, reasons.OUTDONE if page.explains else reasons.TOUCHES
    else:
        tier, remark = Tier.LOW, page.fault or reasons.ELSEWHERE
    # Each tier has its own third of the scale.
    score = (list(Tier)[::-1].index(tier) + float(logistic(np.array(standing)))) / len(Tier)
    reason = reasons.explain(remark, page.candidate, page.evidence, page.passage)
    return _with_passage(Verdict(tier, 0.0 if page.fault else round(score, 4), reason), page)


def _with_passage(verdict: Verdict, page: Appraisal) -> Verdict:
    passage = page.passage
    minutes = minutes_to_read(page.evidence.passages, passage) if passage else None
    return verdict._replace(passage=passage, minutes=minutes)
