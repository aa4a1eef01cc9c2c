"""High, average and low impact: the tiers of one keyword's results, by consensus.

The published method, on rank and density alone, is in density_tiers.py.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from itertools import filterfalse, pairwise
from typing import NamedTuple

import numpy as np

from webmine.text.density import keyword_terms
from webmine.text.tokens import stem, tokenize
from webmine.text.topic_stopwords import TOPIC_STOP_WORDS

METHODS = ("consensus", "density")

_MAX_CHARACTERS = 200_000
_QUESTION_WORDS = 5  # from this length on, a keyword's "what" and "have" are not its subject
_TITLE_REPEATS = 2
_KEYWORD_EMPHASIS = 1.5
_STRANGER_SHARE = 0.25  # of the median agreement
_STRANGER_AMONG = 4  # results
_SCORE_SCALE = 2.0
_NOTABLE = 0.5  # standard deviations


class Tier(StrEnum):
    HIGH = "high"
    AVERAGE = "average"
    LOW = "low"


class Candidate(NamedTuple):
    rank: int
    title: str
    text: str
    stuffed: bool = False


class Verdict(NamedTuple):
    tier: Tier
    score: float  # 0 to 1
    reason: str


class _Signals(NamedTuple):
    rank: float
    agreement: float
    title: float
    proximity: float
    coverage: float


_QUESTION_WEIGHTS = _Signals(rank=0.7, agreement=1.3, title=0.5, proximity=0.3, coverage=0.2)
# Every word of a short keyword matters: "project management" is not half of "memory management".
_KEYWORD_WEIGHTS = _QUESTION_WEIGHTS._replace(coverage=1.0)
_KEYWORD_STRICTNESS = 4
# Differences smaller than these are noise, which standardising must not blow up.
_LEAST_SPREAD = _Signals(rank=0.3, agreement=0.02, title=0.1, proximity=0.1, coverage=0.2)
_LEAST_AGREEMENT_SPREAD = 0.15  # of the mean


class _Reading(NamedTuple):
    counts: Counter[str]
    title_match: float
    title_coverage: float
    proximity: float
    coverage: float


def consensus_tiers(keyword: str, candidates: Iterable[Candidate]) -> list[Verdict]:
    """A verdict for each result of one search, in the order given. Texts are read one at a time."""
    words = subject_words(keyword)
    ranks, stuffed, readings = [], [], []
    for candidate in candidates:
        ranks.append(candidate.rank)
        stuffed.append(candidate.stuffed)
        readings.append(_read(candidate, words))
    if not readings:
        return []
    is_question = len(words) >= _QUESTION_WORDS
    strictness = 1 if is_question else _KEYWORD_STRICTNESS
    # A page's say in what the subject is: more for a good rank, next to none for spam or another subject.
    votes = [
        max(0.01, 0 if is_stuffed else reading.coverage**strictness) / rank
        for rank, is_stuffed, reading in zip(ranks, stuffed, readings, strict=True)
    ]
    agreements = _agreements([reading.counts for reading in readings], votes, set(stem(words)))
    standard = _standard_signals(ranks, agreements, readings)
    weights = _QUESTION_WEIGHTS if is_question else _KEYWORD_WEIGHTS
    scores = logistic(standard @ weights / _SCORE_SCALE).round(4)
    faults = _faults(readings, stuffed, agreements)
    demoted = np.array([bool(fault) for fault in faults])
    if demoted.all() and len(demoted) >= len(Tier):  # what all share tells none apart
        demoted[:] = False
    scores[demoted] = 0.0
    return [
        Verdict(Tier.LOW if is_demoted else tier, score, _reason(rank, reading, _Signals(*row), fault))
        for tier, is_demoted, score, rank, reading, row, fault in zip(
            split_scores(scores), demoted, scores.tolist(), ranks, readings, standard, faults, strict=True
        )
    ]


def subject_words(keyword: str) -> list[str]:
    """The words of a keyword or a question that say what it is about."""
    words = [token for term in keyword_terms(keyword) for token in term]
    if len(words) < _QUESTION_WORDS:
        return words
    return [word for word in words if word not in TOPIC_STOP_WORDS] or words


def split_scores(scores: np.ndarray) -> list[Tier]:
    """Exact k-means with k=3 on a line. Equal scores share a tier; tiers fill from the top."""
    negated, places, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    cuts = [1, 2]
    if len(negated) > len(Tier):
        sizes, sums = np.r_[0, counts.cumsum()], np.r_[0, (negated * counts).cumsum()]
        first, second = (index + 1 for index in np.triu_indices(len(negated) - 1, 1))
        explained = sum(
            (sums[end] - sums[start]) ** 2 / (sizes[end] - sizes[start])
            for start, end in pairwise([0, first, second, -1])
        )
        best = np.argmax(explained)
        cuts = [first[best], second[best]]
    tiers = list(Tier)
    return [tiers[level] for level in np.searchsorted(cuts, places, side="right")]


def logistic(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


def _read(candidate: Candidate, words: list[str]) -> _Reading:
    is_stop_word = (TOPIC_STOP_WORDS - set(words)).__contains__
    title, text = (
        stem(list(filterfalse(is_stop_word, tokenize(part[:_MAX_CHARACTERS]))))
        for part in (candidate.title, candidate.text)
    )
    stems = stem(words)
    wanted = set(stems)
    counts = Counter(text + title * _TITLE_REPEATS)
    in_title = len(wanted.intersection(title))
    return _Reading(
        counts,
        title_match=in_title / math.sqrt(max(1, len(wanted)) * (len(set(title)) + 1)),
        title_coverage=in_title / max(1, len(wanted)),
        proximity=_proximity(stems, title + text),
        coverage=len(wanted & counts.keys()) / max(1, len(wanted)),
    )


def _proximity(stems: list[str], text: list[str]) -> float:
    """The share of the keyword's neighbouring words that the text has at most one word apart."""
    pairs, wanted = set(map(frozenset, pairwise(stems))), set(stems)
    if not pairs:
        return 0.0
    found = {
        frozenset((word, later))
        for place, word in enumerate(text)
        if word in wanted
        for later in text[place + 1 : place + 3]
    }
    return len(pairs & found) / len(pairs)


