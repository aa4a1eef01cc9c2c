"""Describe each block in numbers, for the classifiers of main text."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from webmine.pages.content.furniture import Boxes
from webmine.pages.markup.dom import Ints, as_ints, inherit, numbered, running_total
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import Mark
from webmine.pages.metadata.head import Head
from webmine.pages.word_weights import WordWeights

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
# The first few also describe the page, by the share of its prose that they hold.
_TELLING_MARKS = np.array(
    [
        *(Mark.MAIN, Mark.ARTICLE, Mark.COMMENT, Mark.PRODUCT, Mark.FORUM, Mark.PARAGRAPH, Mark.CODE),
        *(Mark.BODY_TEXT, Mark.NAVIGATION, Mark.HEADER, Mark.FOOTER, Mark.ASIDE, Mark.ADVERT, Mark.PROMPT),
        *(Mark.RELATED, Mark.BYLINE, Mark.CAPTION, Mark.FORM, Mark.CONTROL, Mark.TITLE, Mark.HEADING),
        *(Mark.LIST_ITEM, Mark.TABLE, Mark.HIDDEN, Mark.PANEL),
    ]
)
_OF_THE_PAGE = 7
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_WINDOWS = np.array([-3, -12, 0, 1, 4, 13])  # the edges of two behind a block and two ahead of it
_SURE = 0.6
_MOST_LINKED_DATA = 30_000  # characters
_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_LETTERS = re.compile(r"[a-z]+")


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
    containers: tuple[Ints, Ints]  # the first and last blocks of the elements that hold any
    names: list[tuple[str, ...]]  # the words that name elements
    name_of: Ints  # for each element
    strength: Floats  # for each element: how much its names count
    parent: Ints
    holder: Ints  # for each block, its element
    openings: list[list[str]]  # for each block, its first words
    heading: Ints  # for each block, the last heading so far, or the first block
    page_words: list[str]  # those that tell what sort of page it is
    features: Floats


def measure_shape(blocks: DomBlocks, boxes: Boxes, head: Head) -> PageShape:
    dom, place = blocks.dom, np.arange(len(blocks))
    counts = _character_counts(blocks.texts)
    size = counts.sum(axis=1) + 2.0 * counts[:, _IDEOGRAPH]
    linked = blocks.link_chars / np.maximum(blocks.chars, 1)
    prose = size * (1 - linked) * (size > _PROSE_LENGTH)
    ancestors = _ancestors(blocks)
    first, last = blocks.first[ancestors], blocks.last[ancestors]
    kind, peers = _kinds(blocks, ancestors)
    marks = boxes.block_marks[:, None] & _TELLING_MARKS > 0
    openings = _opening_words(blocks.texts)
    likeness, topical = _likeness_to_title(blocks.texts, openings, head)
    title_block = int((likeness + 0.6 * blocks.marked(Mark.TITLE) - 0.3 * linked).argmax())
    heading = np.maximum.accumulate(place * blocks.marked(Mark.HEADING))
    around = np.array([blocks.outermost[blocks.element], *ancestors.T[:2]]).T
    lengths, depth = dom.text_lengths(), dom.depth[blocks.element]
    images, length_around = running_total(dom.has_tag(["img"])), np.maximum(lengths[around], 1)
    repeats, size_of_kind = np.bincount(kind)[kind], np.bincount(kind, size)[kind]
    columns = [
        size,
        linked,
        counts[:, [_STOP, _COMMA, _CURRENCY, _DIVIDER]],
        counts[:, [_SPACE, _DIGIT, _CAPITAL]] / size[:, None],
        as_ints([_ENDINGS.get(text[-1], 0) for text in blocks.texts]),
        blocks.end - blocks.start,
        depth - depth @ (prose + 0.01) / (prose + 0.01).sum(),
        marks,
        likeness,
        topical,
        *_copies(blocks.texts),
        *_positions(size, prose, title_block),
        *_kinship(blocks, title_block),
        (dom.end[around] - around) / length_around,
        (images[dom.end[around]] - images[around]) / length_around,
        repeats,
        peers,
        size_of_kind / repeats,
        size_of_kind / size.sum(),
        np.bincount(kind, prose)[kind] / (prose.sum() + 1),
        np.bincount(kind, topical)[kind] / repeats,
        *_ancestor_measures([size, size * linked, prose, counts[:, _CURRENCY], topical], first, last),
        place - heading,
        place - blocks.last[ancestors[heading, 0]],
        dom.by_tag(_LEVELS)[blocks.element[heading]],
        neighbours(size, (-1, 1)),
        neighbours(linked, (-1, 1)),
        np.array([_page_measures(size, prose, counts, marks)]).repeat(len(size), axis=0),
    ]
    # A wrapper round everything tells nothing apart, and nor does a name that the content belies.
    strength = np.minimum(1, 4 * (1 - lengths / lengths[0])) * ~boxes.cleared
    words = blocks.names, blocks.name_of, strength, dom.parent, blocks.holder, openings, heading
    distinct = np.flatnonzero((blocks.outermost == np.arange(len(lengths))) & (blocks.first < blocks.last))
    page_words, containers = (
        _page_words(blocks, head, title_block),
        (blocks.first[distinct], blocks.last[distinct]),
    )
    return PageShape(
        size, linked, first, last, kind, title_block, containers, *words, page_words, side_by_side(columns)
    )


class Vocabulary(NamedTuple):
    """Learned weights of words. Those of a sort of page say how likely the page is of that sort."""

    names: WordWeights
    openings: WordWeights
    headings: WordWeights
    listing: WordWeights
    product: WordWeights
    forum: WordWeights
    article: WordWeights


def block_rows(shape: PageShape, words: Vocabulary, name_scores: Floats) -> Floats:
    """The features, and what learned weights make of the words in and around each block."""
    scores = name_scores[shape.name_of] * shape.strength
    inherited = [inherit(shape.parent, scores, how)[shape.holder] for how in (np.add, np.minimum, np.maximum)]
    opening_scores = words.openings.score(shape.openings)
    headings = np.flatnonzero(shape.heading == np.arange(len(shape.heading)))
    section = headings.searchsorted(shape.heading)
    heading_scores = words.headings.score([shape.openings[each] for each in headings.tolist()])[section]
    known = words.listing.places(shape.page_words)  # the sorts have the same words
    sorts = np.array([each.vector.take(known) for each in words[3:]]).sum(axis=1) / len(known) ** 0.5
    return side_by_side(
        [
            shape.features,
            *inherited,
            scores[shape.holder],
            inherited[0] - inherited[0] @ shape.size / shape.size.sum(),
            opening_scores,
            neighbours(opening_scores, (-1, 1)),
            opening_scores[shape.first[:, :2]],
            range_means(opening_scores, np.sqrt(shape.size), shape.first[:, :2], shape.last[:, :2]),
            (np.bincount(shape.kind, opening_scores) / np.bincount(shape.kind))[shape.kind],
            heading_scores,
            heading_scores[shape.first[:, 1:]],
            sorts[None].repeat(len(section), axis=0),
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
    cells = np.arange(0, len(texts) * kinds, kinds).repeat(as_ints(list(map(len, texts))))
    cells += _KIND_OF_CHARACTER.take(codes, mode="clip")
    return np.bincount(cells, minlength=len(texts) * kinds).reshape(-1, kinds)


def _ancestors(blocks: DomBlocks) -> Ints:
    """For each block, the next few elements around it that each hold more text than the last."""
    larger = blocks.outermost[np.maximum(blocks.dom.parent, 0)[blocks.outermost]]
    element = blocks.outermost[blocks.element]
    chain = [np.where(blocks.last[element] - blocks.first[element] > 1, element, larger[element])]
    while len(chain) < _ANCESTORS:
        chain.append(larger[chain[-1]])
    return np.array(chain).T


def _kinds(blocks: DomBlocks, ancestors: Ints) -> tuple[Ints, Ints]:
    """Each block's kind, and for each of its ancestors how many elements are like that, as cards are."""
    dom = blocks.dom
    stem, stems = numbered([name[:3] for name in blocks.names])[blocks.name_of], len(blocks.names)
    parent = np.maximum(dom.parent, 0)
    alike = (dom.depth * stems + stem) * stems + stem[parent]
    kinds = alike[blocks.element] * stems + stem[parent[parent[blocks.element]]]
    boxes = np.sort(alike[blocks.last - blocks.first > 1])
    peers = boxes.searchsorted(alike[ancestors], "right") - boxes.searchsorted(alike[ancestors])
    return numbered(kinds.tolist()), peers


