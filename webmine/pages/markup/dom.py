"""One parse and one walk of a page into flat arrays, which segments, main text and records share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from webmine.pages.document import Image, Link
from webmine.pages.markup.limits import MAX_DEPTH, MAX_ELEMENTS, check_markup, too_deep, too_many_elements

Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Attributes = dict[str, str | None]

# What separates a text from the one before it, weakest first.
GLUED, SPACE, CELL, LINE, BLOCK = range(5)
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
PREFORMATTED = frozenset({"pre", "textarea", "xmp", "listing", "plaintext"})
_LEFT_OUT = frozenset(
    {"-comment", "script", "style", "template", "title", "meta", "link", "noembed", "noframes", "rp", "rt"}
    | {"annotation", "annotation-xml", "datalist", "source", "head", None}
)
_NOT_ENTERED = frozenset({"svg", "iframe", "select", "video", "audio", "canvas"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PREFORMATTING_STYLE = re.compile(r"white-space\s*:\s*pre(?:-wrap)?\s*(?:[;!]|$)", re.IGNORECASE)


@dataclass(slots=True)
class Dom:
    """The body of a page. Elements and texts are numbered in document order; element 0 is the body.

    The descendants of element `e` are `e + 1 : end[e]`, and its texts `text_start[e] : text_end[e]`.
    Scripts, styles, comments, blank texts and the insides of svg, select and media elements are left out.
    """

    tree: LexborHTMLParser
    tag_numbers: dict[str, int]
    styles: dict[int, str]  # the style attribute of each element that has one

    # One entry an element.
    nodes: list[LexborNode]
    tags: list[str]
    tag_codes: Ints  # the tag's number in `tag_numbers`
    attributes: list[Attributes]
    classes: list[str]  # the class attribute as written, or ""
    parent: Ints  # -1 for the body
    depth: Ints
    end: Ints
    text_start: Ints
    text_end: Ints
    breaks: Ints = field(init=False)  # how it sets its text apart: GLUED for an inline one, up to BLOCK

    # One entry a text.
    text_nodes: list[LexborNode]
    owner: Ints  # the element that holds it directly
    texts: list[str] = field(init=False)  # white space collapsed and trimmed, unless preformatted
    gaps: Ints = field(init=False)  # GLUED to BLOCK: what comes before it
    pieces: list[str] = field(init=False)  # the text behind its separator, ready to be joined
    in_link: Flags = field(init=False)
    preformatted: Flags = field(init=False)

    # Running totals, one longer than the texts: the characters before each text.
    chars_before: Ints = field(init=False)
    link_chars_before: Ints = field(init=False)

    link_elements: list[int] = field(init=False)  # every <a href> and <area href>
    image_elements: list[int] = field(init=False)

    def has_tag(self, tags: Iterable[str]) -> Flags:
        """For each element, whether its tag is one of these."""
        wanted = np.zeros(len(self.tag_numbers), bool)
        wanted[[self.tag_numbers[tag] for tag in tags if tag in self.tag_numbers]] = True
        return wanted[self.tag_codes]

    def find(self, *tags: str) -> list[int]:
        """The elements with any of the tags."""
        return self.has_tag(tags).nonzero()[0].tolist()

    def by_tag(self, values: Mapping[str, int]) -> Ints:
        """For each element, the value of its tag, or 0."""
        return _ints([values.get(tag, 0) for tag in self.tag_numbers])[self.tag_codes]

    def text_between(self, start: int, end: int) -> str:
        """Texts `start:end` as they read: a line a block, and tabs between table cells."""
        if start >= end:
            return ""
        if start + 1 == end:
            return self.texts[start].strip("\n").rstrip()
        return (self.texts[start] + "".join(self.pieces[start + 1 : end])).strip("\n").rstrip()

    def join_texts(self, chosen: Flags) -> str:
        """The chosen texts as they read, with a new line wherever some were passed over."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
        return "\n".join(map(self.text_between, edges[::2], edges[1::2]))

    def text_of(self, element: int) -> str:
        return self.text_between(self.text_start[element], self.text_end[element])

    def text_lengths(self) -> Ints:
        """The characters of text under each element."""
        return self.chars_before[self.text_end] - self.chars_before[self.text_start]

    def link_lengths(self) -> Ints:
        """The characters of link text under each element."""
        return self.link_chars_before[self.text_end] - self.link_chars_before[self.text_start]

    def children(self, element: int) -> list[int]:
        found, child, end = [], element + 1, self.end[element]
        while child < end:
            found.append(child)
            child = int(self.end[child])
        return found

    def texts_under(self, elements: list[int] | Ints) -> Flags:
        """For each text, whether it lies under any of the elements."""
        size = len(self.owner) + 1
        opened = np.bincount(self.text_start[elements], minlength=size)
        closed = np.bincount(self.text_end[elements], minlength=size)
        return (opened - closed).cumsum()[:-1] > 0

    def hidden_elements(self) -> list[int]:
        """Elements that their own attributes hide. Style sheets are not read."""
        marked = [element for element, attributes in enumerate(self.attributes) if "hidden" in attributes]
        return marked + [element for element, style in self.styles.items() if _HIDING_STYLE.search(style)]

    def link(self, element: int) -> Link:
        attributes = self.attributes[element]
        relation = attributes.get("rel")
        return Link(
            (attributes["href"] or "").strip(),
            " ".join(self.text_of(element).split()),
            attributes.get("title") or "",
            relation is not None and "nofollow" in relation.lower(),
        )

    def image(self, element: int) -> Image:
        attributes = self.attributes[element]
        source = attributes.get("data-src") or attributes.get("src") or ""
        name = "" if source.startswith("data:") else source.partition("?")[0].rpartition("/")[2]
        return Image(attributes.get("alt") or "", attributes.get("title") or "", unquote(name))


