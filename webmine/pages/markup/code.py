"""Find the code of a page, and keep its indentation."""

import re

import numpy as np
from selectolax.lexbor import LexborNode

from webmine.pages.markup.dom import (
    BLOCK,
    CELL,
    HEADINGS,
    LINE,
    PREFORMATTED,
    SPACE,
    Dom,
    as_ints,
    running_total,
)

_PREFORMATTING_STYLE = re.compile(r"white-space\s*:\s*pre(?:-wrap)?\s*(?:[;!]|$)", re.IGNORECASE)
_CODE_STYLE = re.compile(r"white-space\s*:\s*pre\s*(?:[;!]|$)|monospace|courier", re.IGNORECASE)
_CODE_CLASS = re.compile(
    r"(?:^| )(?:code(?:[-_]?(?:block|box|listing))?|source-?code|(?:syntax)?highlight(?:er)?|fragment"
    r"|programlisting|hljs)(?= |$)",
    re.IGNORECASE,
)
# Looking for these first spares most pages the patterns.
_STYLE_SIGNS = ("white-space", "monospace", "courier")
_CLASS_SIGNS = ("code", "highlight", "fragment", "programlisting", "hljs")
_NOT_IN_A_LISTING = ("pre", *HEADINGS, "img", "th")
_LINE_TAGS = frozenset({"br", "div", "p", "li", "td", "tr", "table", *PREFORMATTED})
_MOST_STEPS = 30  # through the highlighting that wraps a line's indentation


def lay_out_code(dom: Dom, raw_texts: list[str], blanks: dict[int, str], separators: list[str]) -> None:
    """Fill `dom.preformatted` and `listings`, and give their texts back the white space that counts.

    `blanks` has the blank text that comes before some of the texts.
    """
    by_style = _preformatted_by_style(dom, raw_texts)
    dom.preformatted = dom.texts_under(dom.find(*PREFORMATTED) + by_style)
    for position in np.flatnonzero(dom.preformatted).tolist():
        text = blanks.get(position, "").replace("¶", " ") + raw_texts[position]
        if dom.gaps[position] == BLOCK:  # white space before the block is not its indentation
            text = _blank_before(dom.text_nodes[position]).rpartition("\n")[2] + raw_texts[position]
        elif dom.gaps[position] == SPACE and dom.preformatted[position - 1]:
            separators[position] = ""
        dom.texts[position] = text.replace("\xa0", " ")
    dom.listings = [each for each in by_style if dom.tags[each] == "code" or _has_indented_line(dom, each)]
    end = 0
    for element in _named_as_code(dom):
        if element >= end:
            end = dom.end[element]
            if _indent_lines(dom, element, raw_texts):
                dom.listings.append(element)


def _preformatted_by_style(dom: Dom, raw_texts: list[str]) -> list[int]:
    """The elements with several lines whose style keeps white space, and the <code> that stands alone."""
    candidates = [
        element
        for element, style in dom.styles.items()
        if "white-space" in style and _PREFORMATTING_STYLE.search(style)
    ]
    if "code" in dom.tag_numbers:
        gaps = np.append(dom.gaps, BLOCK)
        is_alone = dom.has_tag(["code"]) & (gaps[dom.text_start] == BLOCK) & (gaps[dom.text_end] == BLOCK)
        candidates += is_alone.nonzero()[0].tolist()
    if not candidates:
        return []
    lines = running_total(as_ints([text.strip().count("\n") for text in raw_texts]))
    return [each for each in candidates if lines[dom.text_end[each]] > lines[dom.text_start[each]]]


def _has_indented_line(dom: Dom, element: int) -> bool:
    is_whole = dom.gaps[dom.text_start[element]] == BLOCK and dom.breaks[element] == BLOCK
    return is_whole and "\n  " in "".join(dom.texts[dom.text_start[element] : dom.text_end[element]])


def _named_as_code(dom: Dom) -> list[int]:
    """The elements that begin a line and hold more, and whose tag, class or style says that they are code."""
    classes = dom.all_classes.lower()
    styled = {
        element for element, style in dom.styles.items() if any(map(style.lower().__contains__, _STYLE_SIGNS))
    }
    if not (
        styled or {"code", "tt"} & dom.tag_numbers.keys() or any(sign in classes for sign in _CLASS_SIGNS)
    ):
        return []
    breaks = running_total(dom.gaps >= LINE)
    begins_line = np.append(dom.gaps >= CELL, False)[dom.text_start]
    has_lines = breaks[dom.text_end] > breaks[np.minimum(dom.text_start + 1, dom.text_end)]
    candidates = np.flatnonzero(begins_line & has_lines).tolist()
    names = {name for name in {dom.classes[each] for each in candidates} if _CODE_CLASS.search(name)}
    found = [
        each
        for each in candidates
        if dom.classes[each] in names
        or dom.tags[each] in ("code", "tt")
        or (each in styled and _CODE_STYLE.search(dom.styles[each]))
    ]
    if not found:
        return []
    others = running_total(dom.has_tag(_NOT_IN_A_LISTING))
    return [each for each in found if others[dom.end[each]] == others[each]]


def _indent_lines(dom: Dom, element: int, raw_texts: list[str]) -> bool:
    """Indent code whose lines are elements or end in <br>. False if none of them is indented."""
    texts = slice(dom.text_start[element], dom.text_end[element])
    if dom.preformatted[texts].any():
        return False
    is_indented = False
    for position in (texts.start + np.flatnonzero(dom.gaps[texts] >= CELL)).tolist():
        raw = raw_texts[position]
        blank = _blank_before(dom.text_nodes[position]) + raw[: len(raw) - len(raw.lstrip())]
        if "\n" in blank:  # the source's own layout, up to the first no-break space
            blank = blank.lstrip(" \t\n").rpartition("\n")[2]
        if blank not in ("", " "):
            dom.texts[position] = blank.replace("\xa0", " ") + dom.texts[position]
            is_indented = True
    dom.preformatted[texts] = is_indented
    return is_indented


def _blank_before(node: LexborNode) -> str:
    """The blank text between a text and the start of its line's element, or the last <br>."""
    blank = ""
    for _ in range(_MOST_STEPS):
        neighbour = node.parent if node.prev is None else node.prev
        if neighbour is None or neighbour.tag in _LINE_TAGS:
            break
        if node.prev is not None:
            if (text := neighbour.text(deep=True)).strip():
                break
            blank = text + blank
        node = neighbour
    return blank
