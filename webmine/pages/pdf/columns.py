"""Put the lines of a page with columns in reading order, in whatever order the file draws them.

A gutter is a strip that no line crosses, with running prose on both sides. What has no such prose keeps the
order in which it is drawn.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby, pairwise
from statistics import median
from typing import NamedTuple

from webmine.pages.pdf.reflow import PrintedLine, joined, parts_of

_MOST_GUTTERS = 6  # that are tried in one part of a page
_DEEPEST = 4  # columns within columns
_LEAST_LINE = 18  # characters in the usual line of a column
_SURELY_COLUMNS = 20  # lines on both sides together
_SLACK = 2  # points


class _Piece(NamedTuple):
    line: PrintedLine
    drawn: int  # the place in the drawing of the line that it is a part of


def in_reading_order(lines: list[PrintedLine]) -> list[PrintedLine]:
    """One page's lines, a column after another. Without columns, they stay as they are."""
    ends = [part.right for line in lines for part in line.pieces or [line] if len(part.text) >= _LEAST_LINE]
    if not ends or min(ends) > max(part.left for line in lines for part in line.pieces or [line]) + 1:
        return lines
    pieces = [_Piece(piece, drawn) for drawn, line in enumerate(lines) for piece in parts_of(line)]
    return _by_columns(pieces, count(1), _DEEPEST) or lines


def _by_columns(pieces: list[_Piece], numbers: Iterator[int], depth: int) -> list[PrintedLine] | None:
    """None if the pieces hold no columns."""
    downward = sorted(pieces, key=lambda piece: piece.line.y)
    for gutter in _gutters(pieces) if depth else []:
        found: list[PrintedLine] = []
        done = 0
        for start, end in _bands(downward, gutter):
            if _is_river(downward, start, end, gutter):
                continue
            if columns := _read_band(downward[start:end], gutter, numbers, depth):
                above = downward[done:start]
                found += (_by_columns(above, numbers, depth - 1) or _as_drawn(above)) + columns
                done = end
        if found:
            return found + (_by_columns(downward[done:], numbers, depth - 1) or _as_drawn(downward[done:]))
    return None


def _gutters(pieces: list[_Piece]) -> list[float]:
    """The places just before an edge at which several lines start, with room for a column to the left."""
    starts = Counter(round(piece.line.left) for piece in pieces)
    first_end = min(
        (piece.line.right for piece in pieces if len(piece.line.text) >= _LEAST_LINE), default=None
    )
    shared = [x for x, lines in starts.most_common() if lines > 1 and first_end is not None and x > first_end]
    return sorted(x - _SLACK for x in shared[:_MOST_GUTTERS])


def _bands(downward: list[_Piece], gutter: float) -> Iterator[tuple[int, int]]:
    """The stretches in which nothing crosses the gutter, without the headings and tables between them."""
    crossing = [index for index, (line, _) in enumerate(downward) if line.left < gutter < line.right]
    for above, below in pairwise([-1, *crossing, len(downward)]):
        if below - above <= 5:
            continue
        band = downward[above + 1 : below]
        size = median(piece.line.size for piece in band)
        step = _usual_step(band, gutter) or size
        gaps = [0.0, *(second.line.y - first.line.y for first, second in pairwise(band)), 0.0]
        cuts = [index for index, gap in enumerate(gaps) if gap > 1.4 * step]
        start = 0
        for first, last in pairwise([0, *cuts, len(band)]):
            block = band[first:last]
            left, right = _sides(block, gutter)
            is_heading = not (left and right) and min(piece.line.size for piece in block) > 1.1 * size
            is_edge = first == 0 or last == len(band)
            is_stray = is_edge and max(gaps[first], gaps[last]) > 2.2 * step
            is_apart = len(block) <= 3 and (is_heading or is_stray) and _is_alone(band, first, last, gutter)
            if is_apart or _is_table(left, right, is_edge):
                yield above + 1 + start, above + 1 + first
                start = last
        yield above + 1 + start, below


def _is_table(left: list[_Piece], right: list[_Piece], is_edge: bool) -> bool:
    """Whether a block is drawn by rows, and does not run on: on one side, if it opens or closes its band."""
    if len(left) < 3 or {piece.drawn for piece in left} != {piece.drawn for piece in right}:
        return False
    sides = [runs_on(rows) and is_long(rows) for rows in (_rows(left), _rows(right))]
    return not sides[0] and (is_edge or not sides[1])


def _is_river(downward: list[_Piece], start: int, end: int, gutter: float) -> bool:
    """Justified text has gaps that line up by chance: for a few lines, within a paragraph or among others."""
    band = downward[start:end]
    rows = sum(len({round(piece.line.y) for piece in side}) for side in _sides(band, gutter))
    if not band or rows >= _SURELY_COLUMNS:
        return not band
    step = _usual_step(band, gutter)
    seams = [downward[index - 1 : index + 1] for index in (start, end) if 0 < index < len(downward)]
    in_paragraph = any(
        below.y - above.y < 1.2 * step and abs(below.size - above.size) < 0.05 * above.size
        for (above, _), (below, _) in seams
    )
    scraps = sum(len(piece.line.text) < _LEAST_LINE for piece in band)
    return in_paragraph or scraps > 0.3 * len(band)


