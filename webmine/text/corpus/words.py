"""Texts as arrays of word numbers, so that everything after reading them runs in NumPy."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import count
from zlib import crc32

import numpy as np
from scipy import sparse

from webmine.text.languages import ENGLISH
from webmine.text.tokens import pair_characters, stem, tokenize

MAX_CHARACTERS = 100_000  # a text has shown its subject by then
_BATCH_WORDS = 250_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Text = str | tuple[str, str | None]  # alone, or with its language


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


class Synonyms:
    """Replaces words and phrases, in any inflection, with the preferred wording."""

    def __init__(self, preferred: Mapping[str, str], language: str) -> None:
        wordings = {tuple(stem(tokenize(old), language)): tokenize(new) for old, new in preferred.items()}
        self._language = language
        self._wordings = {
            old: _end_of_chain(old, wordings, language) for old, new in wordings.items() if old and new
        }
        self._first_stems = {old[0] for old in self._wordings}
        self._sizes = sorted({len(old) for old in self._wordings}, reverse=True)

    def replace(self, tokens: list[str]) -> list[str]:
        if not self._wordings:
            return tokens
        stems, replaced, done = stem(tokens, self._language), [], 0
        for start in (place for place, first in enumerate(stems) if first in self._first_stems):
            candidates = (tuple(stems[start : start + size]) for size in self._sizes)
            if start >= done and (old := next(filter(self._wordings.__contains__, candidates), None)):
                replaced += tokens[done:start] + self._wordings[old]
                done = start + len(old)
        return replaced + tokens[done:]


def _end_of_chain(
    old: tuple[str, ...], wordings: dict[tuple[str, ...], list[str]], language: str
) -> list[str]:
    """With "auto" -> "car" and "car" -> "vehicle", "auto" becomes "vehicle". A circle agrees on one word."""
    chain = [old]
    while (following := tuple(stem(wordings[chain[-1]], language))) not in chain:
        if not wordings.get(following):
            return wordings[chain[-1]]
        chain.append(following)
    return wordings[min(chain[chain.index(following) :])]


class NumberedTexts:
    """Reads texts once. Each language's words have numbers of their own, as they have stems of their own."""

    def __init__(self, texts: Iterable[Text], synonyms: Mapping[str, str]) -> None:
        next_number = count().__next__
        self._numbers: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(next_number))
        self._synonyms = cache(partial(Synonyms, synonyms))
        self.languages: list[str] = []  # of each text; empty if unknown, and then it is read as English
        self.batches = list(_batched(map(self._numbered, texts)))
        self.words = [""] * next_number()
        for numbers in self._numbers.values():
            for word, number in numbers.items():
                self.words[number] = word

    @property
    def by_language(self) -> Mapping[str, Mapping[str, int]]:
        """The number of each word of each language."""
        return self._numbers

    @cached_property
    def hashes(self) -> np.ndarray:
        """For each word, a number that is the same in any collection."""
        return np.array([crc32(word.encode(errors="replace")) for word in self.words], np.int64)

    def _numbered(self, given: Text) -> list[int]:
        text, language = (given, None) if isinstance(given, str) else given
        self.languages.append(language or "")
        words = self._synonyms(language or ENGLISH).replace(tokenize(text[:MAX_CHARACTERS]))
        numbers = self._numbers[language or ENGLISH]
        return list(map(numbers.__getitem__, words if text.isascii() else pair_characters(words)))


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
