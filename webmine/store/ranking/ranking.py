"""Rank pages by words and meaning together, and find the passage of each that answers.

Every page gets a first score from its BM25 and from its passage that is nearest in meaning. The
best few are then read passage by passage, which favours those that say it all in one place.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Text, cast, func, select

from webmine.errors import Hint, Message
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.prepared import storable
from webmine.store.ranking.embedding import Embedded, collection_vectors, text_digest
from webmine.store.ranking.question import Question, question_like, typed_question
from webmine.store.schema import is_live, page_parts, pages
from webmine.store.summaries import among
from webmine.text.matching import bm25
from webmine.text.matching.query import AnyOf, index_terms
from webmine.text.meaning.model import unit_length
from webmine.text.passages import MOST_WORDS, Passage, cut_passages
from webmine.text.tokens import tokenize

MEANING_SHARE = 0.6
_PASSAGE_SHARE = 0.5
_OTHER_LANGUAGE = 0.6  # what words count for in a page that is not in the question's language
_LINK_LIST = 0.5  # what a passage of nothing but links counts for
_RELATED = 0.2  # the similarity that finds a page which has none of the words
_CLOSE = 0.35  # a best similarity below this is not scaled up
_READ_PAGES = 20
_READ_CHARACTERS = 500_000  # of one page
_ALWAYS_LISTED, _LISTED_SHARE = 50, 0.4  # further pages need this share of the best score
_ALWAYS_ALIKE, _ALIKE_SHARE = 3, 0.5  # further pages lie this far from the usual score towards the third


class Answer(NamedTuple):
    passage: Passage
    score: float


class _ReadPassage(NamedTuple):
    passage: Passage
    digest: int
    stems: str
    length: float  # as a share of the usual


class Ranking:
    """`scores` maps page ids to scores of up to 1, best first. The pages of `weak_ids` follow far behind."""

    def __init__(
        self,
        index: Index,
        question: Question,
        embedded: Embedded,
        vector: np.ndarray | None,
        candidates: Select[Any],
        count_listed: Callable[[np.ndarray], int],
    ) -> None:
        self.question, self.note = question, embedded.note
        self._index = index
        self._vectors = embedded.vectors if vector is not None else None
        self._similarities = (
            self._vectors.similarities(vector) if self._vectors and vector is not None else None
        )
        self.by_words = self._vectors is None
        self._best_similarity, self._best_words = _CLOSE, 0.0
        self._answers: dict[int, Answer] = {}
        page_ids, scores = self._first_scores(candidates)
        listed = count_listed(scores) if len(scores) else 0
        first = dict(zip(page_ids[:listed].tolist(), scores[:listed].tolist(), strict=True))
        head = list(islice(first, _READ_PAGES))
        answers = self.answers(head)
        lowest = first[head[-1]] if head else 0.0
        for page_id, answer in answers.items():
            first[page_id] += _PASSAGE_SHARE * (answer.score - first[page_id])
        head.sort(key=lambda page_id: -first[page_id])
        # The pages that were not read stay behind those that were.
        scale = min(1.0, first[head[-1]] / lowest) if lowest else 1.0
        self.scores = {page_id: first[page_id] for page_id in head}
        self.scores |= {page_id: score * scale for page_id, score in islice(first.items(), len(head), None)}
        self.weak_ids, self._weak_scores = page_ids[listed:], scores[listed:] * scale

    def add_weak(self) -> None:
        """Move the pages that match only weakly into `scores`."""
        self.scores |= zip(self.weak_ids.tolist(), self._weak_scores.tolist(), strict=True)
        self.weak_ids, self._weak_scores = self.weak_ids[:0], self._weak_scores[:0]

    def answers(self, page_ids: Sequence[int]) -> dict[int, Answer]:
        """Return the best passage of each page that has any."""
        text = func.substr(pages.c.text, 1, _READ_CHARACTERS).label("text")
        unread = select(*pages.c["id", "title", "language"], text, page_parts.c.outline)
        unread = unread.outerjoin_from(pages, page_parts).where(among([*{*page_ids} - {*self._answers}]))
        read = []
        for page in self._index.connection.execute(unread).all():
            if parts := _read(page.title, page.text, page.outline, page.language):
                words = np.array([self._word_score(part, page.language) for part in parts])
                passages = [part.passage for part in parts]
                read.append((page.id, passages, words, self._passage_meanings(page.id, parts)))
        self._best_words = self._best_words or max((words.max() for _, _, words, _ in read), default=0)
        for page_id, passages, words, meanings in read:
            scores = self._blend(words / (self._best_words or 1), meanings)
            scores *= [1 - (1 - _LINK_LIST) * passage.link_share for passage in passages]
            self._answers[page_id] = Answer(passages[scores.argmax()], float(scores.max()))
        return {page_id: self._answers[page_id] for page_id in page_ids if page_id in self._answers}

    def _first_scores(self, candidates: Select[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids of the pages that match at all, best first, and their scores."""
        connection, question = self._index.connection, self.question
        page_ids = _sorted_ids(connection, candidates)
        words, meanings = np.zeros(len(page_ids)), np.full(len(page_ids), np.nan)
        if question.terms:
            hits = self._index.matching(AnyOf(question.terms))
            whole = cast(func.round(hits.c.score * 1e12), BigInteger)
            owners, values = _numbers(connection, hits.c.page_id, whole)
            _spread(words, page_ids, owners, values)
        if question.language and len(self._index.languages) > 1:
            others = select(pages.c.id).filter_by(collection=self._index.collection)
            foreign = _sorted_ids(connection, others.where(pages.c.language != question.language))
            words[np.isin(page_ids, foreign)] *= _OTHER_LANGUAGE
        if self._vectors and self._similarities is not None:
            embedded, starts = np.unique(self._vectors.page_ids, return_index=True)
            _spread(meanings, page_ids, embedded, np.maximum.reduceat(self._similarities, starts))
            self._best_similarity = float(np.fmax.reduce(meanings, initial=_CLOSE))
        scores = self._blend(words / (words.max(initial=0) or 1), meanings)
        found = np.flatnonzero((words > 0) | (meanings >= _RELATED))
        found = found[np.argsort(-scores[found], kind="stable")]
        return page_ids[found], scores[found]

    def _blend(self, words: np.ndarray, meanings: np.ndarray) -> np.ndarray:
        """Words decide alone where there is no vector, which is marked by NaN."""
        blended = words + MEANING_SHARE * (np.maximum(meanings, 0) / self._best_similarity - words)
        return np.where(np.isnan(meanings), words, blended)

    @cached_property
    def _rarities(self) -> dict[str, float]:
        # The added pages keep a word of half the pages of a tiny collection from counting for nothing.
        total = 2 * self._index.size + 1 if self._index.size < _ALWAYS_LISTED else self._index.size
        return {
            _spaced(term.stems): bm25.rarity(self._index.count(term), total) for term in self.question.terms
        }

    def _word_score(self, part: _ReadPassage, language: str | None) -> float:
        counts = ((rarity, part.stems.count(term)) for term, rarity in self._rarities.items())
        score = sum(rarity * bm25.saturation(count, part.length) for rarity, count in counts if count)
        is_foreign = language and self.question.language and language != self.question.language
        return score * (_OTHER_LANGUAGE if is_foreign else 1)

    def _passage_meanings(self, page_id: int, parts: list[_ReadPassage]) -> np.ndarray:
        known = {}
        if self._vectors and self._similarities is not None:
            rows = self._vectors.rows_of(page_id)
            known = dict(zip(self._vectors.digests[rows].tolist(), self._similarities[rows], strict=True))
        return np.array([known.get(part.digest, 0) if known else np.nan for part in parts], float)


