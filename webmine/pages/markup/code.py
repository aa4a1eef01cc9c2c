"""Find the code of a page, with its indentation and its language, and without its line numbers."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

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
_CODE_CLASSES = frozenset(
    {f"code{joint}{word}" for joint in ("", "-", "_") for word in ("block", "box", "listing")}
    | {"code", "sourcecode", "source-code", "highlight", "highlighter", "fragment", "programlisting", "hljs"}
    | {"syntaxhighlight", "syntaxhighlighter", "cm-content", "codemirror-code"}
)
# Looking for these first spares most pages the pattern.
_STYLE_SIGNS = ("white-space", "monospace", "courier")
_NOT_IN_A_LISTING = ("pre", *HEADINGS, "img", "th")
_LINE_TAGS = frozenset({"br", "div", "p", "li", "td", "tr", "table", *PREFORMATTED})
_MOST_STEPS = 30  # through the highlighting that wraps a line's indentation
_LINE_OF_CODE = re.compile(r"blob-code|hljs-ln|cm-line|CodeMirror-line|code-?line|number1 index0")
_NUMBERS = re.compile(r"\s*\d[\d\s]*[.:|]?\s*")
_GUTTER = re.compile(
    r"line[-_]?(?:no|num)|gutter|numbering|(?:blob|crayon|ln)-num|(?<![\w-])(?:lnt?|lnum|gl)(?![\w-])"
    r"|user-select\s*:\s*none|select-none|unselectable",
    re.IGNORECASE,
)
_BUTTONS = ("copy", "copy code", "copy to clipboard", "copied!", "run")
_NUMBER_TOKEN = re.compile(r"(?:^| )(?:m[ifhbo]?|il|dv|lit|token|(?:hljs|cm)-number|pl-c1|mtk\d+)(?= |$)")
_LANGUAGE = re.compile(
    r"(?:^| )(?:(?:mw-highlight-)?lang(?:uage)?-|highlight-(?:source-|text-)?|brush: ?|src-)([\w+#-]+)",
    re.IGNORECASE,
)
_NO_LANGUAGES = ("default", "none", "wrapper", "container", "wrap", "code", "block", "lines", "undefined")
# A highlighter may give one of these as a bare class.
_LANGUAGES = """
    bash c clojure cpp csharp css dart diff dockerfile elixir erlang fortran go haskell html ini java
    javascript js json julia kotlin latex lisp lua makefile matlab ocaml perl php powershell py python r
    ruby rust scala sh shell sql swift toml ts typescript xml yaml
