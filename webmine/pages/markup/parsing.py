"""One parse and one walk of a page into a Dom, within limits of size and nesting."""

import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, count, takewhile
from operator import add

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from webmine.outcomes import NotRead, Outcome
from webmine.pages.markup.code import lay_out_code, line_numbers
from webmine.pages.markup.dom import (
    BLOCK,
    CELL,
    GLUED,
    HEADINGS,
    LINE,
    SPACE,
    Attributes,
    Dom,
    as_ints,
    running_total,
)
from webmine.pages.markup.folds import TOGGLING, find_folds, move_tab_labels
from webmine.pages.markup.formulas import formula_texts, may_have_formulas, script_signs
from webmine.pages.markup.pictures import icon_labels
from webmine.pages.markup.streaming import put_in_place
from webmine.pages.markup.struck import struck_texts
from webmine.pages.markup.tables import lay_out_tables

_SEPARATORS = np.array(["", " ", "\t", "\n", "\n"], dtype=object)

_BLOCK_TAGS = (
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav "
    "noframes noscript ol p pre search section summary table tbody textarea tfoot thead tr ul xmp plaintext"
)
_BREAK_OF_TAG = {
    **dict.fromkeys(_BLOCK_TAGS.split(), BLOCK),
    **dict.fromkeys(("button", "iframe", "img", "input", "label", "select", "svg"), SPACE),
    "br": LINE,
    "td": CELL,
    "th": CELL,
}
_LEFT_OUT = frozenset(
    {"-comment", "script", "style", "template", "title", "meta", "link", "noembed", "noframes", "rp", "rt"}
    | {"annotation", "annotation-xml", "datalist", "source", "head", "-text", None}
)
_OF_THE_HEAD = frozenset({"script", "meta", "link", "title"})
_NOTED = frozenset({"id", "style", "hidden", "role", "itemprop", *TOGGLING})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_HEADING_LINKS = frozenset({"#", "🔗", "[src]"})  # to the heading itself, or to the code that it describes
_NOT_ENTERED = frozenset({"svg", "iframe", "select", "video", "audio", "canvas"})
MAX_ELEMENTS = 250_000
MAX_DEPTH = 1_000
_TOO_MANY = f"more than {MAX_ELEMENTS:,} elements"
_TOO_DEEP = f"elements are nested more than {MAX_DEPTH:,} deep"

# With fewer tags than this the parser is quick however they nest, and the walk applies the limits.
_FEW_TAGS = 20_000
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*)[^<>]*)",
    re.IGNORECASE | re.DOTALL,
)
_VOID_TAGS = "area base body br col embed frame head hr html img input link meta param source track wbr"
_SHAPE_TAGS = "circle ellipse line path polygon polyline rect stop use"
_OPTIONAL_END_TAGS = "a button colgroup dd dt form h1 h2 h3 h4 h5 h6 li nobr option p rp rt tbody td th tr"
_NEVER_OPEN = frozenset(_VOID_TAGS.split() + _SHAPE_TAGS.split())
_ENDED_BY_THE_NEXT = frozenset(_OPTIONAL_END_TAGS.split())
_SCOPES = frozenset({"ul", "ol", "dl", "table", "object"})
_LOOK_BACK = 12


def parse_html(html: str | bytes) -> Dom:
    """Parse a page as a browser without scripts would. Bytes are UTF-8.

    Raises NotRead past the limits of size and nesting.
    """
    markup = (html if isinstance(html, bytes) else html.encode(errors="ignore")).removeprefix(BOM_UTF8)
    if np.count_nonzero(np.frombuffer(markup, np.uint8) == ord("<")) >= _FEW_TAGS:
        _check_markup(markup.decode("latin-1"))
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    put_in_place(tree)
    dom = _read(tree, {})
    stand_ins = (formula_texts(tree) if may_have_formulas(dom) else {}) | line_numbers(dom) | icon_labels(dom)
    if move_tab_labels(dom) or stand_ins:
        dom = _read(tree, stand_ins)
    dom.struck = struck_texts(dom)
    return dom