def parse_html(html: str) -> Dom:
    """Parse a page as a browser without scripts would. Raises NotRead past the limits of size and nesting."""
    check_markup(html)
    tree = LexborHTMLParser(html.removeprefix("\ufeff"), options=LexborDocumentOptions.WO_EVENTS)
    dom, raw_texts, blanks = _walk(tree)
    if dom.depth.max() > MAX_DEPTH:
        raise too_deep()
    dom.breaks = dom.by_tag(_BREAK_OF_TAG)
    dom.link_elements = [element for element in dom.find("a", "area") if "href" in dom.attributes[element]]
    dom.image_elements = dom.find("img")
    _lay_out_texts(dom, raw_texts, blanks)
    dom.in_link = dom.texts_under(dom.link_elements)
    lengths = _ints(list(map(len, dom.texts)))
    dom.chars_before = running_total(lengths)
    dom.link_chars_before = running_total(lengths * dom.in_link)
    return dom


def running_total(values: NDArray) -> NDArray:
    """Sums of the first 0, 1, ... n rows, so that the sum of any range is one subtraction."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), np.result_type(values, np.intp))
    np.cumsum(values, axis=0, out=totals[1:])
    return totals


def _ints(values: list[int]) -> Ints:
    return np.fromiter(values, np.intp, len(values))


def _walk(tree: LexborHTMLParser) -> tuple[Dom, list[str], dict[int, str]]:
    """The elements, the raw texts, and the blank text that comes before some of those.

    This loop is the largest part of the time that a page takes, which is why it calls no helpers.
    """
    body = tree.body or tree.create_node("body")  # a frameset has none
    nodes, tags, parent, end, text_start, text_end = [body], ["body"], [-1], [0], [0], [0]
    text_nodes, raw_texts, owner = [], [], []
    blanks: dict[int, str] = {}
    current = text_count = 0
    count = 1
    node = body.first_child
    while True:
        if node is None:
            end[current], text_end[current] = count, text_count
            if not current:
                break
            node, current = nodes[current].next, parent[current]
        elif (tag := node.tag) == "-text":
            text = node.text_content or " "
            if text.isspace() or text == "¶":  # a lone pilcrow is the permalink of a heading
                # Only a line's indentation is ever needed, and joining without end would be quadratic.
                blanks[text_count] = blanks[text_count][-200:] + text if text_count in blanks else text
            else:
                text_nodes.append(node)
                raw_texts.append(text)
                owner.append(current)
                text_count += 1
            node = node.next
        elif tag in _LEFT_OUT:
            node = node.next
        else:
            nodes.append(node)
            tags.append(tag)  # type: ignore[arg-type]
            parent.append(current)
            text_start.append(text_count)
            end.append(0)
            text_end.append(0)
            current = count
            count += 1
            if count > MAX_ELEMENTS:
                raise too_many_elements()
            node = None if tag in _NOT_ENTERED else node.first_child
    attributes = [node.attributes for node in nodes]
    tag_numbers = {tag: number for number, tag in enumerate(dict.fromkeys(tags))}
    ends = _ints(end)
    dom = Dom(
        tree=tree,
        tag_numbers=tag_numbers,
        styles={element: each["style"] or "" for element, each in enumerate(attributes) if "style" in each},
        nodes=nodes,
        tags=tags,
        tag_codes=np.fromiter(map(tag_numbers.__getitem__, tags), np.intp, count),
        attributes=attributes,
        classes=[each.get("class") or "" for each in attributes],
        parent=_ints(parent),
        depth=np.arange(count) - np.bincount(ends).cumsum()[:-1],  # opened before it, less closed before it
        end=ends,
        text_start=_ints(text_start),
        text_end=_ints(text_end),
        text_nodes=text_nodes,
        owner=_ints(owner),
    )
    return dom, raw_texts, blanks


def _lay_out_texts(dom: Dom, raw_texts: list[str], blanks: dict[int, str]) -> None:
    """Collapse white space as a browser does, and work out what separates each text from the last."""
    gaps = np.zeros(len(raw_texts) + 1, np.intp)
    gaps[list(blanks)] = SPACE
    gaps[:-1] |= np.array([text[0].isspace() for text in raw_texts], bool)
    gaps[1:] |= np.array([text[-1].isspace() for text in raw_texts], bool)
    np.maximum.at(gaps, dom.text_start, dom.breaks)
    np.maximum.at(gaps, dom.text_end, dom.breaks)
    dom.gaps = gaps[:-1]
    dom.texts = [" ".join(text.split()) for text in raw_texts]
    separators = _SEPARATORS[dom.gaps].tolist()
    dom.preformatted = dom.texts_under(_preformatted_elements(dom, gaps, raw_texts))
    if dom.preformatted.any():
        _keep_white_space(dom, raw_texts, blanks, separators)
    dom.pieces = list(map(str.__add__, separators, dom.texts))


def _preformatted_elements(dom: Dom, gaps: Ints, raw_texts: list[str]) -> list[int]:
    """Those whose white space counts: by their tag, by their style, or as lines of code that stand alone."""
    styled = [
        element
        for element, style in dom.styles.items()
        if "white-space" in style and _PREFORMATTING_STYLE.search(style)
    ]
    is_alone = dom.has_tag(["code"]) & (gaps[dom.text_start] == BLOCK) & (gaps[dom.text_end] == BLOCK)
    candidates = styled + is_alone.nonzero()[0].tolist()
    if candidates:
        lines = running_total(_ints([text.strip().count("\n") for text in raw_texts]))
        candidates = [each for each in candidates if lines[dom.text_end[each]] > lines[dom.text_start[each]]]
    return dom.find(*PREFORMATTED) + candidates


def _keep_white_space(dom: Dom, raw_texts: list[str], blanks: dict[int, str], separators: list[str]) -> None:
    for position in np.flatnonzero(dom.preformatted).tolist():
        text = blanks.get(position, "").replace("¶", " ") + raw_texts[position]
        if dom.gaps[position] == BLOCK:  # white space before the block is not its indentation
            text = _indentation(dom.text_nodes[position]) + raw_texts[position]
        elif dom.gaps[position] == SPACE and dom.preformatted[position - 1]:
            separators[position] = ""
        dom.texts[position] = text.replace("\xa0", " ")


def _indentation(text_node: LexborNode) -> str:
    """The blank text just before the first word of a preformatted line that highlighting has wrapped."""
    node = text_node
    while node.prev is None and node.parent is not None and node.parent.tag not in _BREAK_OF_TAG:
        node = node.parent
    before = node.prev.text(deep=True) if node.prev is not None else ""
    return before.rpartition("\n")[2] if before.isspace() else ""
