"""Find the pages that are worth grading: by words, by the links that name a topic, and by vectors."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Text, cast, func, select

from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.ranking.embedding import Vectors, text_digest
from webmine.store.ranking.question import Question, term_of, typed_question
from webmine.store.schema import is_live, page_parts, pages
from webmine.store.summaries import among
from webmine.text.grading.pages import MAX_CHARACTERS, Page, name_of, unnumbered
from webmine.text.grading.signals import Corpus, Examination, Proposal, Terms
from webmine.text.grading.wordings import Query, wordings_of
from webmine.text.matching.query import AnyOf

_BY_WORDS, _BY_OTHER_WORDING, _BY_TITLE, _BY_LINKS, _BY_MEANING = 30, 10, 4, 8, 4  # pages
_TITLES_SEEN = 600
_INDEX_TITLE = re.compile(r"(?:\w+ )?index\b(?! \w)|glossary|(?:list of )?(?:acronyms|abbreviations)", re.I)
_LAST_RANK = 50
_OTHER_LANGUAGE = 0.6  # what words count for in a page that is not in the question's language


class Proposer:
    """Chooses among the `candidates`, or the live pages. Arrays have a value for each of its `page_ids`."""

    def __init__(self, index: Index, candidates: Select[Any] | None = None) -> None:
        self._index = index
        if candidates is None:
            candidates = select(pages.c.id).filter_by(collection=index.collection).where(is_live)
        self.page_ids = _sorted_ids(index.connection, candidates)
        self._pages: dict[int, Page] = {}
        self._holders = cache(lambda word, language: index.count(term_of(word, language)))
        self.proposals: dict[int, Proposal] = {}

    @property
    def corpus(self) -> Corpus:
        return Corpus(self._index.size, self._holders, [each.page for each in self.proposals.values()])

    def by_words(self, query: Query, question: Question) -> np.ndarray:
        """Propose pages for each wording, and those that their links name. Returns the best BM25 of each."""
        words = self.word_scores(question)
        self._propose_best(query.text, words, _BY_WORDS)
        wordings = wordings_of(query, [page.text for page in self.corpus.pages])
        for wording in wordings.all[1:]:
            scores = self.word_scores(typed_question(self._index, wording, {}))
            self._propose_best(wording, scores, _BY_OTHER_WORDING)
            words = np.maximum(words, scores / 2)
        ranks = self._ranks(words, _LAST_RANK)
        for wording in wordings.all:
            linked = self._ids_of(Examination(wording, self.corpus).most_linked(_BY_LINKS))
            self._propose({page_id: ranks.get(page_id, _LAST_RANK) for page_id in linked})
        return words

    def by_meaning(self, vectors: Vectors, similarities: np.ndarray, meanings: np.ndarray) -> None:
        """Propose the nearest passage of the nearest pages."""
        nearest = self._ranks(meanings, _BY_MEANING)
        self._propose(dict.fromkeys(nearest, _LAST_RANK))
        for page_id in nearest.keys() & self.proposals.keys():
            rows, page = vectors.rows_of(page_id), self._pages[page_id]
            digest = vectors.digests[rows][similarities[rows].argmax()]
            found = (
                one.position for one in page.passages if text_digest(one.in_context(page.title)) == digest
            )
            self.proposals[page_id] = self.proposals[page_id]._replace(nearest=next(found, 0))

    def word_scores(self, question: Question) -> np.ndarray:
        """BM25, as a share of the best."""
        connection, words = self._index.connection, np.zeros(len(self.page_ids))
        if question.terms:
            hits = self._index.matching(AnyOf(question.terms + question.pairs))
            whole = cast(func.round(hits.c.score * 1e12), BigInteger)
            self._spread(words, *_numbers(connection, hits.c.page_id, whole))
        if question.language and len(self._index.languages) > 1:
            others = select(pages.c.id).filter_by(collection=self._index.collection)
            foreign = _sorted_ids(connection, others.where(pages.c.language != question.language))
            words[np.isin(self.page_ids, foreign)] *= _OTHER_LANGUAGE
        return words / (words.max(initial=0) or 1)

    def meaning_scores(self, vectors: Vectors, similarities: np.ndarray) -> np.ndarray:
        """Those of each page's nearest passage; NaN for a page without vectors."""
        meanings = np.full(len(self.page_ids), np.nan)
        embedded, starts = np.unique(vectors.page_ids, return_index=True)
        self._spread(meanings, embedded, np.maximum.reduceat(similarities, starts))
        return meanings

    def read(self, page_ids: Iterable[int]) -> dict[int, Page]:
        """Those that are still stored."""
        page_ids = list(page_ids)
        text = func.substr(pages.c.text, 1, MAX_CHARACTERS)
        unread = select(*pages.c["id", "url", "title"], text, page_parts.c.outline, pages.c.language)
        unread = unread.outerjoin_from(pages, page_parts).where(among([*{*page_ids} - {*self._pages}]))
        for page_id, *stored in self._index.connection.execute(unread).all():
            self._pages[page_id] = _read(*stored)
        return {page_id: self._pages[page_id] for page_id in page_ids if page_id in self._pages}

    def _propose_best(self, wording: str, scores: np.ndarray, most: int) -> None:
        """The first by their scores, and of the next those that BM25 underrates: by title, and indexes."""
        ranks, terms = self._ranks(scores, _TITLES_SEEN), cache(partial(Terms, wording, corpus=self.corpus))
        titled = select(*pages.c["id", "title", "language"]).where(among([*ranks][most:]))
        others = sorted(self._index.connection.execute(titled), key=lambda page: ranks[page.id])
        nearness = {
            page.id: terms(page.language).nearness(name_of(page.title, page.language)) for page in others
        }
        named = sorted(filter(nearness.get, nearness), key=lambda page_id: -nearness[page_id])
        indexes = [page.id for page in others if _INDEX_TITLE.match(unnumbered(page.title))]
        chosen = [*ranks][:most] + named[:_BY_TITLE] + indexes[:_BY_TITLE]
        self._propose({page_id: ranks[page_id] for page_id in chosen})

    def _propose(self, ranks: Mapping[int, int]) -> None:
        for page_id, page in self.read(ranks).items():
            earlier = self.proposals.get(page_id)
            self.proposals[page_id] = Proposal(
                page, min(ranks[page_id], earlier.rank if earlier else _LAST_RANK)
            )

    def _ranks(self, scores: np.ndarray, most: int) -> dict[int, int]:
        best = np.argsort(-scores, kind="stable")[:most]
        return {
            page_id: rank for rank, page_id in enumerate(self.page_ids[best[scores[best] > 0]].tolist(), 1)
        }

    def _ids_of(self, urls: list[str]) -> list[int]:
        found = select(pages.c.id).filter_by(collection=self._index.collection).where(pages.c.url.in_(urls))
        return np.intersect1d(self._index.connection.scalars(found).all(), self.page_ids).astype(int).tolist()

    def _spread(self, target: np.ndarray, owners: np.ndarray, values: np.ndarray) -> None:
        kept = np.isin(owners, self.page_ids)
        target[np.searchsorted(self.page_ids, owners[kept])] = values[kept]


@lru_cache(maxsize=256)  # a syllabus's keywords, or a person's questions, come back to the same pages
def _read(url: str, title: str, text: str, outline: bytes | None, language: str | None) -> Page:
    return Page(url, title, text, unpack_outline(outline), language)


def _sorted_ids(connection: Connection, found: Select[Any]) -> np.ndarray:
    return np.sort(_numbers(connection, found.subquery().c.id)[0])


def _numbers(connection: Connection, *columns: ColumnElement[int]) -> list[np.ndarray]:
    """Fetch each column as one string, which is several times faster than a row for each page."""
    joined = select(*(func.aggregate_strings(cast(column, Text), " ") for column in columns))
    return [np.array((text or "").split(), np.int64) for text in connection.execute(joined).one()]