def _read(tree: LexborHTMLParser, stand_ins: dict[int, str]) -> Dom:
    """`stand_ins` has, by `mem_id`, a text to read in place of each of some elements."""
    dom, raw_texts, blanks = _walk(tree, stand_ins)
    if dom.depth.max() > MAX_DEPTH:
        raise NotRead(Outcome.TOO_LARGE, _TOO_DEEP)
    dom.breaks = dom.by_tag(_BREAK_OF_TAG)
    dom.link_elements = [element for element in dom.find("a", "area") if "href" in dom.attributes[element]]
    dom.image_elements = dom.find("img")
    separators = _lay_out_texts(dom, raw_texts, blanks)
    dom.in_link = dom.texts_under(dom.link_elements)
    dom.chars = as_ints(list(map(len, dom.texts)))
    dom.chars_before = running_total(dom.chars)
    dom.link_chars_before = running_total(dom.chars * dom.in_link)
    lay_out_tables(dom, separators)
    dom.pieces = list(map(add, separators, dom.texts))
    dom.folds = find_folds(dom)
    if dom.folds:  # what is hidden may be a wrapper of the panel, or one just inside it
        start, end = dom.text_start.item, dom.text_end.item
        unfolded = {(start(panel), end(panel)) for panel in dom.folds}
        dom.hidden = [each for each in dom.hidden if (start(each), end(each)) not in unfolded]
    return dom


def _in_scope(stack: list[str]) -> Iterator[str]:
    return takewhile(lambda name: name not in _SCOPES, reversed(stack[-_LOOK_BACK:]))


def _is_heading_link(node: LexborNode) -> bool:
    above = node.parent or node
    return node.tag == "a" and (above.tag in HEADINGS or (above.parent or above).tag in HEADINGS)


def _walk(tree: LexborHTMLParser, stand_ins: dict[int, str]) -> tuple[Dom, list[str], dict[int, str]]:
    """The elements, the raw texts, and the blank text that comes before some of those.

    This loop is the largest part of the time that a page takes, which is why it seldom calls a helper,
    and keeps numbers in place of the strings that it meets again and again.
    """
    body = tree.body or tree.create_node("body")  # a frameset has none
    by_tag: dict[str, list[int]] = defaultdict(list, body=[0])
    class_numbers: dict[str, int] = defaultdict(count().__next__)
    tag_of: dict[int, str | None] = {}
    none: Attributes = {}
    nodes, attributes, parent, end, text_start, text_end = [body], [body.attributes], [-1], [0], [0], [0]
    class_codes, unusual = [class_numbers[attributes[0].pop("class", "") or ""]], [(0, attributes[0])]
    text_nodes, raw_texts, owner, strays, blanks = [], [], [], [], {}
    gaps: list[int] = []
    current = last = text_count = 0
    blank, after_space = "", False
    node = body.first_child
    while True:
        if node is None:
            end[current], text_end[current] = last + 1, text_count
            if not current:
                break
            node, current = nodes[current].next, parent[current]
        elif (text := node.text_content) is not None or (
            stand_ins and (text := stand_ins.get(node.mem_id)) is not None
        ):
            if not text.isascii():  # hints for line breaks are no part of a word
                text = (
                    text.replace("\xad", "").replace("\u200b", "").replace("\u2060", "").replace("\ufeff", "")
                )
            if text.isspace() or text == "¶":  # a lone pilcrow is the permalink of a heading
                # Only a line's indentation is ever needed, and joining without end would be quadratic.
                blank = blank[-200:] + text
            elif len(text) > 5 or (
                text and not (text in _HEADING_LINKS and _is_heading_link(nodes[current]))
            ):
                text_nodes.append(node)
                raw_texts.append(text)
                owner.append(current)
                gaps.append(SPACE if blank or after_space or text[0].isspace() else GLUED)
                if blank:
                    blanks[text_count] = blank
                blank, after_space = "", text[-1].isspace()
                text_count += 1
            node = node.next
        elif (tag := tag_of.get(node.tag_id) or tag_of.setdefault(node.tag_id, node.tag)) in _LEFT_OUT:
            if tag in _OF_THE_HEAD:
                strays.append(node)
            node = node.next
        else:
            nodes.append(node)
            parent.append(current)
            text_start.append(text_count)
            end.append(0)
            text_end.append(0)
            current = last = last + 1
            if last >= MAX_ELEMENTS:
                raise NotRead(Outcome.TOO_LARGE, _TOO_MANY)
            by_tag[tag].append(current)  # type: ignore[index]
            own = node.attributes
            class_codes.append(class_numbers[own.pop("class", "") or ""])
            attributes.append(own or none)
            if own and not _NOTED.isdisjoint(own):
                unusual.append((current, own))
            node = None if tag in _NOT_ENTERED else node.first_child
    styles = {element: each["style"] or "" for element, each in unusual if "style" in each}
    hiding = {style for style in set(styles.values()) if _HIDING_STYLE.search(style.lower())}
    ends, classes, tags = as_ints(end), as_ints(class_codes), np.empty(len(end), np.intp)
    tags[as_ints([*chain(*by_tag.values())])] = np.arange(len(by_tag)).repeat([*map(len, by_tag.values())])
    dom = Dom(
        tree=tree,
        tag_numbers=dict(zip(by_tag, count())),
        elements_by_tag=by_tag,
        strays=strays,
        class_numbers=class_numbers,
        all_classes=" ".join(class_numbers),
        ids={element: each["id"] for element, each in unusual if "id" in each},
        roles={
            element: role for element, each in unusual if (role := each.get("role") or each.get("itemprop"))
        },
        hidden=[element for element, each in unusual if "hidden" in each or each.get("style") in hiding],
        toggles=[element for element, each in unusual if not each.keys().isdisjoint(TOGGLING)],
        styles=styles,
        nodes=nodes,
        tags=np.fromiter(by_tag, object)[tags].tolist(),
        tag_codes=tags,
        attributes=attributes,
        classes=np.fromiter(class_numbers, object)[classes].tolist(),
        class_codes=classes,
        parent=as_ints(parent),
        depth=np.arange(len(ends)) - np.bincount(ends).cumsum()[:-1],  # opened before it, less closed
        end=ends,
        text_start=as_ints(text_start),
        text_end=as_ints(text_end),
        text_nodes=text_nodes,
        owner=as_ints(owner),
        gaps=as_ints([*gaps, GLUED]),
    )
    return dom, raw_texts, blanks


