"""Describe each block in numbers, for the classifiers of main text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webmine.pages.markup.dom import Ints, inherit, running_total
from webmine.pages.markup.dom_blocks import DomBlocks, mark_columns
from webmine.pages.markup.marks import Mark
from webmine.pages.metadata.head import Head
from webmine.pages.trees import load_arrays

_OPENING = 60  # characters
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"0" * 9)
Floats = NDArray[np.floating]

_ANCESTORS = 4
_PROSE_LENGTH = 80
_CHARACTER_KINDS = (
    ".!?。！？",
    ",;，、",
    " ",
    "0123456789",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "$€£¥₹",
    "|•·›»>/©",
)
_STOP, _COMMA, _SPACE, _DIGIT, _CAPITAL, _CURRENCY, _DIVIDER, _IDEOGRAPH, _OTHER = range(9)
_KIND_OF_CHARACTER = np.full(0x10000, _OTHER, np.uint8)
_KIND_OF_CHARACTER[0x3040:0xD7B0] = _IDEOGRAPH
for _kind, _characters in enumerate(_CHARACTER_KINDS):
    _KIND_OF_CHARACTER[list(map(ord, _characters))] = _kind
_ENDINGS = {**dict.fromkeys(".!?。！？", 4), **dict.fromkeys("\"”“')", 3), ":": 2, "…": -1, "]": -1, "»": -1}
_PAGE_MARKS = [
    mark.value.bit_length() - 1
    for mark in (Mark.MAIN, Mark.ARTICLE, Mark.COMMENT, Mark.PRODUCT, Mark.FORUM, Mark.PARAGRAPH, Mark.CODE)
]
_WINDOWS = np.array([3, 12])
_SURE = 0.6


@dataclass(frozen=True, slots=True)
class WordWeights:
    weights: dict[str, float]

    def score(self, groups: Sequence[Sequence[str]]) -> NDArray[np.float64]:
        """For each group of words, their summed weights over the root of their number."""
        sizes = np.fromiter(map(len, groups), np.intp, len(groups))
        weights = np.fromiter(map(self.weights.get, chain.from_iterable(groups), repeat(0.0)), float)
        sums = np.bincount(np.arange(len(groups)).repeat(sizes), weights, len(groups))
        return sums / np.sqrt(np.maximum(sizes, 1))


@cache
def load_word_weights(name: str) -> WordWeights:
    arrays = load_arrays(name)
    return WordWeights(dict(zip(arrays["words"].tolist(), arrays["weights"].tolist(), strict=True)))


def _opening_words(texts: list[str]) -> list[list[str]]:
    """How each text begins. Punctuation stays on the words, because "tags:" says more than "tags"."""
    openings = "\0".join([text[:_OPENING] for text in texts]).lower()
    return list(map(str.split, openings.encode().translate(_DIGITS_ALIKE).decode().split("\0")))


@dataclass(slots=True)
class PageShape:
    """What the classifier knows of a page before any learned weight is applied."""

    size: Floats  # of each block, in Latin characters or their equivalent
    linked: Floats  # the share of it that is link text
    first: Ints  # (blocks, ancestors): the first block of each of a block's ever larger ancestors
    last: Ints
    kind: Ints  # the same for blocks whose elements, and their ancestors, are named alike
    title_block: int
    containers: tuple[Ints, Ints]  # the first and last blocks of each element
    names: list[tuple[str, ...]]  # the words that name elements
    name_of: Ints  # for each element
    strength: Floats  # for each element: how much its names count
    parent: Ints
    holder: Ints  # for each block, its element
    openings: list[list[str]]  # for each block, its first words
    features: Floats


def measure_shape(blocks: DomBlocks, head: Head) -> PageShape:
    dom = blocks.dom
    counts = _character_counts(blocks.texts)
    size = counts.sum(axis=1) + 2.0 * counts[:, _IDEOGRAPH]
    linked = blocks.link_chars / np.maximum(blocks.chars, 1)
    prose = size * (1 - linked) * (size > _PROSE_LENGTH)
    ancestors = _ancestors(blocks)
    first, last = blocks.first[ancestors], blocks.last[ancestors]
    kind = _kinds(blocks)
    marks = mark_columns(blocks.marks)
    likeness = _likeness_to_head(blocks.texts, head)
    title_block = int(np.argmax(likeness[:, 0] + 0.6 * blocks.marked(Mark.TITLE) - 0.3 * linked))
    images = running_total(np.bincount(np.array(dom.image_elements, np.intp), minlength=len(dom.tags)))
    around = np.column_stack([blocks.outermost[blocks.element], ancestors[:, :2]])
    around_size = np.maximum(dom.text_lengths()[around], 1)
    repeats = np.bincount(kind)[kind]
    columns = [
        size,
        linked,
        counts[:, [_STOP, _COMMA, _CURRENCY, _DIVIDER]],
        counts[:, [_SPACE, _DIGIT, _CAPITAL]] / size[:, None],
        [_ENDINGS.get(text[-1], 0) for text in blocks.texts],
        blocks.end - blocks.start,
        dom.depth[blocks.element] - np.average(dom.depth[blocks.element], weights=prose + 0.01),
        marks,
        likeness,
        *_copies(blocks.texts),
        *_positions(size, prose, title_block),
        (dom.end[around] - around) / around_size,
        (images[dom.end[around]] - images[around]) / around_size,
        repeats,
        np.bincount(kind, size)[kind] / repeats,
        np.bincount(kind, prose)[kind] / (prose.sum() + 1),
        *_ancestor_measures(size, linked, prose, first, last),
        neighbours(size, (-1, 1)),
        neighbours(linked, (-1, 1)),
        np.broadcast_to(page := _page_measures(head, size, prose, counts, marks), (len(size), len(page))),
    ]
    lengths = dom.text_lengths()
    strength = np.minimum(1, 4 * (1 - lengths / lengths[0]))  # a wrapper round everything tells nothing apart
    words = blocks.names, blocks.name_of, strength, dom.parent, blocks.holder, _opening_words(blocks.texts)
    containers = blocks.first, blocks.last
    return PageShape(size, linked, first, last, kind, title_block, containers, *words, side_by_side(columns))


def block_rows(shape: PageShape, name_scores: Floats, opening_scores: Floats) -> Floats:
    """The features, and what learned weights make of the names around each block and of the openings."""
    scores = name_scores[shape.name_of] * shape.strength
    inherited = [inherit(shape.parent, scores, how)[shape.holder] for how in (np.add, np.minimum, np.maximum)]
    return side_by_side(
        [
            shape.features,
            *inherited,
            inherited[0] - inherited[0] @ shape.size / shape.size.sum(),
            opening_scores,
            neighbours(opening_scores, (-1, 1)),
            opening_scores[shape.first[:, :2]],
            range_means(opening_scores, np.sqrt(shape.size), shape.first[:, :2], shape.last[:, :2]),
        ]
    )


def side_by_side(columns: list[Any]) -> Floats:
    """As np.column_stack, but in single precision and stored by column, as the trees read it."""
    rows = [each[None] if each.ndim == 1 else each.T for each in map(np.asarray, columns)]
    stacked = np.empty((sum(map(len, rows)), rows[0].shape[1]), np.float32)
    return np.concatenate(rows, out=stacked, casting="unsafe").T


def neighbours(values: NDArray, offsets: tuple[int, ...]) -> NDArray:
    return values.take(np.arange(len(values))[:, None] + offsets, mode="clip")


def range_means(values: Floats, weights: Floats, first: Ints, last: Ints) -> Floats:
    weighted, total = running_total(values * weights), running_total(weights)
    return (weighted[last] - weighted[first]) / (total[last] - total[first] + 1e-3)


def _character_counts(texts: list[str]) -> Ints:
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    kinds = _OTHER + 1
    cells = np.arange(0, len(texts) * kinds, kinds).repeat(list(map(len, texts)))
    cells += _KIND_OF_CHARACTER.take(codes, mode="clip")
    return np.bincount(cells, minlength=len(texts) * kinds).reshape(-1, kinds)


def _ancestors(blocks: DomBlocks) -> Ints:
    """For each block, the next few elements around it that each hold more text than the last."""
    larger = blocks.outermost[np.maximum(blocks.dom.parent, 0)[blocks.outermost]]
    element = blocks.outermost[blocks.element]
    chain = [np.where(blocks.last[element] - blocks.first[element] > 1, element, larger[element])]
    while len(chain) < _ANCESTORS:
        chain.append(larger[chain[-1]])
    return np.column_stack(chain)


def _kinds(blocks: DomBlocks) -> Ints:
    dom = blocks.dom
    parent = np.maximum(dom.parent, 0)
    element = blocks.element
    kinds = dom.depth[element]
    for _ in range(3):
        kinds = kinds * len(blocks.names) + blocks.name_of[element]
        element = parent[element]
    return np.unique(kinds, return_inverse=True)[1]


def _likeness_to_head(texts: list[str], head: Head) -> Floats:
    """How much of the page's title each block is, and whether it holds the start of the description."""
    title = head.meta.get("og:title", head.title)[:300]
    summary = (head.meta.get("og:description") or head.meta.get("description") or "\0")[:40]
    shares = [len(text) / len(title) if text in title else 0.0 for text in texts]
    return np.array([shares, [summary in text for text in texts]], float).T


