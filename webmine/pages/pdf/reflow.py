"""Turn printed lines back into paragraphs, without the headers and numbers that run along the pages."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import Any

from webmine.pages.pdf.hyphens import Spelling
from webmine.text.blocks import Block, BlockKind, with_anchors

_SENTENCE_END = re.compile(r"""[.!?:;。！？]-?["'’”)\]]*$""")
_ITEM_START = re.compile(r"(?:\d{1,3}[.)](?!\d)|\((?:\d{1,2}|[a-z]|[ivx]+)\)\s|[•▪●◦])")
_RULER = re.compile(r"[-_=*~–— ]{3,}")
_SHORTEST_WRAPPED_LINE = 30  # characters; shorter ones are headings, names or addresses
_NEIGHBOURS = 5
_FAR_ROWS = 4  # heights of the type
PARAGRAPH_BREAK = "\n\n"
_PAGE_NUMBER = re.compile(r"[-–(\[ ]*(?:page ?)?(\d{1,4})(?: ?(?:of|/) ?\d{1,4})?[-–)\] ]*", re.I)
_NO_HEADER = re.compile(r":$|^(?!(?:19|20)\d\d$)[\W\d]+$")
_EDGE_LINES = 3  # the most that a running header or footer may have


@dataclass(slots=True)
class PrintedLine:
    """A printed line. `y` grows down the page; `size` is the height of its type, in the same unit."""

    text: str
    left: float
    right: float
    y: float
    size: float
    page: int = 0
    column: int = 0  # equal for the lines of one column of a page; 0 outside columns
    pieces: tuple["PrintedLine", ...] = ()  # its parts, if wide gaps divide it
    cells: int = 0  # the columns of its table, if it is a row; 1 for a row of a form

    @classmethod
    def from_values(cls, values: list[Any]) -> "PrintedLine":
        """The reverse of `astuple`, after JSON."""
        line = cls(*values)
        return replace(line, pieces=tuple(map(cls.from_values, line.pieces)))  # type: ignore[arg-type]


def parts_of(line: PrintedLine) -> tuple[PrintedLine, ...]:
    return line.pieces or (line,)


def joined(parts: list[PrintedLine]) -> PrintedLine:
    """The line that these make, from left to right."""
    if len(parts) == 1:
        return parts[0]
    longest, right = max(parts, key=lambda part: len(part.text)), max(part.right for part in parts)
    text = " ".join(part.text for part in parts)
    return replace(longest, text=text, left=parts[0].left, right=right, pieces=tuple(parts))


