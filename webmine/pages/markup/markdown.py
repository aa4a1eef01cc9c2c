"""Write chosen texts of a page as Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from webmine.pages.markup.dom import BLOCK, LINE, PREFORMATTED, Dom, Flags
from webmine.pages.metadata.head import resolve

_DEEPEST_NESTING = 8
_WIDEST_PADDED = 100  # columns; the short rows of a wider table are left short
_SPECIAL = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_OPENER = re.compile(r"^(?:(\d+)(?=[.)](?:\s|$))|(?=[#>]|[-+=]+(?:\s|$)))", re.MULTILINE)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = {"b": "strong", "strong": "strong", "i": "emphasis", "em": "emphasis"} | dict.fromkeys(
    ("code", "kbd", "samp", "tt"), "code"
)


class _Style(NamedTuple):
    """What the ancestors of a text make of it. Elements are given by number, and 0 is none."""

    nesting: tuple[int, ...] = ()  # list items and quotations, outermost first
    heading: int = 0
    pre: int = 0
    table: int = 0
    row: int = 0
    cell: int = 0
    link: int = 0
    strong: bool = False
    emphasis: bool = False
    code: bool = False


def to_markdown(dom: Dom, kept: Flags, base_url: str = "") -> str:
    """Headings, lists, quotations, code, tables, emphasis and links of the texts that are kept."""
    return MarkdownWriter(dom, base_url).write(np.flatnonzero(kept).tolist())


def escape_markdown(line: str) -> str:
    """A line of plain text, written so that Markdown shows it as it is."""
    return _LINE_OPENER.sub(r"\1\\", _SPECIAL.sub(r"\\\g<0>", line))


class MarkdownWriter:
    """Writes runs of one page's texts, given by their numbers."""

    def __init__(self, dom: Dom, base_url: str) -> None:
        self.dom = dom
        self.base_url = base_url
        self.bullets: dict[int, str] = {}
        self.opened: set[int] = set()
        self.gaps: list[int] = dom.gaps.tolist()
        styles = self._element_styles()
        self.styles = [styles[owner] for owner in dom.owner.tolist()]

    def write(self, texts: list[int]) -> str:
        for before, text in pairwise(texts):
            if text > before + 1:
                self.gaps[text] = max(self.gaps[before + 1 : text + 1])
        self.opened.clear()
        parts: list[str] = []
        in_list = False
        for run in self._paragraphs(texts):
            nesting = self.styles[run[0]].nesting
            new_item = bool(nesting) and nesting[-1] in self.bullets and nesting[-1] not in self.opened
            parts += ["\n" if in_list and new_item else "\n\n", self._indent(self._paragraph(run), nesting)]
            in_list = any(element in self.bullets for element in nesting)
        return "".join(parts[1:])

    def _element_styles(self) -> list[_Style]:
        dom = self.dom
        styles = [_Style()]
        data_tables, listings = set(dom.tables), set(dom.listings)
        item_counts: dict[int, int] = {}
        for element, parent in enumerate(dom.parent.tolist()[1:], 1):
            tag, style = dom.tags[element], styles[parent]
            can_nest = len(style.nesting) < _DEEPEST_NESTING and not style.table and not style.pre
            if tag in ("li", "blockquote") and can_nest:
                style = style._replace(nesting=(*style.nesting, element))
                if tag == "li":
                    last = item_counts.get(parent, _number(dom, parent, "start", 1) - 1)
                    item_counts[parent] = _number(dom, element, "value", last + 1)
                    self.bullets[element] = f"{item_counts[parent]}. " if dom.tags[parent] == "ol" else "- "
            elif tag in _HEADINGS:
                style = style._replace(heading=_HEADINGS[tag])
            elif tag in PREFORMATTED or element in listings:
                style = style._replace(code=True) if style.table else style._replace(pre=style.pre or element)
            elif element in data_tables:
                style = style._replace(table=element)
            elif tag == "tr":
                style = style._replace(row=element)
            elif tag in ("td", "th"):
                style = style._replace(cell=element)
            elif tag == "caption":
                style = style._replace(table=0)
            elif tag == "a" and dom.attributes[element].get("href"):
                style = style._replace(link=element)
            elif tag in _INLINE:
                style = style._replace(**{_INLINE[tag]: True})
            styles.append(style)
        return styles

    def _paragraphs(self, texts: list[int]) -> Iterator[list[int]]:
        for whole, group in groupby(texts, lambda text: self.styles[text].pre or self.styles[text].table):
            run: list[int] = []
            for text in group:
                if run and not whole and self.gaps[text] == BLOCK:
                    yield run
                    run = []
                run.append(text)
            yield run

    def _paragraph(self, run: list[int]) -> str:
        style = self.styles[run[0]]
        if style.pre:
            code = (self.dom.texts[run[0]] + "".join(self.dom.pieces[text] for text in run[1:])).strip("\n")
            fence = _fence(code, shortest=3)
            return f"{fence}\n{code.rstrip()}\n{fence}"
        if style.table:
            return self._table(run)
        if style.heading:
            return f"{'#' * style.heading} {self._inline(run, ' ')}"
        return _LINE_OPENER.sub(r"\1\\", self._inline(run, "  \n"))

    def _table(self, run: list[int]) -> str:
        rows = []
        for _, texts in groupby(run, lambda text: self.styles[text].row):
            by_column = groupby(texts, lambda text: self.dom.columns.get(self.styles[text].cell, 0))
            cells = {column: self._inline(list(each), " ") for column, each in by_column}
            columns = range(max(cells) + 1)
            rows.append([re.sub(r"(?<!\\)\|", r"\\|", cells.get(column, "")) for column in columns])
        width = max(map(len, rows))
        rows.insert(1, ["---"] * width)
        for row in rows if width <= _WIDEST_PADDED else rows[:1]:
            row += [""] * (width - len(row))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _inline(self, run: list[int], line_break: str) -> str:
        parts = []
        for style, group in groupby(run, self.styles.__getitem__):
            first, *rest = group
            words = self.dom.texts[first] + "".join(
                self._separator(text, " " if style.code else line_break) + self.dom.texts[text]
                for text in rest
            )
            parts += [self._separator(first, line_break), self._decorate(words, style)]
        return "".join(parts[1:])

    def _separator(self, text: int, line_break: str) -> str:
        gap = self.gaps[text]
        return line_break if gap >= LINE else " " if gap else ""

    def _decorate(self, words: str, style: _Style) -> str:
        if style.code:
            fence, padding = _fence(words, shortest=1), " " if "`" in words else ""
            words = f"{fence}{padding}{words}{padding}{fence}"
        else:
            stars = "*" * (2 * style.strong + style.emphasis) if not style.heading else ""
            words = stars + _SPECIAL.sub(r"\\\g<0>", words) + stars
        href = self.dom.attributes[style.link].get("href") if style.link else None
        if href and not href.startswith("#") and (address := resolve(self.base_url, href.strip())):
            return f"[{words}]({quote(address, safe=':/?#@!$&+,;=%~*')})"
        return words

    def _indent(self, paragraph: str, nesting: tuple[int, ...]) -> str:
        first = following = ""
        for element in nesting:
            bullet = self.bullets.get(element)
            margin = " " * len(bullet) if bullet else "> "
            first += bullet if bullet and element not in self.opened else margin
            following += margin
        self.opened.update(nesting)
        return first + paragraph.replace("\n", "\n" + following)


def _number(dom: Dom, element: int, attribute: str, default: int) -> int:
    value = dom.attributes[element].get(attribute) or ""
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