def _copies(texts: list[str]) -> tuple[Ints, Ints]:
    """How often the same text stands on the page, and how many blocks ago it first did."""
    seen: dict[str, int] = {}
    original = np.array(list(map(seen.setdefault, texts, range(len(texts)))))
    return np.bincount(original)[original], np.arange(len(texts)) - original


def _positions(size: Floats, prose: Floats, title_block: int) -> list[NDArray]:
    prose_before = running_total(prose)
    return [
        running_total(size)[:-1] / size.sum(),
        prose_before[:-1] / (prose_before[-1] + 1),
        np.arange(len(size)) - title_block,
        prose_before[:-1] - prose_before[title_block],
    ]


def _ancestor_measures(size: Floats, linked: Floats, prose: Floats, first: Ints, last: Ints) -> list[NDArray]:
    totals = running_total(np.column_stack([size, size * linked, prose]))
    sizes, links, proses = np.moveaxis(totals[last] - totals[first], 2, 0)
    sizes = np.maximum(sizes, 1)
    count = np.maximum(last - first, 1)
    place = np.arange(len(size))
    return [
        sizes[:, :2],
        links[:, :3] / sizes[:, :3],
        proses / (totals[-1, 2] + 1),
        sizes[:, :3] / count[:, :3],
        place - first[:, 0],
        last[:, 0] - place,
    ]