def _lay_out_texts(dom: Dom, raw_texts: list[str], blanks: dict[int, str]) -> list[str]:
    """Collapse white space as a browser does, and work out what separates each text from the last."""
    np.maximum.at(dom.gaps, dom.text_start, dom.breaks)
    np.maximum.at(dom.gaps, dom.text_end, dom.breaks)
    dom.gaps = dom.gaps[:-1]
    dom.texts = [
        text if "  " not in text and text.isprintable() else " ".join(text.split())
        for text in map(str.strip, raw_texts)
    ]
    _mark_raised_and_lowered(dom)
    separators = _SEPARATORS[dom.gaps].tolist()
    lay_out_code(dom, raw_texts, blanks, separators)
    return separators


def _mark_raised_and_lowered(dom: Dom) -> None:
    for element in dom.find("sup", "sub"):
        first, end = dom.text_start[element], dom.text_end[element]
        if not (first and 0 < end - first < 10):
            continue
        follows_number = dom.gaps[first] == SPACE and dom.texts[first - 1][-1].isdecimal()
        if dom.gaps[first] == GLUED or follows_number:
            text = "".join(dom.texts[first:end])
            opening, closing = script_signs(dom.tags[element], dom.texts[first - 1][-1], text)
            dom.texts[first] = opening + dom.texts[first]
            dom.texts[end - 1] += closing


def _check_markup(html: str) -> None:
    """Refuse a page that is far past the limits before parsing it, which takes time quadratic in depth."""
    stack: list[str] = []  # a rough copy of the parser's open elements
    counts: Counter[str] = Counter()
    elements = 0
    for _, closing, written in _TAG.findall(html):
        name = written.lower()
        if counts[name] and (closing or (name in _ENDED_BY_THE_NEXT and name in _in_scope(stack))):
            while (closed := stack.pop()) != name:
                counts[closed] -= 1
            counts[name] -= 1
        if name and not closing:
            elements += 1
            if name not in _NEVER_OPEN:
                stack.append(name)
                counts[name] += 1
        if elements > MAX_ELEMENTS:
            raise NotRead(Outcome.TOO_LARGE, _TOO_MANY)
        if len(stack) > 2 * MAX_DEPTH:  # twice, because the parser closes more than this copy does
            raise NotRead(Outcome.TOO_LARGE, _TOO_DEEP)