def _likeness_to_title(texts: list[str], openings: list[list[str]], head: Head) -> tuple[Floats, NDArray]:
    """How much of the page's title each block is, and whether it opens with a word of that."""
    title = head.meta.get("og:title", head.title)[:300]
    topic = {word for word in title.lower().split() if len(word) > 3}
    topic |= {word.removesuffix("s") for word in topic}
    shares = as_ints([len(text) if text in title else 0 for text in texts]) / (len(title) or 1)
    return shares, ~np.frombuffer(bytes(map(topic.isdisjoint, openings)), bool)


def _kinship(blocks: DomBlocks, title_block: int) -> list[NDArray]:
    """How far above the title each block meets it, and how much of the page lies under that element."""
    around = [*blocks.dom.lineage(blocks.element[title_block]), 0]
    above = as_ints([*dict.fromkeys(map(blocks.outermost.item, around))])
    place, lengths = np.arange(len(blocks)), blocks.dom.text_lengths()
    level = np.maximum(
        (-blocks.first[above]).searchsorted(-place), blocks.last[above].searchsorted(place, "right")
    )
    shared = lengths[above.take(level, mode="clip")]
    return [level, len(above) - level, shared / lengths[0], shared]


def _page_words(blocks: DomBlocks, head: Head, title_block: int) -> list[str]:
    """The types that it declares, and the words of its address and of the names round its title."""
    dom, declared = blocks.dom, " ".join(_TYPE.findall("".join(head.linked_data)[:_MOST_LINKED_DATA]))
    path = (head.canonical or head.meta.get("og:url") or "//?/unknown").split("/")[3:]
    around = [*dom.lineage(blocks.holder[title_block]), 0]
    words = [
        *declared.split(),
        f"og:{head.meta.get('og:type', '').lower()}",
        f"steps:{sum(map(bool, path))}",
        f"words:{min(''.join(path[-2:]).count('-'), 6)}",
        *(f"/{word}" for word in _LETTERS.findall("/".join(path).lower())),
        *[f"^{word}" for name in blocks.name_of[around].tolist() for word in blocks.names[name]],
        *(name for name in head.meta if ":" in name),
        *chain.from_iterable(blocks.names),
    ]
    return list(dict.fromkeys(words))