def _page_measures(head: Head, size: Floats, prose: Floats, counts: Ints, marks: Ints) -> list[float]:
    """What sort of page this is: the rules for a shop or a forum are not those for an article."""
    declared = head.meta.get("og:type", "").lower()
    linked_data = "".join(head.linked_data)
    return [
        prose.sum(),
        prose.sum() / size.sum(),
        np.count_nonzero(counts[:, _CURRENCY]) / len(size),
        *(prose @ marks[:, _PAGE_MARKS] / (prose.sum() + 1)),
        (declared == "article") + ("article:published_time" in head.meta),
        ('Article"' in linked_data or 'BlogPosting"' in linked_data) + ('NewsArticle"' in linked_data),
        "product" in declared or '"Product"' in linked_data,
        "DiscussionForumPosting" in linked_data or "QAPage" in linked_data,
    ]


def context_features(shape: PageShape, likely: Floats) -> Floats:
    """`likely` is each block's first probability."""
    size, count = shape.size, len(likely)
    place = np.arange(count)
    weight = np.sqrt(size)
    mass = running_total(likely * size)
    total = mass[-1] + 1
    behind, ahead = np.maximum(place[:, None] - _WINDOWS, 0), np.minimum(place[:, None] + 1 + _WINDOWS, count)
    sure = likely >= min(_SURE, likely.max())
    columns = [
        likely,
        neighbours(likely, (-2, -1, 1, 2)),
        range_means(likely, weight, behind, place[:, None]),
        range_means(likely, weight, place[:, None] + 1, ahead),
        range_means(likely, size, shape.first, shape.last),
        (mass[shape.last] - mass[shape.first]) / total,
        (np.bincount(shape.kind, likely * size) / np.bincount(shape.kind, size))[shape.kind],
        np.bincount(shape.kind, likely * size)[shape.kind] / total,
        mass[:-1] / total,
        (mass[-1] - mass[1:]) / total,
        (mass[:-1] - mass[shape.title_block]) / total,
        place - np.maximum.accumulate(np.where(sure, place, -1000)),
        np.minimum.accumulate(np.where(sure, place, count + 1000)[::-1])[::-1] - place,
        np.full(count, total),
        likely - (likely * size) @ likely / total,
        *_place_in_best_container(size, likely, *shape.containers),
        *_place_in_best_container(size, likely**3, *shape.containers),
        *_place_in_best_run(size, likely),
    ]
    return side_by_side(columns)


def _place_in_best_container(size: Floats, likely: Floats, first: Ints, last: Ints) -> list[Floats]:
    """The container that would give the best expected F1, were it taken whole as the main text."""
    mass, length = running_total(likely * size), running_total(size)
    expected = 2 * (mass[last] - mass[first]) / (length[last] - length[first] + mass[-1] + 1)
    best = np.argmax(expected)
    distance = _distance_from(first[best], last[best], len(size))
    return [distance, np.where(distance == 0, expected[best], -expected[best])]


def _place_in_best_run(size: Floats, likely: Floats) -> list[Floats]:
    """The run of blocks in which content outweighs noise by most."""
    gain = running_total((likely - 0.5) * (size + 20))
    end = int(np.argmax(gain - np.minimum.accumulate(gain)))
    return [_distance_from(int(np.argmin(gain[: end + 1])), end, len(size))]


def _distance_from(first: int, last: int, count: int) -> Floats:
    place = np.arange(count, dtype=float)
    return np.minimum(place - first, 0) + np.maximum(place - last + 1, 0)
