"""Find texts that are copies of one another, by MinHash over runs of three words.

Signatures are stored, so the way they are computed never changes.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from more_itertools import sliced

_SHINGLE = 3
_HASHES = 128
_LAYOUT = np.dtype([("length", "<u4"), ("minima", "<u2", _HASHES)])
_MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"webmine").digest(4 * _HASHES), "<u4")[:, None] | np.uint32(1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_CHUNK = 1024

_MIN_RESEMBLANCE = 0.8
_MIN_LENGTH_RATIO = 0.8
# Pages of one template crowd the same buckets; true copies also meet in buckets of their own.
_MAX_BUCKET = 8


def signature(tokens: list[str]) -> bytes:
    """260 bytes that stand for the text; none for a text without words."""
    if not tokens:
        return b""
    shingles = _shingle_hashes(tokens)
    minima = np.full(_HASHES, 0xFFFFFFFF, np.uint32)
    for some in sliced(shingles, _CHUNK):
        np.minimum(minima, (_MULTIPLIERS * some).min(axis=1), out=minima)
    return np.array((len(tokens), minima.astype(np.uint16)), _LAYOUT).tobytes()


def resemblance(first: bytes, second: bytes) -> float:
    """An estimate of the share of their runs of words that both texts have."""
    minima = np.frombuffer(first + second, _LAYOUT)["minima"]
    return float((minima[0] == minima[1]).mean()) if first and second else 0


def near_duplicates(signatures: Sequence[bytes]) -> dict[int, int]:
    """Map the index of each copy to the earlier text that it copies, which is never a copy itself."""
    indexes = [index for index, value in enumerate(signatures) if value]
    table = np.frombuffer(b"".join(signatures[index] for index in indexes), _LAYOUT)
    bands = np.ascontiguousarray(table["minima"]).view("<u8")
    shared = _shared_bands(bands)
    buckets: dict[tuple[int, int], list[int]] = defaultdict(list)
    copies = {}
    for row in np.flatnonzero(shared.any(axis=1)).tolist():
        columns = np.flatnonzero(shared[row])
        own = [buckets[key] for key in zip(columns.tolist(), bands[row, columns].tolist(), strict=True)]
        original = _first_match(table, row, sorted(set().union(*own)))
        if original is not None:
            copies[indexes[row]] = indexes[original]
            continue
        for bucket in own:
            if len(bucket) < _MAX_BUCKET:
                bucket.append(row)
    return copies


def _shingle_hashes(tokens: list[str]) -> np.ndarray:
    words = np.fromiter(map(zlib.crc32, " ".join(tokens).encode().split()), np.uint64)
    width = min(_SHINGLE, len(words))
    hashes = np.zeros(len(words) - width + 1, np.uint64)
    for offset in range(width):
        hashes = (hashes + words[offset : offset + len(hashes)]) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes.astype(np.uint32)


def _shared_bands(bands: np.ndarray) -> np.ndarray:
    """Which bands of each text some other text has too. Only those are worth a bucket."""
    shared = np.zeros(bands.shape, bool)
    for column in range(bands.shape[1]):
        _, groups, sizes = np.unique(bands[:, column], return_inverse=True, return_counts=True)
        shared[:, column] = sizes[groups] > 1
    return shared


def _first_match(table: np.ndarray, row: int, candidates: list[int]) -> int | None:
    others, length = table[candidates], table["length"][row]
    resemblance = (others["minima"] == table["minima"][row]).mean(axis=1)
    ratio = np.minimum(others["length"], length) / np.maximum(others["length"], length)
    matches = np.flatnonzero((resemblance >= _MIN_RESEMBLANCE) & (ratio >= _MIN_LENGTH_RATIO))
    return candidates[matches[0]] if len(matches) else None