def _is_alone(band: list[_Piece], first: int, last: int, gutter: float) -> bool:
    """Whether both columns break off for this block, which is not so beside a picture or a short column."""
    neighbours = [part for part in (band[max(0, first - 8) : first], band[last : last + 8]) if part]
    return all(all(_sides(part, gutter)) for part in neighbours)


def _usual_step(band: list[_Piece], gutter: float) -> float:
    steps = [b.line.y - a.line.y for side in _sides(band, gutter) for a, b in pairwise(side)]
    return median([step for step in steps if step > _SLACK] or [0])


def _sides(pieces: list[_Piece], gutter: float) -> tuple[list[_Piece], list[_Piece]]:
    return [p for p in pieces if p.line.left < gutter], [p for p in pieces if p.line.left >= gutter]


def _read_band(
    band: list[_Piece], gutter: float, numbers: Iterator[int], depth: int
) -> list[PrintedLine] | None:
    left, right = _sides(band, gutter)
    if len(left) < 3 or not right:
        return None
    is_drawn_in_order = max(piece.drawn for piece in left) < min(piece.drawn for piece in right)
    first = _as_drawn(left) if is_drawn_in_order else _rows(left)
    if not is_drawn_in_order and (not is_prose(first) or _is_drawn_by_cells(band, gutter)):
        return None
    further = _by_columns(right, numbers, depth - 1)
    second = further or (_as_drawn(right) if is_drawn_in_order else _rows(right))
    are_alike = 0.4 * _width(first) < _width(second) < 2.5 * _width(first)
    if not further and not (are_alike and (is_drawn_in_order or is_prose(second))):
        return None
    size = median(line.size for line in first + second)
    body: list[PrintedLine] = []
    notes: list[PrintedLine] = []
    for lines in (first, second):
        number, end = next(numbers), _start_of_footnotes(lines, size)
        body += [replace(line, column=line.column or number) for line in lines[:end]]
        notes += [replace(line, column=0) for line in lines[end:]]
    return body + notes


def _start_of_footnotes(lines: list[PrintedLine], size: float) -> int:
    """Footnotes are smaller lines after a gap at a column's foot, the first of which opens with a mark."""
    end = len(lines)
    while end and lines[end - 1].size < 0.93 * size:
        end -= 1
    if (
        0 < end < len(lines)
        and lines[end].y - lines[end - 1].y > 1.2 * size
        and not lines[end].text[0].isalpha()
    ):
        return end
    return len(lines)


def is_prose(lines: list[PrintedLine]) -> bool:
    """Whether the lines are long, are mostly wrapped at one margin, and continue each other's sentences."""
    if not is_long(lines) or _width(lines) <= 0:
        return False
    margin = max(line.right for line in lines)
    wrapped = sum(
        line.right + (line.right - line.left) / len(line.text) * (len(below.text.split()[0]) + 8) > margin
        for line, below in pairwise(lines)
    )
    return wrapped >= 0.5 * (len(lines) - 1) and runs_on(lines)


def is_long(lines: list[PrintedLine]) -> bool:
    return median(len(line.text) for line in lines) >= _LEAST_LINE


def runs_on(lines: list[PrintedLine]) -> bool:
    """Cells of a table tend to open with a capital or a figure, and wrapped lines with neither."""
    return sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines) >= 0.25 * len(lines)


def _width(lines: list[PrintedLine]) -> float:
    return max(line.right for line in lines) - min(line.left for line in lines)


def _is_drawn_by_cells(band: list[_Piece], gutter: float) -> bool:
    """A table with prose in its cells is drawn a cell at a time, and the cells of a row start level."""
    drawn = sorted(band, key=lambda piece: (piece.drawn, piece.line.left))
    cells = [list(cell) for _, cell in groupby(drawn, key=lambda piece: piece.line.left < gutter)]
    if len(cells) < 4 or sum(len(_rows(cell)) > 1 for cell in cells) < len(cells) / 3:
        return False
    level = sum(
        abs(a[0].line.y - b[0].line.y) < _SLACK for a, b in zip(cells[::2], cells[1::2], strict=False)
    )
    return level >= 0.75 * (len(cells) // 2)


def _rows(pieces: list[_Piece]) -> list[PrintedLine]:
    """The lines that the pieces of one column make, from the top down."""
    rows: list[list[PrintedLine]] = []
    for line, _ in sorted(pieces, key=lambda piece: piece.line.y):
        if not rows or line.y - rows[-1][0].y > 0.6 * max(line.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(line)
    return [joined(sorted(row, key=lambda line: line.left)) for row in rows]


def _as_drawn(pieces: list[_Piece]) -> list[PrintedLine]:
    """The lines in the file's own order, but for what it draws late and above all else, such as a title."""
    drawn = groupby(
        sorted(pieces, key=lambda piece: (piece.drawn, piece.line.left)), lambda piece: piece.drawn
    )
    lines = [joined([piece.line for piece in parts]) for _, parts in drawn]
    upward = [at for at in range(1, len(lines)) if lines[at].y < lines[at - 1].y - 0.9 * lines[at].size]
    if len(upward) > 0.3 * len(lines):
        return _rows(pieces)
    ordered: list[PrintedLine] = []
    for start, end in pairwise([0, *upward, len(lines)]):
        is_above = ordered and lines[end - 1].y < ordered[0].y - _SLACK
        ordered = lines[start:end] + ordered if is_above else ordered + lines[start:end]
    return ordered