def level_rows(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    """The lines that stand side by side, from the top down."""
    rows: list[list[PrintedLine]] = []
    for line in sorted(lines, key=attrgetter("y")):
        if rows and line.y - rows[-1][0].y < 0.45 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def typed_lines(text: str) -> list[PrintedLine]:
    """The lines of fixed-width text, measured in columns."""
    rows = (row.expandtabs().rstrip() for row in text.splitlines())
    return [
        PrintedLine(" ".join(row.split()), len(row) - len(row.lstrip()), len(row), y=2 * number, size=2)
        for number, row in enumerate(rows)
        if row
    ]


def paragraphs(lines: list[PrintedLine]) -> list[str]:
    """Join wrapped lines and broken words. A line that its writer ended stays a line."""
    text, _ = reflow(lines)
    return text.split(PARAGRAPH_BREAK) if text else []


def reflow(lines: list[PrintedLine]) -> tuple[str, dict[int, int]]:
    """The paragraphs as one text, and the place in it where each page begins."""
    lines = _without_folios([line for line in lines if not _RULER.fullmatch(line.text)])
    if not lines:
        return "", {}
    steps = [below.y - above.y for above, below in pairwise(lines) if below.y > above.y]
    usual_step = median(steps) if len(steps) > 10 else min(steps, default=0)
    usual_step = min(usual_step, 2.5 * median(line.size for line in lines))
    spelling = Spelling([line.text for line in lines])
    parts, length, starts = [], 0, {lines[0].page: 0}
    for index, (above, below) in enumerate(pairwise(lines)):
        if above.cells or below.cells:
            is_near = below.y - above.y < _FAR_ROWS * below.size or above.cells > 1
            part = above.text + ("\n" if above.cells == below.cells and is_near else PARAGRAPH_BREAK)
        elif above.text.endswith("-") and above.text[-2:-1].isalnum() and _continues_word(above, below):
            part = above.text[:-1] if spelling.is_soft_hyphen(above.text, below.text) else above.text
        elif (
            below.text[0].islower() and above.text[-1].islower()
        ):  # most lines, whose margin need not be found
            part = above.text + " "
        else:
            nearby = lines[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
            part = above.text + _separator(above, below, _is_full(above, below, nearby), usual_step)
        parts.append(part)
        length += len(part)
        starts.setdefault(below.page, length)
    return "".join(parts) + lines[-1].text, starts


def paged_blocks(text: str, starts: dict[int, int]) -> list[Block]:
    """The paragraphs and tables of a text, with an anchor where each page begins, counted from 0."""
    blocks = [
        Block(BlockKind.TABLE, part, gap, has_header=_has_header(part))
        if "\t" in part
        else Block(BlockKind.PARAGRAPH, part, gap)
        for number, part in enumerate(text.split(PARAGRAPH_BREAK))
        for gap in [PARAGRAPH_BREAK * bool(number)]
    ]
    return with_anchors(blocks, {start: f"page={page + 1}" for page, start in starts.items()})


def _has_header(table: str) -> bool:
    """A PDF does not mark it, but a row of labels and values, or one with figures, is none."""
    cells = table.partition("\n")[0].split("\t")
    return len(cells) > 1 and not any(_NO_HEADER.search(cell) for cell in cells)


def _without_folios(lines: list[PrintedLine]) -> list[PrintedLine]:
    """A number on a line of its own inside running text is the page number of an earlier printing."""
    folios = {
        index + 1
        for index, (above, line, below) in enumerate(zip(lines, lines[1:], lines[2:], strict=False))
        if line.text.isdigit()
        and not line.cells
        and len(line.text) <= 4
        and len(above.text) >= _SHORTEST_WRAPPED_LINE
        and (len(below.text) >= _SHORTEST_WRAPPED_LINE or below.text[0].islower())
    }
    return [line for index, line in enumerate(lines) if index not in folios]


def _continues_word(above: PrintedLine, below: PrintedLine) -> bool:
    if below.text[0].islower():
        return True
    return len(above.text) >= _SHORTEST_WRAPPED_LINE and not below.text.isupper()


def _is_full(line: PrintedLine, following: PrintedLine, nearby: list[PrintedLine]) -> bool:
    """Whether the next word would not have fitted into the line's column."""
    if len(line.text) < _SHORTEST_WRAPPED_LINE and not line.column:
        return False
    edges = (other.right for other in nearby if other.column == line.column and other.left < line.right)
    margin = max(edges, default=line.right)
    letter = (line.right - line.left) / len(line.text)
    return line.right + letter * (len(following.text.partition(" ")[0]) + 4) > margin


def _separator(above: PrintedLine, below: PrintedLine, is_full: bool, usual_step: float) -> str:
    ended = _SENTENCE_END.search(above.text[-8:]) is not None
    in_capitals = any(len(line.text) > 3 and line.text.isupper() for line in (above, below))
    if below.text[0].islower() and not in_capitals and (is_full or not ended):
        return " "
    flows_down = above.page == below.page and below.y > above.y
    if flows_down and below.y - above.y > 1.4 * usual_step:
        return PARAGRAPH_BREAK
    if above.column != below.column and 0 in (above.column, below.column) and above.page == below.page:
        return PARAGRAPH_BREAK
    if max(above.size, below.size) > 1.25 * min(above.size, below.size) and not is_full:
        return PARAGRAPH_BREAK
    indented = flows_down and below.left > above.left + above.size
    if ended and not in_capitals and (not is_full or indented or _ITEM_START.match(below.text)):
        return PARAGRAPH_BREAK
    return " " if is_full and not in_capitals and not below.text.isdigit() else "\n"


def without_running_lines(pages: list[list[PrintedLine]]) -> list[list[PrintedLine]]:
    """Drop page numbers, and what many pages repeat at the same height of their top or bottom."""
    downwards = [sorted(page, key=attrgetter("y")) for page in pages]
    edges = (page[: 2 * _EDGE_LINES] + page[-2 * _EDGE_LINES :] for page in downwards)
    seen = Counter(key for lines in edges for key in set(map(_running_key, lines)))
    often = max(2, len(pages) // 3)  # left and right pages may differ

    def is_running(line: PrintedLine) -> bool:
        number = _PAGE_NUMBER.fullmatch(line.text)
        if number and int(number[1]) == line.page + 1:
            return True
        is_sentence = line.text.endswith(".") and not line.text.isupper()
        return seen[_running_key(line)] >= often and (not is_sentence or len(pages[line.page]) > 10)

    kept = []
    for page, downward in zip(pages, downwards, strict=True):
        running: set[int] = set()
        for edge in (downward, downward[::-1]):
            depth = next((index for index, line in enumerate(edge) if not is_running(line)), len(edge))
            while 0 < depth < len(edge) and _are_rows_of_a_table(page, edge[depth - 1], edge[depth]):
                depth -= 1
            if depth <= _EDGE_LINES:  # a deeper likeness is a form or a table, not a header
                running.update(map(id, edge[:depth]))
        kept.append([line for line in page if id(line) not in running])
    return kept if any(kept) else pages


def _are_rows_of_a_table(page: list[PrintedLine], outer: PrintedLine, inner: PrintedLine) -> bool:
    """A table may repeat its header on each page, and rows of figures all look alike."""
    if abs(outer.y - inner.y) > 3 * inner.size:
        return False
    first, second = (
        sorted((part.left, part.right) for line in page if abs(line.y - y) < 2 for part in parts_of(line))
        for y in (outer.y, inner.y)
    )
    return len(first) == len(second) > 1 and all(
        abs(a - c) < 2 or abs(b - d) < 2 or abs(a + b - c - d) < 4
        for (a, b), (c, d) in zip(first, second, strict=True)
    )


def _running_key(line: PrintedLine) -> tuple[str, int]:
    return re.sub(r"\d+", "#", line.text), round(line.y / 4)