def rank_by_question(
    collection: Collection,
    index: Index,
    text: str,
    candidates: Select[Any] | None = None,
    *,
    synonyms: Mapping[str, Sequence[str]] | None = None,
    wait: bool = True,
    model_name: str | None = None,
) -> Ranking:
    """Rank the candidates, or the live pages. Without `wait`, vectors are made meanwhile."""
    text = storable(text)
    question = typed_question(index, text, synonyms or {})
    embedded = collection_vectors(collection, wait, model_name) if question.terms else Embedded(None)
    vector = None
    if embedded.vectors and embedded.vectors.model.knows(question.language):
        vector = embedded.vectors.model.embed([text])[0]
    elif question.terms and not embedded.note:
        hint = Hint.for_the_host("WEBMINE_MODEL can name a multilingual one.")
        embedded = Embedded(
            None, Message("Ranked by words alone: the model does not know this language.", hint)
        )
    if candidates is None:
        candidates = select(pages.c.id).filter_by(collection=index.collection).where(is_live)
    return Ranking(index, question, embedded, vector, candidates, _count_answering)


def rank_by_likeness(
    collection: Collection,
    index: Index,
    examples: Sequence[int],
    candidates: Select[Any],
    *,
    wait: bool = True,
) -> Ranking:
    """Rank pages by their likeness to the examples, which are left out."""
    embedded, vector = collection_vectors(collection, wait), None
    if embedded.vectors and (theirs := np.isin(embedded.vectors.page_ids, examples)).any():
        vector = unit_length(embedded.vectors.rows[theirs]).mean(axis=0)
    others = candidates.where(~among(examples))
    return Ranking(
        index, question_like(index, examples), embedded, vector, others, partial(_count_alike, index.size)
    )