def _copies(texts: list[str]) -> tuple[Ints, Ints]:
    """How often the same text stands on the page, and how many blocks ago it first did."""
    seen: dict[str, int] = {}
    original = as_ints(list(map(seen.setdefault, texts, range(len(texts)))))
    return np.bincount(original)[original], np.arange(len(texts)) - original


def _positions(size: Floats, prose: Floats, title_block: int) -> list[NDArray]:
    prose_before = running_total(prose)
    return [
        running_total(size)[:-1] / size.sum(),
        prose_before[:-1] / (prose_before[-1] + 1),
        np.arange(len(size)) - title_block,
        prose_before[:-1] - prose_before[title_block],
    ]


def _ancestor_measures(amounts: list[NDArray], first: Ints, last: Ints) -> list[NDArray]:
    totals = running_total(np.array(amounts).T)
    sizes, links, proses, *others = (totals.take(last, 0) - totals.take(first, 0)).transpose(2, 0, 1)
    sizes, blocks, place = np.maximum(sizes, 1), np.maximum(last - first, 1), np.arange(len(first))
    return [
        sizes[:, :2],
        links[:, :3] / sizes[:, :3],
        proses / (totals[-1, 2] + 1),
        sizes[:, :3] / blocks[:, :3],
        *(each[:, :2] / blocks[:, :2] for each in others),
        place - first[:, 0],
        last[:, 0] - place,
    ]


def _page_measures(size: Floats, prose: Floats, counts: Ints, marks: NDArray) -> list[float]:
    return [
        prose.sum(),
        prose.sum() / size.sum(),
        np.count_nonzero(counts[:, _CURRENCY]) / len(size),
        *(prose @ marks[:, :_OF_THE_PAGE] / (prose.sum() + 1)),
    ]


def context_features(shape: PageShape, likely: Floats) -> Floats:
    """`likely` is each block's first probability."""
    size, count = shape.size, len(likely)
    place = np.arange(count)
    weight, found = np.sqrt(size), likely * size
    mass, mass_of_kind = running_total(found), np.bincount(shape.kind, found)
    total = mass[-1] + 1
    edges = np.minimum(np.maximum(place[:, None] + _WINDOWS, 0), count)
    sure = likely >= min(_SURE, likely.max())
    columns = [
        likely,
        neighbours(likely, (-2, -1, 1, 2)),
        range_means(likely, weight, edges[:, [0, 1, 3, 3]], edges[:, [2, 2, 4, 5]]),
        range_means(likely, size, shape.first, shape.last),
        (mass[shape.last] - mass[shape.first]) / total,
        (mass_of_kind / np.bincount(shape.kind, size))[shape.kind],
        mass_of_kind[shape.kind] / total,
        np.bincount(shape.heading, found)[shape.heading] / np.bincount(shape.heading, size)[shape.heading],
        mass[:-1] / total,
        (mass[-1] - mass[1:]) / total,
        (mass[:-1] - mass[shape.title_block]) / total,
        place - np.maximum.accumulate(np.where(sure, place, -1000)),
        np.minimum.accumulate(np.where(sure, place, count + 1000)[::-1])[::-1] - place,
        np.full(count, total),
        likely - found @ likely / total,
        *_place_in_best_container(size, likely, *shape.containers),
        *_place_in_best_container(size, likely**3, *shape.containers),
        *_place_in_best_run(size, likely),
    ]
    return side_by_side(columns)


def _place_in_best_container(size: Floats, likely: Floats, first: Ints, last: Ints) -> list[Floats]:
    """The container that would give the best expected F1, were it taken whole as the main text."""
    mass, length = running_total(likely * size), running_total(size)
    expected = 2 * (mass[last] - mass[first]) / (length[last] - length[first] + mass[-1] + 1)
    best = expected.argmax()
    distance = _distance_from(first[best], last[best], len(size))
    return [distance, np.where(distance == 0, expected[best], -expected[best])]


def _place_in_best_run(size: Floats, likely: Floats) -> list[Floats]:
    """The run of blocks in which content outweighs noise by most."""
    gain = running_total((likely - 0.5) * (size + 20))
    end = int((gain - np.minimum.accumulate(gain)).argmax())
    return [_distance_from(int(gain[: end + 1].argmin()), end, len(size))]


def _distance_from(first: int, last: int, count: int) -> Floats:
    place = np.arange(count, dtype=float)
    return np.minimum(place - first, 0) + np.maximum(place - (last - 1), 0)
