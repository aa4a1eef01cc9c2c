"""Make the document's blocks from the chosen texts of an HTML page."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress, takewhile
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from webmine.pages.markup.code import language_of
from webmine.pages.markup.dom import (
    BLOCK,
    CELL,
    HEADINGS,
    LINE,
    PREFORMATTED,
    Dom,
    Flags,
    Ints,
    as_ints,
    changes,
    inherit,
    running_total,
)
from webmine.pages.markup.pictures import Picture, pictures_in
from webmine.pages.markup.tables import is_heading_row
from webmine.text.blocks import (
    EMPHASIS,
    MONOSPACE,
    PICTURE,
    QUOTED,
    STRONG,
    STRUCK,
    Block,
    BlockKind,
    Inline,
    margin_of,
    without_struck,
)
from webmine.urls import resolve

_DEEPEST_NESTING = 8
_LONGEST_HEADING = 200  # characters
_ELEMENTS_TRIED = 12
_BOX_CLASSES = frozenset(
    {"note", "tip", "warning", "caution", "important", "danger", "hint", "admonition", "callout", "alert"}
    | {"theme-admonition", "admonitionblock", "markdown-alert", "bd-callout", "notecard", "starlight-aside"}
    | {"note-box", "warning-box", "notebox", "warningbox", "notice--warning", "govuk-warning-text"}
)
_BOX_ROLES = ("note", "alert", "doc-tip", "doc-notice")
_KIND_OF_TAG = {
    "li": BlockKind.ITEM,
    "blockquote": BlockKind.QUOTATION,
    "caption": BlockKind.PARAGRAPH,
    **dict.fromkeys(HEADINGS, BlockKind.HEADING),
    **dict.fromkeys(PREFORMATTED, BlockKind.CODE),
}
_STYLE_OF_TAG = {"b": STRONG, "strong": STRONG, "i": EMPHASIS, "em": EMPHASIS} | dict.fromkeys(
    ("code", "kbd", "samp", "tt", *PREFORMATTED), MONOSPACE
)
# By the number of a block: the places of its inlines in the plain text, and their other fields.
_Marked = dict[int, list[tuple[int, int, tuple[Any, ...]]]]

_Within = list[tuple[int, bool, Inline]]  # pictures: the kept text beside each, and whether that comes first
_Apart = dict[int, list[tuple[list[int], Inline]]]  # by the block that follows: each with its nesting


class _Setting(NamedTuple):
    """What the elements around a text make of it."""

    kind: BlockKind = BlockKind.PARAGRAPH
    whole: int = 0  # the heading, code or table, which is one block whatever it holds
    nesting: tuple[int, ...] = ()  # list items and quotations, outermost first


def read_blocks(
    dom: Dom, kept: Flags, base_url: str = "", images: Iterable[int] | None = None
) -> list[Block]:
    """Their plain text is `dom.join_texts(kept)`, less what is struck out.

    Addresses are joined to `base_url`, if there is one. Only `images` may become pictures, if they are given.
    """
    if not kept.any():
        return []
    pictures = pictures_in(dom, kept, dom.image_elements if images is None else images)
    blocks = _Chosen(dom, kept).blocks(pictures, base_url)
    return without_struck(blocks) if pictures or (dom.struck & kept).any() else blocks


class _Chosen:
    """The kept texts of a page. Each array has an entry for each of them."""

    def __init__(self, dom: Dom, kept: Flags) -> None:
        self.dom, self.kept_before = dom, running_total(kept)
        self.texts = texts = kept.nonzero()[0]
        self.resumes = changes(
            texts - np.arange(len(texts)), -1
        )  # whether the text before it was passed over
        self.gaps = np.maximum.reduceat(dom.gaps[: texts[-1] + 1], np.append(0, texts[:-1] + 1))
        self.pieces = pieces = list(compress(dom.pieces, kept.tolist()))
        resumed = self.resumes.nonzero()[0].tolist()
        for number, text in zip(resumed, texts[resumed].tolist(), strict=True):
            pieces[number] = "\n" * bool(number) + dom.indents.get(text, "") + dom.texts[text].lstrip("\n")
        for number in resumed:
            pieces[number - 1] = pieces[number - 1].rstrip()
        self.places = running_total(as_ints(list(map(len, pieces))))  # in the plain text
        self.boxes = _boxes(dom)
        self.settings, self.setting_of = self._find_settings()
        wholes = as_ints([setting.whole for setting in self.settings])[self.setting_of]
        self.begins = changes(wholes, -1) | ((self.gaps == BLOCK) & (wholes == 0))

    def blocks(self, pictures: list[Picture], base_url: str) -> list[Block]:
        dom, whole, firsts = self.dom, "".join(self.pieces), self.begins.nonzero()[0]
        lengths = dom.chars[self.texts]
        are_links = np.add.reduceat(np.where(dom.in_link[self.texts], lengths, -lengths), firsts) > 0
        edges = self.places[np.append(firsts, len(self.texts))].tolist()
        within, apart = self._place(pictures, base_url)
        marked, openers = self._find_inlines(within, base_url), _numbers(dom)
        blocks, end = [], 0

        def add_pictures(before: int) -> None:
            for around, inline in apart.get(before, ()):
                nesting = tuple([_open(dom, each, openers) for each in around])
                blocks.append(Block(BlockKind.PARAGRAPH, "", nesting=nesting, inlines=(inline,)))

        for number, (setting, is_links) in enumerate(
            zip(self.setting_of[firsts].tolist(), are_links.tolist(), strict=True)
        ):
            if number in apart:
                add_pictures(number)
            kind, element, around = self.settings[setting]
            text = whole[edges[number] : edges[number + 1]].lstrip("\n")
            start = edges[number + 1] - len(text)
            gap, text = whole[end:start], text.rstrip()
            end = start + len(text)
            nesting = tuple([_open(dom, each, openers) for each in around]) if around else ()
            inlines: tuple[Inline, ...] = ()
            if number in marked:
                inlines = tuple([Inline(a - start, b - start, *rest) for a, b, rest in marked[number]])
            block = Block(kind, text, gap, 0, "", nesting, inlines, is_links)
            if kind is BlockKind.HEADING:
                in_box = not self.boxes.isdisjoint(around)
                level, anchor = int(dom.tags[element][1]), "" if in_box else _anchor(dom, element)
                block = Block(kind, text, gap, level, anchor, nesting, inlines, is_links, in_box=in_box)
            elif kind is BlockKind.TABLE:
                holders = dom.lineage(dom.owner[self.texts[firsts[number]]])
                row = next((each for each in holders if dom.tags[each] == "tr"), 0)
                block = block._replace(has_header=is_heading_row(dom, row))
            elif kind is BlockKind.CODE:
                block = block._replace(language=language_of(dom, element))
            blocks.append(block)
        add_pictures(len(firsts))
        return blocks

    def _place(self, pictures: list[Picture], base_url: str) -> tuple[_Within, _Apart]:
        """A picture is part of the paragraph or cell that it shares with a text, or else a block."""
        dom, count = self.dom, len(self.texts)
        within: _Within = []
        apart: _Apart = defaultdict(list)
        block_of = self.begins.cumsum() - 1
        for image, address, description in pictures:
            inline = Inline(0, 0, PICTURE, (base_url and resolve(base_url, address)) or address, description)
            following = self.kept_before.item(dom.text_start.item(image))
            beside = [each for each in (following - 1, following) if 0 <= each < count]
            holder = _holder(dom, image)
            sharing = [each for each in beside if _holder(dom, dom.owner.item(self.texts[each])) == holder]
            is_between = following in (0, count) or self.begins[following]
            if sharing and (dom.tags[holder] not in ("div", "body", "article", "main") or not is_between):
                within.append((sharing[0], sharing[0] < following, inline))
            elif is_between:
                nestings = (self.settings[self.setting_of[each]].nesting for each in beside)
                around = max(
                    ([box for box in each if box < image < dom.end[box]] for each in nestings), key=len
                )
                apart[block_of.item(following - 1) + 1 if following else 0].append((around, inline))
        return within, apart

    def _holding(self, elements: Ints) -> Iterator[tuple[int, int, int]]:
        """Those of the elements that hold kept texts, each with the range of these."""
        dom = self.dom
        first, last = (self.kept_before[edges[elements]] for edges in (dom.text_start, dom.text_end))
        return zip(*np.array([elements, first, last])[:, first < last].tolist(), strict=True)

    def _find_settings(self) -> tuple[list[_Setting], Ints]:
        dom, settings, setting_of = self.dom, [_Setting()], np.zeros(len(self.texts), np.intp)
        kinds = dict.fromkeys(dom.tables, BlockKind.TABLE) | dict.fromkeys(dom.listings, BlockKind.CODE)
        kinds = dict.fromkeys(self.boxes, BlockKind.QUOTATION) | kinds
        for element, first, last in self._holding(as_ints(sorted({*dom.find(*_KIND_OF_TAG), *kinds}))):
            _, whole, nesting = settings[setting_of.item(first)]
            kind = _KIND_OF_TAG.get(dom.tags[element]) or kinds[element]
            if kind is BlockKind.PARAGRAPH:
                settings.append(_Setting(kind, 0, nesting))
            elif whole or (kind is BlockKind.HEADING and dom.text_lengths()[element] > _LONGEST_HEADING):
                continue
            elif kind is BlockKind.ITEM or kind is BlockKind.QUOTATION:
                settings.append(_Setting(kind, 0, (*nesting, element)[:_DEEPEST_NESTING]))
            else:
                settings.append(_Setting(kind, element, nesting))
            setting_of[first:last] = len(settings) - 1
        return settings, setting_of

    def _find_inlines(self, pictures: _Within, base_url: str) -> _Marked:
        dom, places = self.dom, self.places.tolist()
        styles = inherit(dom.parent, dom.by_tag(_STYLE_OF_TAG), np.bitwise_or)[dom.owner[self.texts]]
        styles |= STRUCK * dom.struck[self.texts]
        links = np.zeros(len(styles), np.intp)
        for element, first, last in self._holding(as_ints(dom.link_elements)):
            links[first:last] = element
        differs = changes(styles, 0) | changes(links, 0)
        differs[[text + is_after for text, is_after, _ in pictures if text + is_after < len(links)]] = True
        firsts = np.flatnonzero(
            differs | self.begins | self.resumes | (self.gaps == CELL) | (self.gaps == BLOCK)
        )
        is_broken = self.resumes & ~self.begins
        block_of = self.begins.cumsum() - 1
        columns = (styles, links, is_broken, block_of, self.setting_of)
        runs = np.array([firsts, np.append(firsts[1:], len(links)), *(each[firsts] for each in columns)])
        found: _Marked = defaultdict(list)
        for first, last, style, link, broken, block, setting in runs.T[runs[2:5].any(axis=0)].tolist():
            kind = self.settings[setting].kind
            if kind is BlockKind.CODE:
                continue
            start = places[first + 1] - len(self.pieces[first].lstrip())
            if broken:
                found[block].append((places[first], start, (0, "", self._joint(first, kind))))
            style &= MONOSPACE | STRUCK if kind is BlockKind.HEADING else style
            href = (dom.attributes[link]["href"] or "").strip() if link else ""
            if href.startswith(("#", "data:", "javascript:")):
                href = ""
            elif href and base_url:
                href = resolve(base_url, href) or ""
            if style or href:
                found[block].append((start, places[last], (style, href)))
        for text, is_after, inline in pictures:
            place = places[text + 1] - (not is_after) * len(self.pieces[text].lstrip())
            if self.settings[self.setting_of[text]].kind is not BlockKind.CODE:
                insort(found[block_of.item(text)], (place, place, inline[2:]), key=lambda each: each[:2])
        return found

    def _joint(self, number: int, kind: BlockKind) -> str:
        """Plain text has a new line wherever texts were passed over. This is what belongs there."""
        dom = self.dom
        if kind is not BlockKind.TABLE:
            return "\n" if self.gaps[number] >= LINE else " "
        before, cell = (
            next((each for each in dom.lineage(dom.owner[text]) if each in dom.columns), 0)
            for text in self.texts[number - 1 : number + 1]
        )
        if dom.parent[before] != dom.parent[cell]:
            return "\n" + "\t" * dom.columns.get(cell, 0)
        return "\t" * (dom.columns.get(cell, 0) - dom.columns.get(before, 0)) or " "


def _holder(dom: Dom, element: int) -> int:
    """The innermost block or cell round an element."""
    return next((each for each in dom.lineage(element) if dom.breaks.item(each) in (BLOCK, CELL)), 0)


def _boxes(dom: Dom) -> set[int]:
    """The notes and warnings, which are set apart as quotations are."""
    found = {element for element, role in dom.roles.items() if role in _BOX_ROLES}
    found.update(dom.with_class(_BOX_CLASSES))
    lengths, title = dom.text_lengths(), (dom.find("h1") or [0])[0]
    return {
        box
        for box in found
        if dom.tags[box] in ("div", "aside", "section", "details", "p", "dl")
        and not box < title < dom.end[box]
        if not (dom.parent[box] in found and lengths[dom.parent[box]] <= lengths[box] + _LONGEST_HEADING)
    }


def _numbers(dom: Dom) -> dict[int, str]:
    """The opener of each item of an ordered list."""
    openers = {}
    for ordered in dom.find("ol"):
        number = _number(dom, ordered, "start", 1) - 1
        for item in (child for child in dom.children(ordered) if dom.tags[child] == "li"):
            number = _number(dom, item, "value", number + 1)
            openers[item] = f"{number}. "
    return openers


def _number(dom: Dom, element: int, attribute: str, default: int) -> int:
    value = dom.attributes[element].get(attribute) or ""
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _open(dom: Dom, element: int, openers: dict[int, str]) -> str:
    """An item has its bullet only once."""
    opener = openers.get(element) or ("- " if dom.tags[element] == "li" else QUOTED)
    openers[element] = margin_of(opener)
    return opener


def _anchor(dom: Dom, heading: int) -> str:
    """A name of the heading, of something in it, or of what begins where it does; its permalink's first."""
    inside = range(heading, min(dom.end.item(heading), heading + _ELEMENTS_TRIED))
    before = range(heading - 1, max(0, heading - _ELEMENTS_TRIED), -1)
    start, first = dom.text_start.item, dom.text_start.item(heading)
    elements = [*inside, *takewhile(lambda each: start(each) == first, before)]
    names = [
        dom.ids.get(each) or (dom.tags[each] == "a" and dom.attributes[each].get("name")) for each in elements
    ]
    if len(named := [name for name in names if name]) < 2:
        return "".join(named)
    linked = {unquote(dom.attributes[each].get("href") or "") for each in inside}
    return next((name for name in named if f"#{name}" in linked), named[0])
