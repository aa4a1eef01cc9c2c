"""Find where the tag path sequence repeats, and propose ways to cut each such region into records.

A code that recurs under several children of one parent proposes those children as the starts of records.
The more codes propose the same cut, the likelier it is right. A classifier chooses among the proposals.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from webmine.pages.markup.dom import Dom, Flags, Ints, numbered, running_total

Codes = NDArray[np.uint64]
MIN_RECORDS = 3
_MAX_PROPOSALS = 12
_MAX_CLIMB = 8  # how far below the start of a record a code may lie
_GRID_CLIMB = 3  # how far above the cells of a grid their rows may part


@dataclass(slots=True)
class TagPaths:
    """Three codings, because sites mark their records in different ways. One entry an element."""

    plain: Codes  # the tags from the body down
    classed: Codes  # and the element's first class; an ancestor's would part odd rows from even ones
    placed: Codes  # and the tags and texts beside it, for flat markup without classes


def tag_paths(dom: Dom) -> TagPaths:
    count, tag = len(dom.tags), dom.tag_codes
    class_number = numbered(map(class_stem, dom.class_numbers)).take(dom.class_codes)
    plain = inherited(dom, scramble((dom.depth << 20) + tag + 1))
    surroundings = np.zeros(count, np.intp)
    surroundings[1:] = (tag[:-1] << 21) + (dom.text_start[1:] > dom.text_start[:-1])
    surroundings[:-1] += tag[1:] << 1
    return TagPaths(
        plain=plain,
        classed=plain + scramble(class_number + (1 << 50)),
        placed=plain + scramble(surroundings + (1 << 51)),
    )


def class_stem(classes: str) -> str:
    """The first class without its number: "post-12 odd" and "post-13 even" are one kind."""
    return classes.lstrip().partition(" ")[0].rstrip("0123456789")


def inherited(dom: Dom, values: NDArray) -> NDArray:
    """For each element, the sum of its own value and its ancestors'."""
    changes = np.append(values, values[:1])
    np.subtract.at(changes, dom.end, values)
    return changes[:-1].cumsum()


def scramble(numbers: NDArray) -> Codes:
    """Spread numbers over 64 bits, so that sums of different sets of them differ."""
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


@dataclass
class Regions:
    """Proposals, which may overlap. The records of all of them lie one after another."""

    # One entry a region.
    count: Ints  # its records
    support: Ints  # the codes that propose it
    exact_support: Ints  # those of them that occur only once in each record

    # One entry a record: a run of siblings, as ranges of the page's elements and texts.
    start: Ints
    end: Ints
    text_start: Ints
    text_end: Ints

    @cached_property
    def first(self) -> Ints:
        """The place of each region's first record."""
        return self.count.cumsum() - self.count

    def records_of(self, region: int) -> slice:
        first = int(self.count[:region].sum())
        return slice(first, first + int(self.count[region]))

    def text_ranges(self) -> tuple[Ints, Ints]:
        """Where each region's texts start and end."""
        first = self.first
        return self.text_start[first], self.text_end[first + self.count - 1]

    def select(self, regions: Ints) -> "Regions":
        records = ranges(self.first[regions], self.count[regions])
        return Regions(
            *(each[regions] for each in (self.count, self.support, self.exact_support)),
            *(each[records] for each in (self.start, self.end, self.text_start, self.text_end)),
        )


