"""Single pages as hashed term shares, for models that learn while pages arrive and must not grow."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from webmine.text.corpus.languages import is_topical
from webmine.text.tokens import stem
from webmine.text.word_lists import word_list

SLOTS = 1 << 17
_DAMPING = 0.8
_PADDING = 5  # imaginary neutral terms, so that a page of three words is never certain
_OPENING_TERMS = 15


@lru_cache(50_000)
def slot(term: str) -> int:
    return crc32(term.encode()) % SLOTS


class TermShares(NamedTuple):
    slots: np.ndarray  # in order of first use
    shares: np.ndarray

    @classmethod
    def of(cls, terms: Iterable[str]) -> "TermShares":
        """Damped frequencies, which sum to nearly 1 however long the page is."""
        counts = Counter(map(slot, terms))
        damped = np.fromiter(counts.values(), np.float32) ** _DAMPING
        return cls(np.fromiter(counts, np.int32), damped / (damped.sum() + _PADDING))

    def presence(self) -> "TermShares":
        return TermShares(self.slots, np.ones_like(self.shares))

    def opening(self) -> "TermShares":
        """The title and first words, each counted once."""
        return TermShares(self.slots[:_OPENING_TERMS], np.ones_like(self.shares[:_OPENING_TERMS]))

    def score(self, weights: np.ndarray) -> np.ndarray:
        """The mean weight of the page's terms, for each column of weights."""
        return self.shares @ weights[self.slots]


def add_up(
    pages: Sequence[TermShares], masses: np.ndarray, part: Callable[[TermShares], TermShares] | None = None
) -> np.ndarray:
    """The weighted sum of pages, or of a part of each, for every slot."""
    used = [(part(page) if part else page, mass) for page, mass in zip(pages, masses, strict=True) if mass]
    if not used:
        return np.zeros(SLOTS)
    slots = np.concatenate([page.slots for page, _ in used])
    return np.bincount(slots, np.concatenate([mass * page.shares for page, mass in used]), SLOTS)


@cache
def general_english() -> np.ndarray:
    """The share of each slot in English at large, by the word counts that come with TextBlob."""
    listing = word_list("en-spelling.txt")
    rows = (line.split() for line in listing.splitlines() if not line.startswith(";"))
    counts = {word: int(count) for word, count in rows if int(count) > 2 and is_topical(word)}
    frequencies = np.bincount([slot(term) for term in stem(list(counts))], list(counts.values()), SLOTS)
    return frequencies / frequencies.sum()