""".split()  # noqa: SIM905
_LONGEST_CAPTION = 80  # characters beside the code, in a wrapper that is still its own


def lay_out_code(dom: Dom, raw_texts: list[str], blanks: dict[int, str], separators: list[str]) -> None:
    """Fill `dom.preformatted` and `listings`, and give their texts back the white space that counts.

    `blanks` has the blank text that comes before some of the texts.
    """
    by_style = _preformatted_by_style(dom, raw_texts)
    dom.preformatted = dom.texts_under(dom.find(*PREFORMATTED) + by_style)
    positions = dom.preformatted.nonzero()[0].tolist()
    line_breaks = Counter(map(dom.text_start.item, dom.find("br")) if positions else ())
    for position in positions:
        text = blanks.get(position, "").replace("¶", " ") + raw_texts[position]
        if dom.gaps[position] == BLOCK:  # white space before the block is not its indentation
            text = _blank_before(dom.text_nodes[position]).rpartition("\n")[2] + raw_texts[position]
        elif dom.gaps[position] == SPACE and dom.preformatted[position - 1]:
            separators[position] = ""
        elif dom.gaps[position] == LINE:
            separators[position] = "\n" * line_breaks[position]
        dom.texts[position] = text.replace("\xa0", " ")
    dom.listings = [each for each in by_style if dom.tags[each] == "code" or _has_indented_line(dom, each)]
    end, named = 0, _named_as_code(dom)
    for element in named:
        if element >= end:
            end = dom.end[element]
            if _indent_lines(dom, element, raw_texts):
                dom.listings.append(element)
    dom.in_code = dom.preformatted | dom.texts_under(named) if named else dom.preformatted


def line_numbers(dom: Dom) -> dict[int, str]:
    """An empty text, by `mem_id`, for each number of a line of code and each button that copies it."""
    if not dom.in_code.any():
        return {}
    is_number = np.fromiter(map(bool, map(_NUMBERS.fullmatch, dom.texts)), bool, len(dom.texts))
    others, in_code = running_total(~is_number), np.append(dom.in_code, False)
    start, end = dom.text_start, dom.text_end
    is_near = in_code[start - 1] | in_code[start] | in_code[end]
    found = [
        each for each in dom.find("button") if in_code[start[each]] and dom.text_of(each).lower() in _BUTTONS
    ]
    series: dict[tuple[int, str], list[tuple[int, int]]] = defaultdict(list)
    for element in np.flatnonzero((start < end) & (others[start] == others[end]) & is_near).tolist():
        tag, attributes = dom.tags[element], dom.attributes[element]
        names = f"{dom.classes[element]} {dom.styles.get(element, '')}"
        written = re.findall(r"\d{1,9}", " ".join(dom.texts[start[element] : end[element]]))
        first, *later = map(int, written)
        if later != list(range(first + 1, first + len(written))) or tag in ("pre", "code"):
            continue
        is_named = _GUTTER.search(names) or "data-line-number" in attributes or "data-nosnippet" in attributes
        if is_named or (later and tag == "td" and in_code[end[element]]):
            found.append(element)
        elif in_code[start[element]] and not later and _may_number_its_line(dom, element, names):
            series[dom.depth.item(element), names].append((element, first))
    for alike in series.values():
        for (one, number), (other, following) in pairwise(alike):
            found += [one, other] if following == number + 1 and start[other] > end[one] else []
    return {dom.nodes[element].mem_id: "" for element in found}


def _may_number_its_line(dom: Dom, element: int, names: str) -> bool:
    """A number that begins a line and is set apart, though not in the way of a number in the code."""
    text = dom.text_start.item(element)
    begins_line = not text or dom.gaps[text] >= LINE or "\n" in dom.texts[text - 1][-1:] + dom.texts[text]
    is_apart = (
        dom.tags[element] in ("td", "a") or dom.classes[element] or re.search("padding|margin|width", names)
    )
    return bool(begins_line and is_apart and not _NUMBER_TOKEN.search(names))


def language_of(dom: Dom, code: int) -> str:
    """As the element, the first ones in it or its wrappers name it."""
    lengths = dom.text_lengths()
    wrappers = [each for each in dom.lineage(code) if lengths[each] <= lengths[code] + _LONGEST_CAPTION]
    inside = [each for each in range(code + 1, min(code + 4, dom.end[code])) if dom.tags[each] == "code"]
    for element in (*inside, *wrappers[:10]):
        attributes, classes = dom.attributes[element], dom.classes[element]
        names = [attributes.get(name) for name in ("data-lang", "data-language", "data-tagsearch-lang")]
        names += _LANGUAGE.findall(classes)
        names += [name for name in (*classes.split(), attributes.get("lang")) if name in _LANGUAGES]
        for name in filter(None, names):
            if name not in _NO_LANGUAGES and re.fullmatch(r"[\w+#.-]{1,30}", name):
                return name.lower()
    return ""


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
    styles = " ".join(dom.styles.values()).lower()
    is_styled = any(sign in styles for sign in _STYLE_SIGNS)
    is_named = not _CODE_CLASSES.isdisjoint(map(str.lower, dom.class_names))
    if not (is_styled or is_named or "code" in dom.tag_numbers or "tt" in dom.tag_numbers):
        return []
    breaks = running_total(dom.gaps >= LINE)
    begins_line = np.append(dom.gaps >= CELL, False)[dom.text_start]
    has_lines = breaks[dom.text_end] > breaks[np.minimum(dom.text_start + 1, dom.text_end)]
    found = [
        each
        for each in np.flatnonzero(begins_line & has_lines).tolist()
        if dom.tags[each] in ("code", "tt")
        or (is_named and not _CODE_CLASSES.isdisjoint(dom.classes[each].lower().split()))
        or (is_styled and each in dom.styles and _CODE_STYLE.search(dom.styles[each]))
    ]
    if not found:
        return []
    others = running_total(dom.has_tag(_NOT_IN_A_LISTING))
    return [each for each in found if others[dom.end[each]] == others[each]]


def _indent_lines(dom: Dom, element: int, raw_texts: list[str]) -> bool:
    """Indent code whose lines are elements or end in <br>. False if nothing shows it to be code."""
    texts = slice(dom.text_start[element], dom.text_end[element])
    if dom.preformatted[texts].any():
        return False
    is_indented = any(map(_LINE_OF_CODE.search, dom.classes[element : min(element + 12, dom.end[element])]))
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
