"""Runs of words that recur: short ones are phrases, long ones are stock text such as footers."""

import numpy as np
from scipy import sparse

from webmine.text.corpus.words import Batch
from webmine.text.tokens import is_unspaced

STOCK_WORDS = 8
STOCK_SHARE = 0.01
STOCK_MIN_DOCUMENTS = 5
_MIN_OWN_TERMS = 8
_MAX_PHRASES = 20_000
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

    def hashes(self) -> np.ndarray:
        """Return what an equal index can be made from."""
        return self._keys << _DOCUMENT_BITS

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


def find_stock_text(sample: Batch, symbols: np.ndarray) -> HashIndex:
    """Find the long runs that many documents share. `symbols` has a hash for each word."""
    starts, hashes = sample.windows(symbols[sample.words], STOCK_WORDS)
    documents = max(STOCK_MIN_DOCUMENTS, STOCK_SHARE * len(sample.lengths))
    return _recurring(hashes, sample.owners()[starts], documents)


def without_stock_text(batch: Batch, stock: HashIndex, symbols: np.ndarray, topical: np.ndarray) -> Batch:
    """Drop stock text, except from documents that consist of little else: it is all they can be told by."""
    if not len(stock):
        return batch
    starts, hashes = batch.windows(symbols[batch.words], STOCK_WORDS)
    keep = np.ones(len(batch.words), bool)
    keep[starts[stock.find(hashes)[0], None] + np.arange(STOCK_WORDS)] = False
    owners, documents = batch.owners(), len(batch.lengths)
    own_terms = np.bincount(owners[keep & topical[batch.words]], minlength=documents)
    keep |= (own_terms < _MIN_OWN_TERMS)[owners]
    return Batch(batch.words[keep], np.bincount(owners[keep], minlength=documents))


class PhraseFinder:
    """Learns the recurring pairs of terms in a sample, such as "income tax" or "breach of contract"."""

    def __init__(self, sample: Batch, words: list[str], columns: np.ndarray, min_documents: int) -> None:
        self._columns, self._is_of = columns, np.array([word == "of" for word in words], bool)
        starts, ends, hashes = self._candidates(sample)
        self._index = _recurring(hashes, sample.owners()[starts], min_documents, _MAX_PHRASES)
        found, ranks = self._index.find(hashes)
        examples = found[np.unique(ranks, return_index=True)[1]]
        wordings = [sample.words[starts[each] : ends[each] + 1].tolist() for each in examples]
        self.phrases = [_join([words[word] for word in wording]) for wording in wordings]
        self.terms = [(columns[wording[0]], columns[wording[-1]]) for wording in wordings]

    def count(self, batch: Batch) -> sparse.csr_array:
        starts, _, hashes = self._candidates(batch)
        found, ranks = self._index.find(hashes)
        return batch.tally(starts[found], ranks, len(self._index))

    def _candidates(self, batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the first place, the last place and the hash of each pair of different terms."""
        places = np.flatnonzero(~self._is_of[batch.words])
        lengths = np.bincount(batch.owners()[places], minlength=len(batch.lengths))
        columns = self._columns[batch.words[places]]
        starts, hashes = Batch(columns, lengths).windows(columns, 2)
        differ = columns[starts] != columns[starts + 1]
        return places[starts[differ]], places[starts[differ] + 1], hashes[differ]


def _join(words: list[str]) -> str:
    text = words[0]
    for word in words[1:]:
        if is_unspaced(word[0]):  # pairs of characters overlap by one, which may carry marks
            overlap = max(size for size in range(len(word)) if text.endswith(word[:size]))
            text += word[overlap:]
        else:
            text += " " + word
    return text
