"""High, average and low impact: the tiers of one keyword's results, from the grader's probabilities.

The published method, on rank and density alone, is in density_tiers.py.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from webmine.features.reading_lists.tiers import faults
from webmine.features.reading_lists.tiers.faults import Candidate
from webmine.text.grading.grader import ANSWERS, MAY_ANSWER, Grade, grade
from webmine.text.grading.pages import Page
from webmine.text.grading.signals import Corpus, Proposal
from webmine.text.grading.wordings import Query, subject_words
from webmine.text.passages import Passage, minutes_to_read
from webmine.text.tokens import stem, tokenize

if TYPE_CHECKING:
    from webmine.text.meaning.model import Models

METHODS = ("consensus", "density")

EXPLAINS = "Explains it"
MAY_EXPLAIN = "May explain it"
OUTDONE = "On the subject, but other results fit better"
TOUCHES = "Only touches on it"
ELSEWHERE = "No passage is about it"

_LONGEST_HEADING = 60  # characters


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


class Judged(NamedTuple):
    verdicts: list[Verdict]  # one for each result, in the order given
    parts: dict[str, bool]  # whether some result explains each part of the keyword


def consensus_tiers(
    query: Query,
    candidates: Sequence[Candidate],
    models: "Models | None" = None,
    unit: str = "",
    corpus: Corpus | None = None,
) -> Judged:
    """Without models, words alone judge. `unit` tells which sense is meant.

    `corpus` is the stored collection that gave the results, if one did.
    """
    query = query._replace(is_topic=True)
    keyword, pages = query.text, faults.read_lessons(candidates)
    found = {n: faults.STUFFED for n, candidate in enumerate(candidates) if candidate.stuffed}
    found |= {n: faults.LIST for n, page in enumerate(pages) if page.is_index}

    def grade_others() -> tuple[dict[int, Grade], dict[str, bool]]:
        numbers = [n for n in range(len(pages)) if n not in found]
        graded = grade(query, [Proposal(pages[n], candidates[n].rank) for n in numbers], models, corpus)
        return {numbers[place]: one for place, one in graded.of_pages.items()}, graded.parts

    grades, parts = grade_others()
    explaining = {n: one.passage for n, one in grades.items() if one.alone >= ANSWERS}
    ruled_out = faults.compilations(explaining, candidates)
    ruled_out |= faults.other_senses(
        keyword, unit, {n: (pages[n], one) for n, one in explaining.items()}, models
    )
    if ruled_out:  # the best of the others is now the one to measure against
        found |= ruled_out
        grades, parts = grade_others()
    verdicts = []
    for number, (candidate, page) in enumerate(zip(candidates, pages, strict=True)):
        own = grades.get(number)
        tier, remark = _tier(own) if own else (Tier.LOW, ELSEWHERE)
        if tier is Tier.LOW and not (own and own.coverage):
            remark = found.get(number) or faults.uncounted_uses(keyword, page) or remark
        # Each tier has its own third of the scale.
        score = (list(Tier)[::-1].index(tier) + own.probability) / len(Tier) if own else 0.0
        verdict = Verdict(tier, round(score, 4), _reason(remark, keyword, candidate, page, own))
        verdicts.append(_with_passage(verdict, page, own))
    return Judged(verdicts, parts)


def with_passages(keyword: str, candidates: Sequence[Candidate], verdicts: list[Verdict]) -> list[Verdict]:
    """Verdicts of another method, each with the passage that has most of the keyword."""
    pages = faults.read_lessons(candidates)
    grades = grade(Query(keyword), [Proposal(page, 1) for page in pages]).of_pages
    return [_with_passage(verdict, pages[n], grades.get(n)) for n, verdict in enumerate(verdicts)]


def _tier(own: Grade) -> tuple[Tier, str]:
    if own.answers and own.is_close:
        return Tier.HIGH, EXPLAINS
    if own.alone >= ANSWERS and not own.is_close:
        return Tier.AVERAGE, OUTDONE
    if own.probability >= MAY_ANSWER:
        return Tier.AVERAGE, MAY_EXPLAIN
    return (Tier.AVERAGE, TOUCHES) if own.alone >= MAY_ANSWER else (Tier.LOW, ELSEWHERE)


def _with_passage(verdict: Verdict, page: Page, own: Grade | None) -> Verdict:
    passage = own.passage if own else next(iter(page.passages), None)
    return verdict._replace(passage=passage, minutes=passage and minutes_to_read(page.passages, passage))


def _reason(remark: str, keyword: str, candidate: Candidate, page: Page, own: Grade | None) -> str:
    """In words that a teacher can check against the page. It counts as the column keyword_count does."""
    heading = own.passage.headings[-1] if own and own.passage.headings else ""
    if remark in (EXPLAINS, MAY_EXPLAIN, TOUCHES) and 0 < len(heading) <= _LONGEST_HEADING:
        remark += f" under “{heading}”"
    if candidate.keyword_count is None:
        return f"{remark}; ranked {candidate.rank}."
    if candidate.keyword_count == 1:
        return f"{remark}; uses a word of the keyword once."
    if candidate.keyword_count:
        return f"{remark}; uses the keyword's words {candidate.keyword_count:,} times."
    wanted = set(stem(subject_words(keyword, page.language), page.language))
    words = tokenize(page.text)
    used = zip(words, stem(words, page.language), strict=True)
    if other_form := next((word for word, root in used if root in wanted), None):
        return f"{remark}; does not mention the keyword as typed, but has “{other_form}”."
    return f"{remark}; does not mention the keyword in its text."
