"""Documents as sparse vectors of terms."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from webmine.text.corpus.languages import common_languages, is_topical, quoted_stop_words
from webmine.text.corpus.phrases import HashIndex, PhraseFinder, find_stock_text, without_stock_text
from webmine.text.corpus.words import Batch, NumberedTexts, Text, sample_batch
from webmine.text.languages import ENGLISH
from webmine.text.languages import stop_words as stop_words_of
from webmine.text.matching.query import TAG
from webmine.text.tokens import pair_characters, stem, tokenize

MAX_TERMS = 60_000
_SAMPLE_WORDS = 1_000_000
_LONG_TERMS = 300  # in a text, on average
_FEW_USERS = 12  # documents; what fewer do with a term says little


@dataclass(frozen=True)
class Corpus:
    """A counted collection. Rows are documents, in the order in which they were given."""

    counts: sparse.csr_array  # documents x terms
    stems: list[str]  # what identifies each column; tagged, for the lesser languages of a mixed collection
    terms: list[str]  # each column as it is most often written
    languages: np.ndarray  # of each document; empty if unknown
    stock: np.ndarray  # the hashes of the repeated text that was left out

    def __len__(self) -> int:
        return self.counts.shape[0]

    @cached_property
    def peers(self) -> np.ndarray:
        """For each term, the number of documents in its language."""
        return _peers(self.stems, self.languages.tolist())

    @cached_property
    def has_long_texts(self) -> bool:
        return bool(self.counts.sum() > _LONG_TERMS * len(self))

    @cached_property
    def rarities(self) -> np.ndarray:
        """Each term's inverse document frequency, within its language.

        A long text repeats its subject, and uses many words in passing. So among long texts, a term counts
        up to three times as much if those that use it repeat it.
        """
        rarities = inverse_document_frequencies(self.counts, self.peers)
        if not self.has_long_texts:
            return rarities
        repeaters = np.bincount(self.counts.indices[self.counts.data > 1], minlength=len(rarities))
        shares = repeaters / (document_frequencies(self.counts) + _FEW_USERS)
        return rarities * (1 + 2 * shares).astype(np.float32)

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """The default vectors: damped tf-idf of length 1, or 0 for a document without terms."""
        return damped_vectors(self.counts, self.rarities)

    def subset(self, rows: np.ndarray) -> "Corpus":
        """Some documents, in order and with the same columns; `vectors` weighs them among themselves."""
        if len(rows) == len(self):
            return self
        return replace(self, counts=self.counts[rows], languages=self.languages[rows])

    def across_languages(self) -> "Corpus":
        """Return the corpus with one column for each stem, in whatever languages it occurs."""
        if not any(TAG in root for root in self.stems):
            return self
        stems, columns = np.unique([untagged(root) for root in self.stems], return_inverse=True)
        parts = self.counts.data.copy(), columns[self.counts.indices], self.counts.indptr.copy()
        counts = sparse.csr_array(parts, shape=(len(self), len(stems)))
        counts.sum_duplicates()
        return replace(self, counts=counts, stems=stems.tolist(), terms=stems.tolist())


def count_terms(
    texts: Iterable[Text],
    *,
    synonyms: Mapping[str, str] | None = None,
    stop_words: Iterable[str] = (),
    phrases: bool = False,
) -> Corpus:
    """Count the stems of texts, which are read once and not kept. A text may come with its language.

    `synonyms` maps words or phrases to the preferred wording, and `stop_words` adds to the built-in lists.
    With `phrases`, pairs of words are terms as well.

    >>> count_terms(["The cars race", "A car", "Autos racing"], synonyms={"auto": "car"}).terms
    ['car', 'race']
    """
    read = NumberedTexts(texts, synonyms or {})
    numbers: dict[str, int] = {}
    roots = _roots(read, common_languages(read.languages)[1:], list(stop_words))
    stem_of_word = np.array(
        [numbers.setdefault(root, len(numbers)) if root else -1 for root in roots], np.int32
    )
    stems, batches = list(numbers), read.batches
    stock = find_stock_text(sample_batch(batches, _SAMPLE_WORDS), read.hashes)
    counts = _count(read, stock, stem_of_word, len(stems))
    kept = _shared_terms(counts, _peers(stems, read.languages))
    column_of_stem = np.full(len(stems) + 1, -1, np.int32)  # the spare place is for the stem numbered -1
    column_of_stem[kept] = np.arange(len(kept))
    columns = column_of_stem[stem_of_word]
    corpus = Corpus(
        counts=counts[:, kept],
        stems=[stems[number] for number in kept],
        terms=_usual_spellings(read.words, columns, batches),
        languages=np.array(read.languages, str),
        stock=stock.hashes(),
    )
    return _with_phrases_as_terms(corpus, read, columns) if phrases else corpus


def count_known_terms(
    texts: Iterable[Text], stems: Sequence[str], stock: np.ndarray, synonyms: Mapping[str, str]
) -> Corpus:
    """Count further texts in the columns of an earlier corpus, and without its stock text."""
    read = NumberedTexts(texts, synonyms)
    column_of = {root: column for column, root in enumerate(stems)}
    tagged = {root.partition(TAG)[0] for root in stems if TAG in root}
    columns = np.array([column_of.get(root, -1) for root in _roots(read, tagged, [])], np.int32)
    counts = _count(read, HashIndex(stock), columns, len(stems))
    return Corpus(counts, list(stems), list(stems), np.array(read.languages, str), stock)


def untagged(root: str) -> str:
    return root.rpartition(TAG)[2]


def damped_vectors(counts: sparse.csr_array, rarities: np.ndarray) -> sparse.csr_array:
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * rarities[counts.indices]))


def weigh(counts: sparse.csr_array, weighting: str, rarities: np.ndarray | None = None) -> sparse.csr_array:
    """Weigh counts as presence, as they are, or by rarity. Rows keep their own lengths."""
    if weighting != "tfidf":
        return with_values(counts, np.sign(counts.data)) if weighting == "boolean" else counts
    rarities = inverse_document_frequencies(counts) if rarities is None else rarities
    return with_values(counts, counts.data * rarities[counts.indices])


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Other values in the same places. The two share their indices, so these must be sorted already."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_document_frequencies(counts: sparse.csr_array, documents: np.ndarray | None = None) -> np.ndarray:
    """Nearly 0, yet positive, for a term that every document has, of all or of so many."""
    spread = document_frequencies(counts).clip(1)
    total = counts.shape[0] if documents is None else np.maximum(documents, spread)
    return np.log((total + 1) / spread).astype(np.float32)


def row_lengths(vectors: sparse.csr_array) -> np.ndarray:
    vectors.sort_indices()
    return np.sqrt(with_values(vectors, vectors.data**2).sum(axis=1))


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    lengths = row_lengths(vectors)
    divisors = np.repeat(np.where(lengths > 0, lengths, 1), np.diff(vectors.indptr))
    return with_values(vectors, vectors.data / divisors)


def _roots(read: NumberedTexts, tagged: Container[str], stop_words: list[str]) -> list[str]:
    """Return the stem of each word, or nothing where the word is ignored."""
    roots = [""] * len(read.words)
    ignored = [word for text in stop_words for word in pair_characters(tokenize(text))]
    for language, numbers in read.by_language.items():
        unwanted, tag = set(stem(ignored, language)), (language + TAG) * (language in tagged)
        for (word, number), root in zip(numbers.items(), stem(list(numbers), language), strict=True):
            if is_topical(word, language) and root not in unwanted:
                roots[number] = tag + root
    return roots


def _peers(stems: list[str], languages: list[str]) -> np.ndarray:
    sizes = Counter(language or ENGLISH for language in languages)
    tags = [root.partition(TAG)[0] if TAG in root else "" for root in stems]
    sizes[""] = len(languages) - sum(sizes[tag] for tag in set(tags))
    return np.array([sizes[tag] for tag in tags], np.int64)


def _count(read: NumberedTexts, stock: HashIndex, column_of_word: np.ndarray, width: int) -> sparse.csr_array:
    blocks = []
    # Of each language, the stop words that count as terms in another.
    stop_lists = [
        np.array([word in stop_words_of(language) for word in read.words], bool) & (column_of_word >= 0)
        for language in common_languages(read.languages)
        if len(read.by_language) > 1
    ]
    for place, batch in enumerate(read.batches):  # in place, so that the words are never held twice
        read.batches[place] = own = without_stock_text(batch, stock, read.hashes, column_of_word >= 0)
        columns = column_of_word[own.words]
        for is_stop_word in stop_lists:
            columns[quoted_stop_words(own, is_stop_word)] = -1
        positions = np.flatnonzero(columns >= 0)
        blocks.append(own.tally(positions, columns[positions], width))
    return sparse.vstack(blocks, format="csr")


def _min_documents(documents: np.ndarray | int) -> np.ndarray:
    return 1 + np.searchsorted([30, 1000], documents, side="right")


def _shared_terms(counts: sparse.csr_array, peers: np.ndarray) -> np.ndarray:
    spread = document_frequencies(counts)
    widest = np.argsort(-spread, kind="stable")[:MAX_TERMS]
    shared = widest[(spread >= _min_documents(peers))[widest]]
    return np.sort(shared if len(shared) else widest[spread[widest] > 0])


def _usual_spellings(words: list[str], columns: np.ndarray, batches: list[Batch]) -> list[str]:
    uses = reduce(np.add, (np.bincount(batch.words, minlength=len(words)) for batch in batches))
    used = np.flatnonzero(columns >= 0)
    used = used[np.lexsort((-uses[used], columns[used]))]
    return [words[number] for number in used[np.unique(columns[used], return_index=True)[1]]]


def _with_phrases_as_terms(corpus: Corpus, read: NumberedTexts, columns: np.ndarray) -> Corpus:
    sample = sample_batch(read.batches, _SAMPLE_WORDS)
    finder = PhraseFinder(sample, read.words, columns, int(_min_documents(len(corpus))))
    pairs = sparse.vstack([finder.count(batch) for batch in read.batches], format="csr")
    return replace(
        corpus,
        counts=sparse.hstack([corpus.counts, pairs], format="csr"),
        stems=corpus.stems + [f"{corpus.stems[first]} {corpus.stems[last]}" for first, last in finder.terms],
        terms=corpus.terms + finder.phrases,
    )
