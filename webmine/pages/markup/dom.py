"""A page as flat arrays, which segments, main text and records share."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from struct import pack
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser, LexborNode

from webmine.pages.document import Image, Link

Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Attributes = dict[str, str | None]

# What separates a text from the one before it, weakest first.
GLUED, SPACE, CELL, LINE, BLOCK = range(5)

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PREFORMATTED = frozenset({"pre", "textarea", "xmp", "listing", "plaintext"})


@dataclass
class Dom:
    """The body of a page. Elements and texts are numbered in document order; element 0 is the body.

    The descendants of element `e` are `e + 1 : end[e]`, and its texts `text_start[e] : text_end[e]`.
    Scripts, styles, comments, blank texts and the insides of svg, select and media elements are left out.
    """

    tree: LexborHTMLParser
    tag_numbers: dict[str, int]
    elements_by_tag: dict[str, list[int]]
    strays: list[LexborNode]  # the script, meta, link and title elements that stand in the body
    hidden: list[int]  # the elements that their own attributes hide, and that no click unfolds
    toggles: list[int]  # those with an attribute which says that they unfold something
    class_numbers: dict[str, int]  # of each class attribute
    all_classes: str  # each of them once, for a quick test of whether any has some word
    ids: dict[int, str | None]  # the id of each element that has one
    roles: dict[int, str]  # its role, or else its itemprop
    styles: dict[int, str]  # the style attribute of each element that has one

    # One entry an element.
    nodes: list[LexborNode]
    tags: list[str]
    tag_codes: Ints  # the tag's number in `tag_numbers`
    attributes: list[Attributes]  # without the class
    classes: list[str]  # the class attribute as written, or ""
    class_codes: Ints  # its number in `class_numbers`
    parent: Ints  # -1 for the body
    depth: Ints
    end: Ints
    text_start: Ints
    text_end: Ints
    breaks: Ints = field(init=False)  # how it sets its text apart: GLUED for an inline one, up to BLOCK

    # One entry a text.
    text_nodes: list[LexborNode]
    owner: Ints  # the element that holds it directly
    gaps: Ints  # GLUED to BLOCK: what comes before it
    texts: list[str] = field(init=False)  # white space collapsed and trimmed, unless preformatted
    pieces: list[str] = field(init=False)  # the text behind its separator, ready to be joined
    chars: Ints = field(init=False)
    in_link: Flags = field(init=False)
    preformatted: Flags = field(init=False)
    in_code: Flags = field(init=False)  # preformatted, or in an element whose name says that it is code
    struck: Flags = field(init=False)

    # Running totals, one longer than the texts: the characters before each text.
    chars_before: Ints = field(init=False)
    link_chars_before: Ints = field(init=False)

    link_elements: list[int] = field(init=False)  # every <a href> and <area href>
    image_elements: list[int] = field(init=False)

    folds: dict[int, int] = field(default_factory=dict)  # what a click unfolds, with its label or 0
    listings: list[int] = field(default_factory=list)  # the elements other than <pre> that hold code
    tables: list[int] = field(default_factory=list)  # those that hold data rather than the page's layout
    columns: dict[int, int] = field(default_factory=dict)  # of each of their cells that has text
    indents: dict[int, str] = field(default_factory=dict)  # for a row's first text, a tab an empty cell

    def has_tag(self, tags: Iterable[str]) -> Flags:
        """For each element, whether its tag is one of these."""
        numbers = [self.tag_numbers[tag] for tag in tags if tag in self.tag_numbers]
        if len(numbers) < 2:
            return self.tag_codes == (numbers[0] if numbers else -1)
        wanted = np.zeros(len(self.tag_numbers), bool)
        wanted[numbers] = True
        return wanted.take(self.tag_codes)

    def find(self, *tags: str) -> list[int]:
        """The elements with any of the tags."""
        found: list[int] = []
        for tag in self.elements_by_tag.keys() & tags:
            found += self.elements_by_tag[tag]
        found.sort()
        return found

    def count_in(self, elements: Ints, *tags: str) -> Ints:
        """How many elements with the tags each of these is or holds."""
        found = as_ints(self.find(*tags))
        return found.searchsorted(self.end[elements]) - found.searchsorted(elements)

    def with_class(self, names: frozenset[str]) -> list[int]:
        """The elements with any of the classes."""
        if not (present := names & self.class_names):
            return []
        is_wanted = np.array([not present.isdisjoint(each.split()) for each in self.class_numbers])
        return is_wanted[self.class_codes].nonzero()[0].tolist()

    @cached_property
    def class_names(self) -> set[str]:
        return set(self.all_classes.split())

    def by_tag(self, values: Mapping[str, int]) -> Ints:
        """For each element, the value of its tag, or 0."""
        return as_ints([values.get(tag, 0) for tag in self.tag_numbers]).take(self.tag_codes)

    def text_between(self, start: int, end: int) -> str:
        """Texts `start:end` as they read: a line a block, and tabs between table cells."""
        if start >= end:
            return ""
        if start + 1 == end:
            return self.texts[start].strip("\n").rstrip()
        return (self.texts[start] + "".join(self.pieces[start + 1 : end])).strip("\n").rstrip()

    def lines_between(self, start: int, end: int) -> str:
        """As `text_between`, with the empty cells that the first row of a table may begin with."""
        return self.indents.get(start, "") + self.text_between(start, end)

    def current_between(self, start: int, end: int) -> str:
        """As `lines_between`, without what is struck out."""
        if not (self._has_struck and self.struck[start:end].any()):
            return self.lines_between(start, end)
        kept, gap = [], ""
        for text in range(start, end):
            gap = max(
                gap,
                self.pieces[text].removesuffix(self.texts[text]),
                key=lambda gap: ("\n" in gap, len(gap), gap != " "),
            )
            if not self.struck[text]:
                kept += [gap, self.texts[text]]
                gap = ""
        return "".join(kept[1:]).strip("\n").rstrip()

    @cached_property
    def _has_struck(self) -> bool:
        return bool(self.struck.any())

    def join_texts(self, chosen: Flags) -> str:
        """The chosen texts as they read, with a new line wherever some were passed over."""
        edges = changes(np.append(chosen, False), False).nonzero()[0].tolist()
        return "\n".join(map(self.lines_between, edges[::2], edges[1::2]))

    def text_of(self, element: int) -> str:
        return self.text_between(self.text_start.item(element), self.text_end.item(element))

    def text_lengths(self) -> Ints:
        """The characters of text under each element."""
        return self._lengths[0]

    def link_lengths(self) -> Ints:
        """The characters of link text under each element."""
        return self._lengths[1]

    @cached_property
    def _lengths(self) -> Ints:
        totals = np.array([self.chars_before, self.link_chars_before])
        lengths = totals.take(self.text_end, axis=1) - totals.take(self.text_start, axis=1)
        lengths.flags.writeable = False
        return lengths

    def children(self, element: int) -> list[int]:
        found, child, end = [], element + 1, self.end.item(element)
        while child < end:
            found.append(child)
            child = self.end.item(child)
        return found

    def lineage(self, element: int) -> Iterator[int]:
        """The element and those around it, from the inside out, without the body."""
        element, parent = int(element), self.parent.item
        while element > 0:
            yield element
            element = parent(element)

    def texts_under(self, elements: list[int] | Ints) -> Flags:
        """For each text, whether it lies under any of the elements."""
        if not len(elements):
            return np.zeros(len(self.owner), bool)
        places = np.asarray(elements)
        return covered(self.text_start[places], self.text_end[places], len(self.owner))

    def hidden_elements(self) -> list[int]:
        """Elements that their own attributes hide. Style sheets are not read."""
        return self.hidden

    def links(self, elements: list[int]) -> dict[int, Link]:
        links, starts, ends = {}, self.text_start.take(elements), self.text_end.take(elements)
        simple = (starts + 1 == ends) & ~np.append(self.preformatted, False)[starts]
        for element, start, end, is_simple in zip(
            elements, starts.tolist(), ends.tolist(), simple.tolist(), strict=True
        ):
            attributes = self.attributes[element]
            links[element] = Link(
                (attributes["href"] or "").strip(),
                self.texts[start] if is_simple else " ".join("".join(self.pieces[start:end]).split()),
                attributes.get("title") or "",
                "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower(),
            )
        return links

    def image(self, element: int) -> Image:
        attributes = self.attributes[element]
        source = attributes.get("data-src") or attributes.get("src") or ""
        name = "" if source.startswith("data:") else source.partition("?")[0].rpartition("/")[2]
        return Image(attributes.get("alt") or "", attributes.get("title") or "", unquote(name))


def running_total(values: NDArray) -> NDArray:
    """Sums of the first 0, 1, ... n rows, so that the sum of any range is one subtraction."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), float if values.dtype.kind == "f" else np.intp)
    totals[1:] = values  # summing is several times quicker when it need not also convert
    return np.add.accumulate(totals, out=totals)


def changes(values: NDArray, before: int) -> Flags:
    """For each value, whether it differs from the last, or the first from `before`."""
    return values != np.concatenate(([before], values[:-1]))


def covered(starts: Ints, ends: Ints, places: int) -> Flags:
    """For each of so many places, whether it lies in any of the ranges."""
    opened = np.bincount(starts, minlength=places + 1) - np.bincount(ends, minlength=places + 1)
    return np.add.accumulate(opened[:-1]) > 0


def as_ints(values: list[int]) -> Ints:
    """In half the time of np.fromiter."""
    return np.frombuffer(bytearray(pack(f"{len(values)}n", *values)), np.intp)


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number for each, from 0, which equal ones share."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return as_ints(list(map(numbers.__getitem__, keys)))


def inherit(parent: Ints, values: NDArray, combine: np.ufunc) -> NDArray:
    """Combine each element's value with those of all its ancestors. The body's value must be neutral."""
    above = np.maximum(parent, 0)
    while np.count_nonzero(above):
        values = combine(values, values.take(above))
        above = above.take(above)
    return values


def follow(pointers: Ints) -> Ints:
    """Where each chain of pointers comes to rest."""
    while np.count_nonzero((further := pointers.take(pointers)) - pointers):
        pointers = further
    return pointers
