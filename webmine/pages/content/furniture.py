"""Find the boxes that the markup calls menus, sidebars, adverts or comments, and check those names."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from webmine.pages.markup.dom import GLUED, Flags, Ints, inherit
from webmine.pages.markup.dom_blocks import DomBlocks
from webmine.pages.markup.marks import FURNITURE, Mark, describe, is_named_as_furniture

_CHECKED = (FURNITURE | Mark.COMMENT).value
_NEED_LINKS = (Mark.NAVIGATION | Mark.RELATED | Mark.SHARING | Mark.PROMPT).value
_NEVER_THE_BULK = (Mark.PROMPT | Mark.COMMENT | Mark.FOOTER).value
_BESIDE_A_SECTION = (Mark.ASIDE | Mark.FOOTER).value
_FEW_LINKS = 0.1  # as a share of the text
_SHORTEST_BULK = 1_000  # characters
_SHORTEST_ENTRY = 12
_SHORTEST_PARAGRAPH = 50
_FEWEST_SECTIONS = 4
_FEWEST_NOTES = 10
_PRICE = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹] ?\d|\d ?€")
_NOTE = re.compile(
    r"note|admonition|callout|citation|warning|caution|starlight|example|\btip\b|\btopic\b", re.IGNORECASE
)
_FOOTNOTES = re.compile(r"(?:foot|end|side|margin)-?note|notes\b", re.IGNORECASE)


class Boxes(NamedTuple):
    """One entry an element."""

    whole: Flags  # it holds whole blocks, rather than a part of one
    marks: Ints  # the marks of a whole element, less those that what it holds belies
    block_marks: Ints  # but for each block: those of all the elements around it, less the belied ones
    cleared: Flags  # it has the name of furniture, but is none
    misnamed: Flags  # those of the cleared that only their name could have lost, as a restaurant's "menu"


def find_boxes(blocks: DomBlocks) -> Boxes:
    dom = blocks.dom
    edges = np.append(blocks.start, len(dom.texts))
    whole = (edges[blocks.first] == dom.text_start) & (edges[blocks.last] == dom.text_end)
    whole &= blocks.first < blocks.last
    marks = blocks.own_marks * whole
    misnamed = np.zeros(len(whole), bool)
    cleared = misnamed.copy()
    named = np.flatnonzero(marks & _CHECKED)
    prosy = named[2 * dom.link_lengths()[named] < dom.text_lengths()[named]]
    if len(prosy):
        misnamed[by_name_only(blocks, prosy[_have_nothing_to_click(blocks, prosy, marks[prosy])])] = True
        cleared[by_name_only(blocks, prosy[_hold_most_prose(blocks, prosy, marks[prosy])])] = True
        misnamed[by_name_only(blocks, _bodies(blocks, prosy))] = True
        cleared[_notes_and_sections(blocks, prosy)] = True
        beside = prosy[marks[prosy] & _CHECKED & ~_BESIDE_A_SECTION == 0]
        cleared[_series_of_notes(blocks, beside)] = True
        cleared[[each for each in beside.tolist() if _FOOTNOTES.search(dom.classes[each])]] = True
    cleared |= misnamed
    cleared[by_name_only(blocks, _listed_teasers(blocks, named))] = True
    if np.count_nonzero(dom.preformatted):
        in_code = dom.preformatted[dom.text_start[named]] & dom.preformatted[dom.text_end[named] - 1]
        cleared[by_name_only(blocks, named[in_code & (marks[named] & Mark.ADVERT.value == 0)])] = True
    is_heading = blocks.marked(Mark.HEADING)
    in_heading = is_heading[blocks.first[named]] & (dom.breaks[named] == GLUED)
    cleared[named[in_heading]] = True  # such as a link from a heading back to the table of contents
    marks[cleared] &= ~_CHECKED
    controls = np.flatnonzero(marks & Mark.CONTROL.value)
    unfolding = controls[is_heading[blocks.first[controls]]]  # as a question does its answer
    marks[unfolding] &= ~Mark.CONTROL.value
    block_marks = blocks.marks
    if cleared.any():
        block_marks = inherit(dom.parent, blocks.own_marks & ~(cleared * _CHECKED), np.bitwise_or)[
            blocks.holder
        ]
    return Boxes(whole, marks, block_marks, cleared, misnamed)


def _have_nothing_to_click(blocks: DomBlocks, elements: Ints, marks: Ints) -> Flags:
    """Menus, prompts and the like that have entries to read, and neither links nor controls.

    A menu with prices may have short entries, and buttons to order them.
    """
    dom = blocks.dom
    lengths, linked = dom.text_lengths()[elements], dom.link_lengths()[elements]
    first, last = blocks.first[elements], blocks.last[elements]
    has_controls = dom.count_in(elements, "button", "input", "select", "textarea", "iframe") > 0
    is_headed = blocks.marked(Mark.HEADING)[first] & (last - first > 2)
    is_menu = np.array(["menu" in blocks.names[name] for name in blocks.name_of[elements].tolist()])
    has_entries = (lengths >= _SHORTEST_ENTRY * (last - first)) & (is_headed | is_menu)
    is_content = has_entries & ~has_controls
    for place in np.flatnonzero(is_menu & ~is_content & (linked == 0)).tolist():
        is_content[place] = bool(_PRICE.search(dom.text_of(elements[place])))  # a bill of fare
    return is_content & (linked <= _FEW_LINKS * lengths) & (marks & _CHECKED & ~_NEED_LINKS == 0)


def _hold_most_prose(blocks: DomBlocks, elements: Ints, marks: Ints) -> Flags:
    """Those that do so alone, or together with their namesakes, as the lines of a log do."""
    prose = blocks.dom.text_lengths() - blocks.dom.link_lengths()
    names = blocks.name_of[elements]
    return (np.bincount(names, prose[elements])[names] > max(prose[0] / 2, _SHORTEST_BULK)) & (
        marks & _NEVER_THE_BULK == 0
    )


def _listed_teasers(blocks: DomBlocks, elements: Ints) -> Ints:
    """On a page that has little else, teasers are what it lists."""
    dom = blocks.dom
    teasers = elements[["teaser" in dom.classes[each].lower() for each in elements.tolist()]]
    if not len(teasers):
        return teasers
    prose = dom.chars * ~dom.in_link
    return teasers if 3 * (prose @ dom.texts_under(teasers)) > 2 * prose.sum() else teasers[:0]


def _bodies(blocks: DomBlocks, elements: Ints) -> Ints:
    """Boxes of prose that stand where the body of a text does, and whose name says more than "sidebar"."""
    dom, found = blocks.dom, []
    lengths, linked = dom.text_lengths()[elements], dom.link_lengths()[elements]
    prose, first, last = lengths - linked, blocks.first[elements], blocks.last[elements]
    is_prose = (2 * prose >= _SHORTEST_PARAGRAPH * np.maximum(last - first, 2)) & (
        linked <= 2 * _FEW_LINKS * lengths
    )
    is_paragraph = np.append(blocks.chars - blocks.link_chars >= _SHORTEST_PARAGRAPH, False)
    parent = dom.parent[blocks.outermost[elements]]
    is_amid = (blocks.first[parent] < first) & (last < blocks.last[parent]) & is_paragraph[last]
    thirds = 3 * prose / (dom.text_lengths()[0] - dom.link_lengths()[0])  # of the page's prose
    for place in np.flatnonzero(is_prose & (is_amid | (thirds > 1))).tolist():
        box, is_large = elements.item(place), thirds[place] > 1
        marks = blocks.marks[max(first[place] - 1, 0) : first[place] + 1]
        is_headed = (marks & Mark.TITLE.value).any()
        is_inside = marks[-1] & (Mark.MAIN | Mark.ARTICLE).value and not marks[-1] & Mark.COMMENT.value
        if is_named_as_furniture(f"{dom.classes[box]} {dom.ids.get(box) or ''}"):
            is_body = is_headed and thirds[place] > 2
        else:
            is_body = (is_large and (is_headed or is_inside)) or (
                is_amid[place] and (is_headed or is_paragraph[first[place] - 1])
            )
        if is_body and (
            (is_large and is_headed) or {"button", "input"}.isdisjoint(dom.tags[box : dom.end[box]])
        ):
            found.append(box)
    return np.array(found, np.intp)


def by_name_only(blocks: DomBlocks, elements: Ints) -> list[int]:
    """Those that are not furniture by their tag or role, which unlike a class have one meaning."""
    tags, attributes = blocks.dom.tags, blocks.dom.attributes
    return [
        each
        for each in elements.tolist()
        if not describe(tags[each], "", None, attributes[each].get("role"))[1] & _CHECKED
    ]


def _series_of_notes(blocks: DomBlocks, elements: Ints) -> list[int]:
    """Many like asides or footers of one line, each with its own words, as a statute's sections have."""
    if len(elements) < _FEWEST_NOTES:
        return []
    dom, kinds = blocks.dom, defaultdict(list)
    for element in elements[blocks.last[elements] - blocks.first[elements] == 1].tolist():
        kinds[dom.tags[element], dom.classes[element], dom.depth[element]].append(element)
    return [
        element
        for alike in kinds.values()
        if len({blocks.texts[first] for first in blocks.first[alike]}) >= max(_FEWEST_NOTES, len(alike) / 2)
        for element in alike
    ]


def _notes_and_sections(blocks: DomBlocks, elements: Ints) -> list[int]:
    """Footnotes in an <aside>, and sections whose id, such as "cookies", is only their subject."""
    dom = blocks.dom
    found, by_id = [], []
    for element in elements.tolist():
        tag, classes, attributes = dom.tags[element], dom.classes[element], dom.attributes[element]
        if tag == "aside" and _NOTE.search(f"{classes} {attributes.get('role')}"):
            found.append(element)
        elif "id" in attributes and not describe(tag, classes, None, attributes.get("role"))[1] & _CHECKED:
            by_id.append(element)
    by_id = [each for each in by_id if dom.tags[each] != "div" or dom.classes[each]]
    if by_id:
        peers = Counter([(dom.tags[each], dom.classes[each]) for each in dom.ids])
        found += [each for each in by_id if peers[dom.tags[each], dom.classes[each]] >= _FEWEST_SECTIONS]
    return found
