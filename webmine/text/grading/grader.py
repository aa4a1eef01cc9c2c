"""Weigh the signals of passages, with weights that `benchmarks/training/grader.py` fits to people's labels.

One weighted sum, the merit, orders the passages. Another says how sure it is that a passage answers at all.
"""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

from webmine.text.grading.signals import Corpus, Evidence, Examination, Proposal, corpus_of
from webmine.text.grading.wordings import Query, is_question, wordings_of
from webmine.text.passages import Passage

if TYPE_CHECKING:
    from webmine.text.meaning.model import Models

ANSWERS = 0.5  # the probability from which a passage is said to answer
MAY_ANSWER = 0.05  # below it, a passage is said not to
MODEL_SIGNALS = {"model": ("cosine", "name_cosine"), "reranker": ("cross_encoder",)}
READ_PASSAGES, _READ_FOR_OTHER_WORDING = 16, 5  # by the models, which is nearly all of the cost
_READ_OF_A_PAGE = 2
# In merit, by whether a model had a say. These leave three to five close pages of an engine's fifteen.
_CLOSE = {True: 1.3, False: 2.6}
_DOUBT = 0.5  # what a passage loses in log-odds for each unit of merit that it is behind the best


class Grade(NamedTuple):
    """Of a page's best passage."""

    passage: Passage
    log_odds: float
    is_close: bool  # to the best passage, in merit
    alone: float  # its probability if there were no better one
    coverage: float  # the share of the words that it has

    @property
    def probability(self) -> float:
        return _logistic(self.log_odds)

    @property
    def answers(self) -> bool:
        return self.probability >= ANSWERS


class Grades(NamedTuple):
    of_pages: dict[int, Grade]  # by the number of the proposal; a page without text has none
    parts: dict[str, bool]  # whether some page explains each part of the topic


def grade(
    query: Query, proposals: Sequence[Proposal], models: "Models | None" = None, corpus: Corpus | None = None
) -> Grades:
    """Without a corpus, the proposed pages are all that is known. Without models, words alone decide."""
    corpus = corpus or corpus_of([proposal.page for proposal in proposals])
    wordings = wordings_of(query, [page.text for page in corpus.pages])

    def grade_as(wording: str) -> dict[int, Grade]:
        rows = Examination(wording, corpus).evidence(proposals)
        most = READ_PASSAGES if wording == query.text else _READ_FOR_OTHER_WORDING
        return _grade(wording, rows, proposals, models, query, most)

    best: dict[int, Grade] = {}
    for wording in wordings.of_whole:
        _keep_better(best, grade_as(wording))
    whole, parts = dict(best), {}
    for part in wordings.of_parts:
        # A part's word may have another sense, so a page is halfway between its grades for part and whole.
        grades = {
            n: one._replace(log_odds=(one.log_odds + whole[n].log_odds) / 2)
            for n, one in grade_as(part).items()
        }
        _keep_better(best, grades)
        parts[part] = any(
            one.alone >= ANSWERS and best[n].probability >= MAY_ANSWER for n, one in grades.items()
        )
    return Grades(best, parts)


def shortlist(rows: list[Evidence], most: int, weights: Mapping[str, float]) -> list[Evidence]:
    """The passages that words speak for most, a few of each page, and those that vectors speak for."""
    chosen: list[Evidence] = []
    taken = Counter[int]()
    for row in sorted(rows, key=lambda row: -weigh(row.signals, weights) - row.standing):
        taken[row.number] += 1
        is_nearest = row.is_nearest and most == READ_PASSAGES
        if is_nearest or (taken[row.number] <= _READ_OF_A_PAGE and len(chosen) < most):
            chosen.append(row)
    return chosen


def consult(wording: str, rows: list[Evidence], models: "Models") -> None:
    """Add the signals of the models."""
    texts, found = [row.text for row in rows], {}
    if model := models.model:
        vector = model.embed_query(wording)
        found["cosine"] = model.similarity(model.embed(texts), vector)
        found["name_cosine"] = model.similarity(model.embed([row.name for row in rows]), vector)
        found["name_cosine"] *= [bool(row.name) for row in rows]
    if models.reranker:
        found["cross_encoder"] = models.reranker.scores(wording, texts) / 10
    for name, values in found.items():
        for row, value in zip(rows, values.tolist(), strict=True):
            row.signals[name] = value


def weigh(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weight if name == "bias" else weight * signals[name] for name, weight in weights.items())


def _grade(
    wording: str,
    rows: list[Evidence],
    proposals: Sequence[Proposal],
    models: "Models | None",
    query: Query,
    most: int,
) -> dict[int, Grade]:
    """The pages of a language are graded with the models that know both it and the wording's."""
    fitted = _fitted()[("subject" if query.is_topic else "question") if is_question(wording) else "topic"]
    groups: dict[tuple[str, ...], list[Evidence]] = {}
    for row in rows:
        languages = query.language, proposals[row.number].page.language
        knowing = tuple(
            name
            for name in MODEL_SIGNALS
            if (one := getattr(models, name, None)) and all(map(one.knows, languages))
        )
        groups.setdefault(knowing, []).append(row)
    grades: dict[int, Grade] = {}
    for knowing, group in groups.items():
        if knowing and models:
            read = shortlist(group, most, fitted["words"]["merit"])
            consult(wording, read, models._replace(**dict.fromkeys(MODEL_SIGNALS.keys() - knowing)))
            # A passage that the models did not read is taken to be no better than the worst that they did.
            worst = {
                name: min(row.signals[name] for row in read)
                for each in knowing
                for name in MODEL_SIGNALS[each]
            }
            for row in group:
                row.signals = worst | row.signals
        grades |= _grades_of(group, _CLOSE[bool(knowing)], **fitted[" ".join(["words", *knowing])])
    return grades


def _grades_of(
    rows: list[Evidence], close: float, merit: Mapping[str, float], sureness: Mapping[str, float]
) -> dict[int, Grade]:
    merits = ((weigh(row.signals, merit) + row.standing, row) for row in rows)
    ordered = sorted(merits, key=lambda pair: -pair[0])
    most, surest = ordered[0][0], weigh(ordered[0][1].signals, sureness)
    grades: dict[int, Grade] = {}
    for own, row in ordered:
        if row.number not in grades:
            alone, behind = weigh(row.signals, sureness), most - own
            log_odds = min(alone, surest - _DOUBT * behind)
            grades[row.number] = Grade(
                row.passage, log_odds, behind <= close, _logistic(alone), row.signals["coverage"]
            )
    return grades


def _keep_better(best: dict[int, Grade], others: Mapping[int, Grade]) -> None:
    best |= {n: one for n, one in others.items() if n not in best or one.log_odds > best[n].log_odds}


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


@cache
def _fitted() -> dict[str, Any]:
    """The weights of the two sums, by kind and models. A subject is a topic as long as a question."""
    return json.loads(files("webmine.text.grading").joinpath("weights.json").read_bytes())