def _agreements(pages: list[Counter[str]], votes: list[float], emphasised: set[str]) -> list[float]:
    """Each page's mean tf-idf cosine to the others, weighted by their votes."""
    if len(pages) == 1:
        return [0.0]
    holders = Counter(word for page in pages for word in page)
    rarity = {
        word: (math.log((1 + len(pages)) / (1 + count)) + 1)
        * (_KEYWORD_EMPHASIS if word in emphasised else 1)
        for word, count in holders.items()
    }
    vectors = []
    centre: dict[str, float] = defaultdict(float)
    for page, vote in zip(pages, votes, strict=True):
        weights = [math.log1p(count) * rarity[word] for word, count in page.items()]
        length = math.hypot(*weights)
        vectors.append([weight / length for weight in weights])
        for word, weight in zip(page, vectors[-1], strict=True):
            centre[word] += vote * weight
    all_votes = sum(votes)
    return [
        sum(weight * (centre[word] - vote * weight) for word, weight in zip(page, vector, strict=True))
        / (all_votes - vote)
        for page, vector, vote in zip(pages, vectors, votes, strict=True)
    ]


def _standard_signals(ranks: list[int], agreements: list[float], readings: list[_Reading]) -> np.ndarray:
    signals = np.array(
        [
            _Signals(-math.log(rank), agreement, reading.title_match, reading.proximity, reading.coverage)
            for rank, agreement, reading in zip(ranks, agreements, readings, strict=True)
        ]
    )
    least = max(_LEAST_SPREAD.agreement, _LEAST_AGREEMENT_SPREAD * float(np.mean(agreements)))
    spread = np.maximum(signals.std(axis=0), _LEAST_SPREAD._replace(agreement=least))
    return (signals - signals.mean(axis=0)) / spread


def _faults(readings: list[_Reading], stuffed: list[bool], agreements: list[float]) -> list[str]:
    """Why each page cannot be recommended, whatever its rank; empty for most."""
    least = _STRANGER_SHARE * np.median(agreements) if len(readings) >= _STRANGER_AMONG else -math.inf
    faults = []
    for reading, is_stuffed, agreement in zip(readings, stuffed, agreements, strict=True):
        if is_stuffed:
            faults.append("shows keyword stuffing")
        elif not reading.coverage:
            faults.append("does not mention the keyword")
        elif agreement < least:
            faults.append("has almost nothing in common with the other results")
        else:
            faults.append("")
    return faults


def _reason(rank: int, reading: _Reading, standard: _Signals, fault: str) -> str:
    if fault:
        return f"Ranked {rank}, but {fault}."
    remarks = [f"Ranked {rank}", _keyword_remark(reading, standard)]
    if standard.agreement >= _NOTABLE:
        remarks.append("much like the other results")
    elif standard.agreement <= -_NOTABLE:
        remarks.append("less like the other results")
    return "; ".join(remarks) + "."


def _keyword_remark(reading: _Reading, standard: _Signals) -> str:
    if reading.title_coverage == 1:
        return "keyword in the title"
    if reading.coverage < 1:
        return "only part of the keyword"
    if standard.proximity < 0 and not reading.proximity:
        return "keyword's words far apart"
    return "keyword partly in the title" if reading.title_coverage >= 0.5 else "keyword in the text"
