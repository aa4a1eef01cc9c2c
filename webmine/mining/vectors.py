"""Documents as sparse vectors of terms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from webmine.errors import InputError
from webmine.mining.phrases import Phrase, PhraseFinder, commonest, find_stock_text, without_stock_text
from webmine.mining.words import Batch, is_topical, number_words, sample_batch
from webmine.text.tokens import pair_characters, stem, tokenize

Weighting = Literal["boolean", "tf", "tfidf"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)
MAX_TERMS = 60_000
_SAMPLE_WORDS = 1_000_000


@dataclass(frozen=True)
class Corpus:
    """A counted collection. Rows are documents, in the order in which they were given."""

    counts: sparse.csr_array  # documents x terms
    stems: list[str]  # what identifies each column, in any corpus
    terms: list[str]  # each column as it is most often written
    phrase_counts: sparse.csr_array  # documents x phrases
    phrases: list[Phrase]

    def __len__(self) -> int:
        return self.counts.shape[0]

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """The default vectors: damped tf-idf of length 1, or 0 for a document without terms."""
        damped = self.counts.copy()
        damped.data = 1 + np.log(damped.data)
        return unit_rows(weigh(damped, "tfidf"))

    def subset(self, rows: Sequence[int] | np.ndarray) -> "Corpus":
        """Some of the documents, with the same columns; their `vectors` are weighted among themselves."""
        rows = np.asarray(rows, dtype=np.intp)
        return replace(self, counts=self.counts[rows], phrase_counts=self.phrase_counts[rows])


def count_terms(
    texts: Iterable[str],
    *,
    synonyms: Mapping[str, str] | None = None,
    stop_words: Iterable[str] = (),
    phrases: bool = False,
) -> Corpus:
    """Count the stems of texts, which are read once and not kept.

    `synonyms` maps words or phrases to the preferred wording, and `stop_words` adds to the built-in list.
    Phrases are always found, for names; with `phrases` they are terms as well.

    >>> count_terms(["The cars race", "A car", "Autos racing"], synonyms={"auto": "car"}).terms
    ['car', 'race']
    """
    words, batches = number_words(texts, synonyms or {})
    stems, stem_of_word = _number_stems(words, stop_words)
    stock, topical = find_stock_text(sample_batch(batches, _SAMPLE_WORDS)), stem_of_word >= 0
    for place, batch in enumerate(batches):  # in place, so that the words are never held twice
        batches[place] = without_stock_text(batch, stock, topical)

    counts = sparse.vstack([_count(batch, stem_of_word, len(stems)) for batch in batches], format="csr")
    kept = _shared_terms(counts)
    column_of_stem = np.full(len(stems) + 1, -1, np.int32)  # the spare place is for the stem numbered -1
    column_of_stem[kept] = np.arange(len(kept))
    columns = column_of_stem[stem_of_word]
    finder = PhraseFinder(sample_batch(batches, _SAMPLE_WORDS), words, columns, _min_documents(counts))
    corpus = Corpus(
        counts=counts[:, kept],
        stems=[stems[number] for number in kept],
        terms=_usual_spellings(words, columns, batches),
        phrase_counts=sparse.vstack([finder.count(batch) for batch in batches], format="csr"),
        phrases=finder.phrases,
    )
    return _with_phrases_as_terms(corpus) if phrases else corpus


def weigh(counts: sparse.csr_array, weighting: Weighting) -> sparse.csr_array:
    """Weigh counts as presence, as they are, or by rarity. Rows keep their own lengths."""
    if weighting not in WEIGHTINGS:
        raise InputError(f"Unknown weighting {weighting!r}: use {', '.join(WEIGHTINGS)}.")
    weighted = counts.astype(np.float32)
    if weighting == "boolean":
        weighted.data[:] = 1
    elif weighting == "tfidf":
        weighted.data *= inverse_document_frequencies(counts)[weighted.indices]
    return weighted


def document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    """Nearly 0, yet positive, for a term that every document has."""
    return np.log((counts.shape[0] + 1) / document_frequencies(counts).clip(1)).astype(np.float32)


def row_lengths(vectors: sparse.csr_array) -> np.ndarray:
    return np.sqrt(vectors.power(2).sum(axis=1))


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    lengths = row_lengths(vectors)
    scaled = vectors.data / np.repeat(np.where(lengths > 0, lengths, 1), np.diff(vectors.indptr))
    return sparse.csr_array((scaled, vectors.indices.copy(), vectors.indptr.copy()), shape=vectors.shape)


def _number_stems(words: list[str], stop_words: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The distinct stems, and the stem of each word: -1 where the word is ignored."""
    unwanted = set(stem([word for text in stop_words for word in pair_characters(tokenize(text))]))
    numbers: dict[str, int] = {}
    stem_of_word = [
        numbers.setdefault(root, len(numbers)) if is_topical(word) and root not in unwanted else -1
        for word, root in zip(words, stem(words), strict=True)
    ]
    return list(numbers), np.array(stem_of_word, np.int32)


def _count(batch: Batch, stem_of_word: np.ndarray, width: int) -> sparse.csr_array:
    stems = stem_of_word[batch.words]
    positions = np.flatnonzero(stems >= 0)
    return batch.tally(positions, stems[positions], width)


def _min_documents(counts: sparse.csr_array) -> int:
    documents = counts.shape[0]
    return 1 if documents < 30 else 2 if documents < 500 else 3


def _shared_terms(counts: sparse.csr_array) -> np.ndarray:
    spread = document_frequencies(counts)
    widest = np.argsort(-spread, kind="stable")[:MAX_TERMS]
    shared = widest[spread[widest] >= _min_documents(counts)]
    return np.sort(shared if len(shared) else widest[spread[widest] > 0])


def _usual_spellings(words: list[str], columns: np.ndarray, batches: list[Batch]) -> list[str]:
    uses = np.zeros(len(words), np.int64)
    for batch in batches:
        uses += np.bincount(batch.words, minlength=len(words))
    used = np.flatnonzero(columns >= 0)
    return [words[number] for number in used[commonest(columns[used], uses[used])]]


def _with_phrases_as_terms(corpus: Corpus) -> Corpus:
    pairs = [place for place, phrase in enumerate(corpus.phrases) if len(phrase.terms) == 2]
    texts = [corpus.phrases[place].text for place in pairs]
    return replace(
        corpus,
        counts=sparse.hstack([corpus.counts, corpus.phrase_counts[:, pairs]], format="csr"),
        stems=corpus.stems + [" ".join(stem(tokenize(text))) for text in texts],
        terms=corpus.terms + texts,
    )
