"""Runs of words that recur: short ones are phrases, long ones are stock text such as footers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from webmine.mining.words import Batch
from webmine.text.tokens import is_unspaced

STOCK_WORDS = 8
STOCK_SHARE = 0.05
STOCK_MIN_DOCUMENTS = 5
_MIN_OWN_TERMS = 8
_PHRASE_SIZES = (2, 3, 4)
_MAX_PHRASES_OF_A_SIZE = 20_000
_DOCUMENT_BITS = np.uint64(22)


class HashIndex:
    """Finds 64-bit hashes in a fixed set. A bit table spares most look-ups the binary search."""

    _SHIFT = np.uint64(44)

    def __init__(self, hashes: np.ndarray) -> None:
        self._keys = np.sort(hashes >> _DOCUMENT_BITS)
        self._possible = np.zeros(1 << 20, bool)
        self._possible[hashes >> self._SHIFT] = True

    def __len__(self) -> int:
        return len(self._keys)

    def find(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the hashes are in the set, and the rank of each of those in it."""
        candidates = np.flatnonzero(self._possible[hashes >> self._SHIFT])
        keys = hashes[candidates] >> _DOCUMENT_BITS
        ranks = np.searchsorted(self._keys, keys).clip(max=len(self) - 1)
        found = self._keys[ranks] == keys
        return candidates[found], ranks[found]


def _recurring(
    hashes: np.ndarray, owners: np.ndarray, documents: float, most: int | None = None
) -> HashIndex:
    """The hashes that occur in at least so many documents, or the `most` widespread of them."""
    pairs = np.sort(hashes >> _DOCUMENT_BITS << _DOCUMENT_BITS | owners.astype(np.uint64))
    distinct = np.r_[pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]]]
    keys, spread = np.unique(distinct >> _DOCUMENT_BITS, return_counts=True)
    keys, spread = keys[spread >= documents], spread[spread >= documents]
    return HashIndex(keys[np.argsort(-spread, kind="stable")[:most]] << _DOCUMENT_BITS)


def find_stock_text(sample: Batch) -> HashIndex:
    starts, hashes = sample.windows(sample.words, STOCK_WORDS)
    documents = max(STOCK_MIN_DOCUMENTS, STOCK_SHARE * len(sample.lengths))
    return _recurring(hashes, sample.owners()[starts], documents)


def without_stock_text(batch: Batch, stock: HashIndex, topical: np.ndarray) -> Batch:
    """Drop stock text, except from documents that consist of little else: it is all they can be told by."""
    if not len(stock):
        return batch
    starts, hashes = batch.windows(batch.words, STOCK_WORDS)
    keep = np.ones(len(batch.words), bool)
    keep[starts[stock.find(hashes)[0], None] + np.arange(STOCK_WORDS)] = False
    owners, documents = batch.owners(), len(batch.lengths)
    own_terms = np.bincount(owners[keep & topical[batch.words]], minlength=documents)
    keep |= (own_terms < _MIN_OWN_TERMS)[owners]
    return Batch(batch.words[keep], np.bincount(owners[keep], minlength=documents))


@dataclass(frozen=True)
class Phrase:
    text: str
    terms: tuple[int, ...]  # the columns of its words


class PhraseFinder:
    """Learns the recurring phrases of a sample, such as "income tax" or "breach of contract"."""

    def __init__(self, sample: Batch, words: list[str], columns: np.ndarray, min_documents: int) -> None:
        self._words, self._columns = words, columns
        self._of = len(words)
        self._symbols = np.where([word == "of" for word in words], self._of, columns)
        self._indexes: dict[int, HashIndex] = {}
        self.phrases: list[Phrase] = []
        for size in _PHRASE_SIZES:
            starts, hashes = self._candidates(sample, size)
            index = _recurring(hashes, sample.owners()[starts], min_documents, _MAX_PHRASES_OF_A_SIZE)
            found, ranks = index.find(hashes)
            self._indexes[size] = index
            self.phrases += self._spell(sample.words[starts[found, None] + np.arange(size)], ranks)

    def count(self, batch: Batch) -> sparse.csr_array:
        blocks = []
        for size, index in self._indexes.items():
            starts, hashes = self._candidates(batch, size)
            found, ranks = index.find(hashes)
            blocks.append(batch.tally(starts[found], ranks, len(index)))
        return sparse.hstack(blocks, format="csr")

    def _candidates(self, batch: Batch, size: int) -> tuple[np.ndarray, np.ndarray]:
        symbols = self._symbols[batch.words]
        starts, hashes = batch.windows(symbols, size)
        first, last = symbols[starts], symbols[starts + size - 1]
        sound = (first != self._of) & (last != self._of) & (first != last)
        return starts[sound], hashes[sound]

    def _spell(self, occurrences: np.ndarray, ranks: np.ndarray) -> list[Phrase]:
        """Each phrase in its commonest wording."""
        wordings = occurrences @ 1_000_003 ** np.arange(occurrences.shape[1])
        _, examples, uses = np.unique(wordings, return_index=True, return_counts=True)
        chosen = occurrences[examples[commonest(ranks[examples], uses)]]
        return [
            Phrase(_join([self._words[word] for word in wording]), tuple(term for term in terms if term >= 0))
            for wording, terms in zip(chosen.tolist(), self._columns[chosen].tolist(), strict=True)
        ]


def commonest(groups: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """The position of the most used member of each group, in the order of the groups."""
    order = np.lexsort((-uses, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def _join(words: list[str]) -> str:
    text = words[0]
    for word in words[1:]:
        if is_unspaced(word[0]):  # pairs of characters overlap by one, which may carry marks
            overlap = max(size for size in range(len(word)) if text.endswith(word[:size]))
            text += word[overlap:]
        else:
            text += " " + word
    return text
