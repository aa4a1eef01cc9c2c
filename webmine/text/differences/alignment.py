"""Line up two sequences, in a time that stays short however long and unlike they are."""

from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import Indel, Levenshtein

_MOST_CELLS = 10**8  # for an exact alignment, which takes a bit of memory for each
_MOST_BAND_CELLS = 10**9  # for one that stays near the diagonal


def gaps(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[slice, slice]]:
    """Yield the stretches of each that have no equal in the other. One of a pair may be empty.

    >>> [("abcd"[left], "axcde"[right]) for left, right in gaps("abcd", "axcde")]
    [('b', 'x'), ('', 'e')]
    """
    left = right = 0
    for old_place, new_place in (*_matches(old, new), (len(old), len(new))):
        if old_place > left or new_place > right:
            yield slice(left, old_place), slice(right, new_place)
        left, right = old_place + 1, new_place + 1


def _matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    # What only one side has can match nothing, and leaving it out makes most alignments trivial.
    numbers = {item: number for number, item in enumerate(dict.fromkeys(old))}
    new_places = [place for place, item in enumerate(new) if item in numbers]
    right = [numbers[new[place]] for place in new_places]
    shared = set(right)
    old_places = [place for place, item in enumerate(old) if numbers[item] in shared]
    left = [numbers[old[place]] for place in old_places]
    for start, other_start, size in _equal_runs(left, right):
        yield from zip(
            old_places[start : start + size], new_places[other_start : other_start + size], strict=True
        )


def _equal_runs(left: list[int], right: list[int]) -> list[tuple[int, int, int]]:
    """None for long sequences in quite another order: they count as rewritten."""
    if len(left) * len(right) <= _MOST_CELLS:
        edits = Indel.editops(left, right)
    else:
        band = _MOST_BAND_CELLS // max(len(left), len(right))
        if (distance := Levenshtein.distance(left, right, score_cutoff=band)) > band:
            return []
        edits = Levenshtein.editops(left, right, score_hint=distance)
    return [(run.a, run.b, run.size) for run in edits.as_matching_blocks()]