def _count_answering(scores: np.ndarray) -> int:
    return max(_ALWAYS_LISTED, int(np.count_nonzero(scores >= _LISTED_SHARE * scores[0])))


def _count_alike(size: int, scores: np.ndarray) -> int:
    """Any two pages share some words, so a page is alike only if it stands out from the collection.

    The best score is no yardstick, since it may be that of a copy.
    """
    usual = np.median(np.pad(scores, (0, max(size - len(scores), 0))))
    top = scores[:_ALWAYS_ALIKE][-1]
    return int(np.count_nonzero(scores >= min(top, usual + _ALIKE_SHARE * (top - usual))))


@lru_cache(maxsize=256)  # a syllabus's keywords, or a person's questions, come back to the same pages
def _read(title: str, text: str, outline: bytes | None, language: str | None) -> list[_ReadPassage]:
    parts = []
    for passage in cut_passages(text, unpack_outline(outline)):
        whole = passage.in_context(title)
        stems = index_terms(tokenize(whole), language)
        parts.append(_ReadPassage(passage, text_digest(whole), _spaced(stems), len(stems) / MOST_WORDS))
    return parts


def _spaced(stems: Sequence[str]) -> str:
    """Give each stem spaces of its own, so that `str.count` counts whole words and phrases."""
    return f" {'  '.join(stems)} "


def _sorted_ids(connection: Connection, found: Select[Any]) -> np.ndarray:
    return np.sort(_numbers(connection, found.subquery().c.id)[0])


def _numbers(connection: Connection, *columns: ColumnElement[int]) -> list[np.ndarray]:
    """Fetch each column as one string, which is several times faster than a row for each page."""
    joined = select(*(func.aggregate_strings(cast(column, Text), " ") for column in columns))
    return [np.array((text or "").split(), np.int64) for text in connection.execute(joined).one()]


def _spread(target: np.ndarray, page_ids: np.ndarray, owners: np.ndarray, values: np.ndarray) -> None:
    """Put each owner's value at its place candidates the sorted page ids, if it has one."""
    kept = np.isin(owners, page_ids)
    target[np.searchsorted(page_ids, owners[kept])] = values[kept]
