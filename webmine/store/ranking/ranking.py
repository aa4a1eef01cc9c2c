"""Rank a collection's pages for a question, or by their likeness to others.

Every page gets a first score from its BM25 and, once nearly all have vectors, from its nearest passage.
For a question, the grader then reads the few pages that are proposed to it, and those come first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import Select

from webmine.errors import Hint, Message
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.prepared import storable
from webmine.store.ranking.embedding import Embedded, collection_vectors, models_if_ready
from webmine.store.ranking.proposing import Proposer
from webmine.store.ranking.question import Question, question_like, typed_question
from webmine.store.summaries import among
from webmine.text.grading.grader import Grade, grade
from webmine.text.grading.signals import Proposal
from webmine.text.grading.wordings import Query
from webmine.text.meaning.model import ModelNames, Models, load_models, unit_length
from webmine.text.passages import Passage

_MEANING_SHARE = 0.6
_RELATED = 0.2  # the similarity that finds a page which has none of the words
_CLOSE = 0.35  # a best similarity below this is not scaled up
_EMBEDDED_FIRST = 500  # pages that have the most of the words
_ALWAYS_LISTED, _LISTED_SHARE = 50, 0.4  # further pages need this share of the best first score
_ALWAYS_ALIKE, _ALIKE_SHARE = 3, 0.5  # further pages lie this far from the usual score towards the third


@dataclass
class Ranking:
    """`scores` and `weak` map page ids to scores of up to 1, best first. The weak pages follow far behind."""

    proposer: Proposer
    question: Question
    scores: dict[int, float]
    weak: dict[int, float]
    by_words: bool  # whether meaning had no say
    note: str | None  # why it had none, or not all that it could
    grades: dict[int, Grade] = field(default_factory=dict)  # a graded page's score is its probability

    def add_weak(self) -> None:
        self.scores, self.weak = self.scores | self.weak, {}

    def answers(self, page_id: int) -> bool:
        return page_id in self.grades and self.grades[page_id].answers

    def passages(self, page_ids: Sequence[int]) -> dict[int, Passage]:
        """The best passage of each page that has any. Words choose it where the grader has not."""
        read = self.proposer.read(page_id for page_id in page_ids if page_id not in self.grades)
        proposals = [Proposal(page, 1) for page in read.values()]
        by_number = (
            grade(Query(self.question.text), proposals, corpus=self.proposer.corpus).of_pages if read else {}
        )
        grades = {page_id: by_number[n] for n, page_id in enumerate(read) if n in by_number} | self.grades
        return {page_id: grades[page_id].passage for page_id in page_ids if page_id in grades}


def rank_by_question(
    collection: Collection,
    index: Index,
    text: str,
    candidates: Select[Any] | None = None,
    *,
    other_names: Sequence[str] = (),
    synonyms: Mapping[str, Sequence[str]] | None = None,
    wait: bool = True,
    model_names: ModelNames = ModelNames(),  # noqa: B008
) -> Ranking:
    """Rank the candidates, or the live pages. Without `wait`, threads load models and make vectors."""
    question = typed_question(index, storable(text), synonyms or {})
    proposer = Proposer(index, candidates)
    if not question.terms:
        return Ranking(proposer, question, {}, {}, True, None)
    query = Query(question.text, [*other_names, *question.synonyms], question.language)
    words, meanings = proposer.by_words(query, question), None
    models = load_models(model_names) if wait else models_if_ready(model_names)
    embedded = _embedded(collection, models, question.language, proposer, words, wait)
    if vectors := embedded.vectors:
        similarities = vectors.similarities(vectors.model.embed_query(question.text))
        meanings = proposer.meaning_scores(vectors, similarities)
        proposer.by_meaning(vectors, similarities, np.where(meanings >= _RELATED, meanings, 0))
    proposed = list(proposer.proposals)
    by_number = grade(query, list(proposer.proposals.values()), models, proposer.corpus).of_pages
    grades = {proposed[number]: each for number, each in by_number.items()}
    graded = {
        page_id: grades[page_id].probability for page_id in sorted(grades, key=lambda n: -grades[n].log_odds)
    }
    first = _first_scores(proposer, words, meanings if embedded.is_nearly_whole else None)
    least, lowest = _LISTED_SHARE * max(first.values(), default=0), min(graded.values(), default=1)
    scores = graded
    weak: dict[int, float] = {}
    for page_id, score in first.items():
        if page_id not in grades:
            (scores if len(scores) < _ALWAYS_LISTED or score >= least else weak)[page_id] = score * lowest
    by_words = not any(one and one.knows(question.language) for one in (models.model, models.reranker))
    return Ranking(proposer, question, scores, weak, by_words, _note(models, by_words, embedded), grades)


def rank_by_likeness(
    collection: Collection,
    index: Index,
    examples: Sequence[int],
    candidates: Select[Any],
    *,
    wait: bool = True,
) -> Ranking:
    """Rank pages by their likeness to the examples, which are left out."""
    question, proposer = question_like(index, examples), Proposer(index, candidates.where(~among(examples)))
    words, meanings = proposer.word_scores(question), None
    names = ModelNames(reranker="none")
    models = load_models(names) if wait else models_if_ready(names)
    embedded = _embedded(collection, models, None, proposer, words, wait)
    vectors = embedded.vectors
    if vectors and embedded.is_nearly_whole and (theirs := np.isin(vectors.page_ids, examples)).any():
        vector = unit_length(vectors.rows[theirs]).mean(axis=0)
        meanings = proposer.meaning_scores(vectors, vectors.similarities(vector))
    first = list(_first_scores(proposer, words, meanings).items())
    listed = _count_alike(index.size, np.array([score for _, score in first])) if first else 0
    note = _note(models, not models.model, embedded)
    return Ranking(proposer, question, dict(first[:listed]), dict(first[listed:]), meanings is None, note)


def _embedded(
    collection: Collection,
    models: Models,
    language: str | None,
    proposer: Proposer,
    words: np.ndarray,
    wait: bool,
) -> Embedded:
    """The likely pages that words did not propose get their vectors first, since those can add the most."""
    if not (models.model and models.model.knows(language)):
        return Embedded()
    likely = proposer.page_ids[np.argsort(-words, kind="stable")[:_EMBEDDED_FIRST]].tolist()
    return collection_vectors(
        collection, models.model, sorted(likely, key=proposer.proposals.__contains__), wait
    )


def _first_scores(proposer: Proposer, words: np.ndarray, meanings: np.ndarray | None) -> dict[int, float]:
    """Of the pages that match at all, best first. Words decide alone where a page has no vector."""
    scores, matches = words, words > 0
    if meanings is not None:
        nearness = np.maximum(meanings, 0) / np.fmax.reduce(meanings, initial=_CLOSE)
        scores = np.where(np.isnan(meanings), words, words + _MEANING_SHARE * (nearness - words))
        matches |= meanings >= _RELATED
    found = np.flatnonzero(matches)
    found = found[np.argsort(-scores[found], kind="stable")]
    return dict(zip(proposer.page_ids[found].tolist(), scores[found].tolist(), strict=True))


def _note(models: Models, by_words: bool, embedded: Embedded) -> str | None:
    if models.warning:
        return models.warning
    if by_words and (models.model or models.reranker):
        hint = Hint.for_the_host("WEBMINE_MODEL can name a multilingual one.")
        return Message("Ranked by words alone: the model does not know this language.", hint)
    if by_words:
        return Message("Ranked by words alone.", Hint("WEBMINE_MODEL is none."))
    if embedded.done < embedded.total:
        share = f"{embedded.done:,} of {embedded.total:,}"
        hint = Hint("`webmine embed` prepares the rest.", "The rest are being prepared.")
        return Message(f"This may still improve: so far {share} pages can be found by meaning.", hint)
    return None


def _count_alike(size: int, scores: np.ndarray) -> int:
    """Any two pages share some words, so a page is alike only if it stands out from the collection.

    The best score is no yardstick, since it may be that of a copy.
    """
    usual = np.median(np.pad(scores, (0, max(size - len(scores), 0))))
    top = scores[:_ALWAYS_ALIKE][-1]
    return int(np.count_nonzero(scores >= min(top, usual + _ALIKE_SHARE * (top - usual))))