@dataclass(slots=True)
class _Repeats:
    """Each occurrence of a code with the next one, and the siblings that hold the two."""

    code: Ints  # numbered from 0, ascending
    earlier: Ints
    later: Ints
    earlier_top: Ints
    later_top: Ints
    climb: Ints  # levels from the occurrences up to those siblings


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start:start + length, one after another."""
    offsets = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


def propose_regions(dom: Dom, paths: TagPaths, furniture: Flags) -> Regions | None:
    """The most promising regions, each of MIN_RECORDS or more records with text that is not furniture."""
    repeats = _repeats(dom, paths, furniture)
    cuts = [_sibling_cuts(dom, repeats), _grid_cuts(repeats)]
    starts, count, is_exact = (np.concatenate(parts) for parts in zip(*cuts, strict=True))
    if not len(count):
        return None
    regions = _with_runs(dom, _distinct(dom, starts, count, is_exact))
    chars = dom.chars_before[regions.text_end] - dom.chars_before[regions.text_start]
    promise = np.add.reduceat(np.sqrt(chars), regions.first) * np.sqrt(regions.support)
    return regions.select(np.argsort(-promise, kind="stable")[:_MAX_PROPOSALS])


def _repeats(dom: Dom, paths: TagPaths, furniture: Flags) -> _Repeats:
    bits = np.uint64(len(dom.tags).bit_length())
    texts_before = running_total(~furniture)
    with_text = (texts_before[dom.text_end] > texts_before[dom.text_start]).nonzero()[0]
    codes = np.array([paths.plain, paths.classed, paths.placed]).take(with_text, axis=1) >> bits << bits
    keys = np.sort((codes | with_text.astype(np.uint64)).ravel())
    is_repeat = keys[1:] >> bits == keys[:-1] >> bits
    elements = (keys - (keys >> bits << bits)).astype(np.intp)
    earlier, later = elements[:-1][is_repeat], elements[1:][is_repeat]
    earlier_top, later_top, climb = earlier.copy(), later.copy(), np.zeros(len(earlier), np.intp)
    apart = (dom.parent[earlier] != dom.parent[later]).nonzero()[0]
    for level in range(1, _MAX_CLIMB + 1):
        if not len(apart):
            break
        left, right = dom.parent[earlier_top[apart]], dom.parent[later_top[apart]]
        earlier_top[apart], later_top[apart], climb[apart] = left, right, level
        apart = apart[dom.parent[left] != dom.parent[right]]
    climb[apart] += 1
    return _Repeats((~is_repeat).cumsum()[is_repeat], earlier, later, earlier_top, later_top, climb)


def _sibling_cuts(dom: Dom, repeats: _Repeats) -> tuple[Ints, Ints, Flags]:
    """For each code and parent, the children that hold the code."""
    near = np.flatnonzero(repeats.climb <= _MAX_CLIMB)
    key = repeats.code[near] * len(dom.tags) + dom.parent[repeats.later_top[near]]
    order = np.argsort(key, kind="stable")
    pairs = near[order]
    first, length = _runs(key[order])
    is_exact = pairs[first + length - 1] - pairs[first] == length - 1
    starts = _chain(repeats.earlier_top[pairs], repeats.later_top[pairs], first, length)
    return starts, length + 1, is_exact


def _grid_cuts(repeats: _Repeats) -> tuple[Ints, Ints, Flags]:
    """Like elements that are siblings within rows, and cousins between them."""
    is_far = repeats.climb > _GRID_CLIMB
    first, length = _runs(2 * (repeats.code + is_far.cumsum()) - is_far)
    cousins_before = running_total(repeats.climb > 0)
    cousins = cousins_before[first + length] - cousins_before[first]
    keep = (cousins > 0) & (cousins < length)
    first, length = first[keep], length[keep]
    return _chain(repeats.earlier, repeats.later, first, length), length + 1, np.ones(len(first), bool)


def _runs(keys: Ints) -> tuple[Ints, Ints]:
    """The starts and lengths of those runs of equal keys that link enough records."""
    edges = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    length = edges[1:] - edges[:-1]
    keep = length >= MIN_RECORDS - 1
    return edges[:-1][keep], length[keep]


def _chain(earlier: Ints, later: Ints, first: Ints, length: Ints) -> Ints:
    """Turn each run of pairs (a, b), (b, c) into a, b, c."""
    chained = later[ranges(first - 1, length + 1)]
    chained[(length + 1).cumsum() - length - 1] = earlier[first]
    return chained


def _distinct(dom: Dom, starts: Ints, count: Ints, is_exact: Flags) -> Regions:
    first = count.cumsum() - count
    _, example, kind, support = np.unique(
        np.add.reduceat(scramble(starts), first), return_index=True, return_inverse=True, return_counts=True
    )
    first, count = first[example], count[example]
    start = starts[ranges(first, count)]
    exact_support = np.bincount(kind[is_exact], minlength=len(count))
    return Regions(
        count, support, exact_support, start, dom.end[start], dom.text_start[start], dom.text_end[start]
    )


def _with_runs(dom: Dom, regions: Regions) -> Regions:
    """Where text lies between most starts, also propose records that run on to the next start."""
    first = regions.first
    has_tail = np.append(regions.text_end[:-1] < regions.text_start[1:], False)
    has_tail[first - 1] = False
    parent = dom.parent[regions.start]
    are_siblings = parent[first] == parent[first + regions.count - 1]
    chosen = (are_siblings & (2 * np.add.reduceat(has_tail, first) >= regions.count - 1)).nonzero()[0]
    if not len(chosen):
        return regions
    both = regions.select(np.concatenate([np.arange(len(first)), chosen]))
    runs = slice(len(regions.start), None)
    both.end[runs] = _run_ends(dom, both.start[runs], regions.count[chosen].cumsum() - 1)
    parent = dom.parent[both.start[runs]]
    following = dom.text_start.take(both.end[runs], mode="clip")
    both.text_end[runs] = np.where(both.end[runs] < dom.end[parent], following, dom.text_end[parent])
    return both


def _run_ends(dom: Dom, start: Ints, last: Ints) -> Ints:
    """Each record ends where the next starts. The last takes as many siblings as the one before it."""
    by_parent = np.sort(dom.parent * len(dom.tags) + np.arange(len(dom.tags))) % len(dom.tags)
    place = np.empty_like(by_parent)
    place[by_parent] = np.arange(len(by_parent))
    steps = np.minimum(
        place[start[last]] - place[start[last - 1]], place[start[last - 1]] - place[start[last - 2]]
    )
    final = by_parent.take(place[start[last]] + steps - 1, mode="clip")
    parent = dom.parent[start[last]]
    ends = np.roll(start, -1)
    ends[last] = np.where(dom.parent[final] == parent, dom.end[final], dom.end[parent])
    return ends
