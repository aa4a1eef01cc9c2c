"""Texts as arrays of word numbers, so that everything after reading them runs in NumPy."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np
import regex
from scipy import sparse

from webmine.text.tokens import is_unspaced, pair_characters, stem, tokenize
from webmine.text.topic_stopwords import TOPIC_STOP_WORDS

MAX_CHARACTERS = 100_000  # a text has shown its subject by then
_BATCH_WORDS = 250_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PARTICLES = regex.compile(r"\p{Hiragana}+|.?[的了是].?")


@dataclass(frozen=True)
class Batch:
    """The words of consecutive documents, end to end."""

    words: np.ndarray
    lengths: np.ndarray

    def owners(self) -> np.ndarray:
        """The document that each word is in."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def tally(self, positions: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
        """Count, for each document, the columns that were found at these rising positions."""
        rows = np.searchsorted(positions, np.r_[0, np.cumsum(self.lengths)]).astype(np.int32)
        ones = np.ones(len(columns), np.float32)
        counts = sparse.csr_array((ones, columns.astype(np.int32), rows), shape=(len(self.lengths), width))
        counts = counts.tocsc()  # sorts in linear time
        counts.sum_duplicates()
        return counts.tocsr()

    def windows(self, symbols: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The start and hash of each run of `size` symbols in one document, none of them negative."""
        total = max(len(symbols) - size + 1, 0)
        owners, present, values = self.owners(), symbols >= 0, symbols.astype(np.uint64)
        whole = owners[:total] == owners[size - 1 :]
        hashes = np.full(total, size, np.uint64)
        for offset in range(size):
            whole &= present[offset : offset + total]
            hashes *= _MIXER
            hashes += values[offset : offset + total]
        return np.flatnonzero(whole), hashes[whole] * _MIXER


def is_topical(word: str) -> bool:
    """Whether a word can tell subjects apart: not a stop word, a number, an initial or a particle."""
    if not word.isascii() and is_unspaced(word[0]):
        return not _PARTICLES.fullmatch(word)
    return 1 < len(word) <= 40 and not word[0].isdigit() and word not in TOPIC_STOP_WORDS


class Synonyms:
    """Replaces words and phrases, in any inflection, with the preferred wording."""

    def __init__(self, preferred: Mapping[str, str]) -> None:
        wordings = {tuple(stem(tokenize(old))): tokenize(new) for old, new in preferred.items()}
        self._wordings = {old: _end_of_chain(old, wordings) for old, new in wordings.items() if old and new}
        self._first_stems = {old[0] for old in self._wordings}
        self._sizes = sorted({len(old) for old in self._wordings}, reverse=True)

    def replace(self, tokens: list[str]) -> list[str]:
        if not self._wordings:
            return tokens
        stems, replaced, done = stem(tokens), [], 0
        for start in (place for place, first in enumerate(stems) if first in self._first_stems):
            candidates = (tuple(stems[start : start + size]) for size in self._sizes)
            if start >= done and (old := next(filter(self._wordings.__contains__, candidates), None)):
                replaced += tokens[done:start] + self._wordings[old]
                done = start + len(old)
        return replaced + tokens[done:]


def _end_of_chain(old: tuple[str, ...], wordings: dict[tuple[str, ...], list[str]]) -> list[str]:
    """With "auto" -> "car" and "car" -> "vehicle", "auto" becomes "vehicle". A circle agrees on one word."""
    chain = [old]
    while (following := tuple(stem(wordings[chain[-1]]))) not in chain:
        if not wordings.get(following):
            return wordings[chain[-1]]
        chain.append(following)
    return wordings[min(chain[chain.index(following) :])]


def number_words(texts: Iterable[str], synonyms: Mapping[str, str]) -> tuple[list[str], list[Batch]]:
    """Read the texts once. Returns the distinct words, and the documents as positions in that list."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    thesaurus = Synonyms(synonyms)

    def numbered(text: str) -> list[int]:
        words = thesaurus.replace(tokenize(text[:MAX_CHARACTERS]))
        return list(map(numbers.__getitem__, words if text.isascii() else pair_characters(words)))

    batches = list(_batched(map(numbered, texts)))
    return list(numbers), batches


def _batched(documents: Iterable[list[int]]) -> Iterator[Batch]:
    words, lengths = array("i"), array("q")
    for document in documents:
        if len(words) >= _BATCH_WORDS:
            yield Batch(np.array(words), np.array(lengths))
            words, lengths = array("i"), array("q")
        words.fromlist(document)
        lengths.append(len(document))
    yield Batch(np.array(words), np.array(lengths))


def sample_batch(batches: list[Batch], words: int) -> Batch:
    """Documents from all over the collection, with about so many words between them."""
    share = words / max(sum(len(batch.words) for batch in batches), 1)
    random = np.random.default_rng(0)
    chosen = [(batch, random.random(len(batch.lengths)) < share) for batch in batches]
    return Batch(
        np.concatenate([batch.words[np.repeat(keep, batch.lengths)] for batch, keep in chosen]),
        np.concatenate([batch.lengths[keep] for batch, keep in chosen]),
    )
