"""All the paragraphs, headings, list items, table rows and menus of a page, as arrays for the classifiers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webmine.pages.markup.dom import (
    BLOCK,
    CELL,
    Dom,
    Flags,
    Ints,
    as_ints,
    covered,
    follow,
    inherit,
    numbered,
    running_total,
)
from webmine.pages.markup.marks import Mark, describe

_LONG_CELL = 100  # characters; a longer table cell is layout, and a block of its own
_FEWEST_ENTRIES, _LONGEST_ENTRY = 5, 30  # of a menu; the length is a mean, in characters
_MEANINGLESS_ON_WRAPPERS = (
    Mark.NAVIGATION | Mark.HEADER | Mark.FOOTER | Mark.ASIDE | Mark.ADVERT | Mark.PROMPT | Mark.FORM
) | (Mark.RELATED | Mark.SHARING | Mark.COMMENT | Mark.BYLINE)


@dataclass(slots=True)
class DomBlocks:
    """Block `b` is the texts `start[b] : end[b]` of the Dom. Together the blocks hold each text once."""

    dom: Dom

    # One entry a block.
    start: Ints
    end: Ints
    texts: list[str]
    element: Ints  # the innermost block-level element around its first text
    chars: Ints
    link_chars: Ints
    holder: Ints  # the element that directly holds its longest text
    marks: Ints  # of the holder and all the elements around it

    # One entry an element.
    first: Ints  # the blocks that begin in element e are first[e] : last[e]
    last: Ints
    name_of: Ints  # its place in `names`
    own_marks: Ints
    outermost: Ints  # the highest element with just the same text

    names: list[tuple[str, ...]]  # each distinct set of words that name an element with text

    def __len__(self) -> int:
        return len(self.texts)

    def marked(self, marks: Mark) -> Flags:
        return (self.marks & int(marks)).astype(bool)

    def under(self, elements: Flags) -> Flags:
        """For each block, whether it begins in any of the flagged elements."""
        if not len(chosen := elements.nonzero()[0]):
            return np.zeros(len(self.texts), bool)
        return covered(self.first[chosen], self.last[chosen], len(self.texts))

    def sum_under(self, values: NDArray) -> NDArray:
        """For each element, the sum of the values of its blocks."""
        totals = running_total(values)
        return totals[self.last] - totals[self.first]


def find_blocks(dom: Dom) -> DomBlocks:
    """The blocks of a page that has some text."""
    lengths = dom.text_lengths()
    elements = np.arange(len(dom.tags))
    in_menu = _inside_menus(dom, lengths)
    names, name_of, own_marks = _describe_elements(dom, lengths * ~in_menu)
    hidden = as_ints([each for each in dom.hidden if not in_menu[each]])
    own_marks[hidden] |= Mark.HIDDEN.value
    own_marks[as_ints(list(dom.folds))] |= Mark.PANEL.value
    for label in filter(None, dom.folds.values()):  # it heads its panel, though it may be a button
        own_marks[label : dom.end[label]] &= ~Mark.CONTROL.value
        own_marks[label] |= Mark.HEADING.value
    parent = np.maximum(dom.parent, 0)
    outside = follow(np.where(in_menu, parent, elements))[dom.owner]  # for a text, its menu or its owner
    start = _block_starts(dom, lengths, hidden, in_menu[dom.owner] * outside)
    end = np.append(start[1:], len(dom.texts))
    block_level = follow(np.where((dom.breaks == BLOCK) | (dom.breaks == CELL), elements, parent))
    holder = outside[_longest_texts(dom, start)]
    before = running_total(np.bincount(start, minlength=len(dom.texts)))  # the blocks begun before a text
    return DomBlocks(
        dom=dom,
        start=start,
        end=end,
        texts=list(map(dom.text_between, start.tolist(), end.tolist())),
        element=block_level[outside[start]],
        chars=dom.chars_before[end] - dom.chars_before[start],
        link_chars=dom.link_chars_before[end] - dom.link_chars_before[start],
        holder=holder,
        marks=inherit(dom.parent, own_marks, np.bitwise_or)[holder],
        first=before[dom.text_start],
        last=before[dom.text_end],
        name_of=name_of,
        names=names,
        own_marks=own_marks,
        outermost=follow(np.where(lengths == lengths[parent], parent, elements)),
    )


def _inside_menus(dom: Dom, lengths: Ints) -> Flags:
    """The elements inside lists of short links. Such a list is one block, which saves a third of them."""
    menus = as_ints(dom.find("nav", "ul", "footer"))
    size, linked = lengths[menus], dom.link_lengths()[menus]
    texts = dom.text_end[menus] - dom.text_start[menus]
    is_menu = (10 * linked >= 9 * size) & (2 * texts <= 3 * dom.count_in(menus, "a"))
    is_menu = (is_menu & (size <= _LONGEST_ENTRY * texts)) | (
        dom.has_tag(["nav"])[menus] & (2 * linked > size)
    )
    menus = menus[is_menu & (texts >= _FEWEST_ENTRIES) & (2 * size < lengths[0])]
    return covered(menus + 1, dom.end[menus], len(lengths))


def _describe_elements(dom: Dom, lengths: Ints) -> tuple[list[tuple[str, ...]], Ints, Ints]:
    with_text = lengths.nonzero()[0]
    sections = (each for each in dom.find("section") if lengths[each] and _is_anchor(dom, each))
    ids = dom.ids | dict.fromkeys(sections)
    keys = dom.class_codes * len(dom.tag_numbers) + dom.tag_codes
    named = [*ids, *dom.roles]
    others = numbered([(None, None), *zip(map(ids.get, named), map(dom.roles.get, named), strict=True)])
    keys[named] += others[1:] * len(dom.class_numbers) * len(dom.tag_numbers)
    name_of = np.zeros_like(lengths)
    name_of[with_text] = numbered(keys[with_text].tolist()) + 1
    examples = np.zeros(name_of.max() + 1, np.intp)
    examples[name_of[with_text]] = with_text
    described = [
        describe(dom.tags[each], dom.classes[each], ids.get(each), dom.roles.get(each))
        for each in examples[1:].tolist()
    ]
    names, marks = zip(describe("", "", None, None), *described, strict=True)
    own_marks = np.array(marks, np.intp)[name_of]
    # A wrapper round nearly everything may be called "has-sidebar", or be a form, and mean nothing by it.
    own_marks[lengths > 0.9 * lengths[0]] &= ~_MEANINGLESS_ON_WRAPPERS.value
    own_marks[0] = 0
    return list(names), name_of, own_marks


def _is_anchor(dom: Dom, section: int) -> bool:
    """Whether an id is only made from the heading, as in documentation, and so tells nothing of purpose."""
    name, heading = dom.ids.get(section) or "", dom.texts[dom.text_start[section]]
    return name.count("-") > 1 or name.replace("-", " ") == heading.lower()


def _block_starts(dom: Dom, lengths: Ints, hidden: Ints, menu_of: Ints) -> Ints:
    apart = (dom.breaks == CELL) & (lengths > _LONG_CELL)
    apart[hidden] = lengths[hidden] > 0
    begins = np.append(dom.gaps == BLOCK, True)
    begins[0] = begins[dom.text_start[apart]] = begins[dom.text_end[apart]] = True
    begins[1:-1] &= (menu_of[1:] == 0) | (menu_of[1:] != menu_of[:-1])
    return np.flatnonzero(begins[:-1])


def _longest_texts(dom: Dom, start: Ints) -> Ints:
    total = len(dom.texts)
    return np.maximum.reduceat(dom.chars * total + np.arange(total), start) % total
