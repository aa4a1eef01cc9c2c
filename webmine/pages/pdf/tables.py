"""Find a page's tables by the places of their cells, in whatever order the file draws them.

A table is ruled, or is a run of rows with white strips between their cells. Columns of prose have such strips
too, and lists and justified text have them here and there: `_is_table` tells them apart.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise
from statistics import fmean, median, median_high

from webmine.pages.pdf.columns import is_long, is_prose, runs_on
from webmine.pages.pdf.reflow import PrintedLine, joined, level_rows, parts_of
from webmine.pages.pdf.sheet import Rules

Row = list[PrintedLine]  # from left to right
Cells = dict[int, PrintedLine]  # of one printed line, by their column
_Strips = list[tuple[float, float]]  # the left and right of each column

_MARKER = re.compile(r"\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.):]|\[\d+\]|\d{1,3}|\d(?:\.\d+)+|\S")
_MARGIN_LETTERS = frozenset("ABCDEFGHc")  # of law reports
_TIGHT, _FAR, _FARTHEST = 1.35, 3.3, 5  # steps from line to line, in heights of the type
_SLACK = 3  # points
_MOST_COLUMNS = 60


def with_tables(lines: list[PrintedLine], rules: Rules) -> list[PrintedLine]:
    """The lines of one page or column, with a line for each row of a table."""
    level = level_rows(lines)
    rows = [sorted((part for line in row for part in parts_of(line)), key=_left) for row in level]
    drawn = {id(part): at for at, line in enumerate(lines) for part in parts_of(line)}
    tables = list(_ruled_tables(rows, rules))
    for start, end, _ in tables:
        rows[start:end] = [[] for _ in range(start, end)]
    for start, end, table in [*tables, *_spaced_tables(rows, rules, drawn)]:
        taken = {id(line) for row in level[start:end] for line in row}
        lines = [line for line in lines if id(line) not in taken]
        if sum(below.y < above.y - above.size for above, below in pairwise(lines)) > 0.3 * len(lines):
            lines.sort(key=lambda line: line.y)
        at = next((at for at, line in enumerate(lines) if line.y > table[0].y), len(lines))
        lines[at:at] = table
    return lines


def may_hold_table(lines: list[PrintedLine]) -> bool:
    """A quick test: cells that line up in three rows, or in two that surely go on with no sentence."""
    found: dict[tuple[int, int], tuple[int, float]] = {}  # for each edge, its last row and its evidence
    for at, row in enumerate(level_rows(lines)):
        if len(row) == 1 and not row[0].pieces:
            continue
        for before, cell in pairwise(sorted((part for line in row for part in parts_of(line)), key=_left)):
            is_wide = cell.left - before.right > 1.7 * cell.size
            edges = [cell.left, (cell.left + cell.right) / 2, *[cell.right] * cell.text[-1].isdigit()]
            for edge in enumerate(round(x / 2) for x in edges):
                last, evidence = found.get(edge, (0, 0))
                evidence = evidence * (at - last <= (12 if is_wide else 1))
                found[edge] = at, evidence + (1.5 if is_wide and not cell.text[0].islower() else 1)
                if found[edge][1] >= 3:
                    return True
    return False


def _left(line: PrintedLine) -> float:
    return line.left


def _step(above: Row | Cells, below: Row | Cells) -> float:
    first, second = (next(iter(row.values() if isinstance(row, dict) else row)) for row in (above, below))
    return (second.y - first.y) / max(first.size, second.size, 1)


def _ruled_tables(rows: list[Row], rules: Rules) -> Iterator[tuple[int, int, list[PrintedLine]]]:
    def walls(row: Row) -> list[float]:
        middle = row[0].y - row[0].size / 2
        found = _distinct([rule.at for rule in rules.down if rule.start < middle < rule.end])
        return found if len(found) > 2 and found[0] - _SLACK < row[0].left <= row[-1].left < found[-1] else []

    walled = list(map(walls, rows))
    for is_walled, run in groupby(range(len(rows)), lambda at: bool(walled[at])):
        places = list(run)
        edges = _distinct(sorted(x for at in places for x in walled[at][:-1]))
        if not is_walled or len(edges) > _MOST_COLUMNS:
            continue

        def column(part: PrintedLine, own: list[float], edges: list[float] = edges) -> int:
            return bisect(edges, own[max(bisect(own, part.left + 1) - 1, 0)]) - 1

        printed = [_cells(rows[at], [column(part, walled[at]) for part in rows[at]]) for at in places]
        groups = _grouped(printed, [_is_ruled_off(*pair, rules) for pair in pairwise(printed)])
        is_frame = len(groups) < 3 and max(map(len, groups)) > 12  # round columns of prose
        if len(groups) > 1 and not is_frame and len({key for cells in printed for key in cells}) > 1:
            yield places[0], places[-1] + 1, _written(_with_rows_apart(groups))


def _distinct(places: list[float]) -> list[float]:
    return places[:1] + [second for first, second in pairwise(places) if second - first > _SLACK]


def _cells(row: Row, columns: list[int]) -> Cells:
    runs = groupby(zip(columns, row, strict=True), lambda pair: pair[0])
    return {column: joined([part for _, part in run]) for column, run in runs}


def _is_ruled_off(above: Cells, below: Cells, rules: Rules) -> bool:
    upper, lower = above[max(above)], below[max(below)]
    first, last = (bisect(rules.across, (line.y - line.size / 2,)) for line in (upper, lower))
    return any(
        rule.start < lower.left + _SLACK and lower.right - _SLACK < rule.end
        for rule in rules.across[first:last]
    )


def _grouped(printed: list[Cells], breaks: list[bool]) -> list[list[Cells]]:
    starts = [0, *(at for at, is_break in enumerate(breaks, 1) if is_break), len(printed)]
    return [printed[start:end] for start, end in pairwise(starts)]


def _spaced_tables(
    rows: list[Row], rules: Rules, drawn: dict[int, int]
) -> Iterator[tuple[int, int, list[PrintedLine]]]:
    start = done = 0
    while start < len(rows):
        end, strips = start, list[tuple[float, float]]()
        while end < len(rows) and len(rows[start]) > 1 and (wider := _taking_in(strips, rows[end])):
            is_alike = len(rows[end - 1]) == len(rows[end]) == len(strips)
            if end > start and _step(rows[end - 1], rows[end]) > (_FARTHEST if is_alike else _FAR):
                break
            end, strips = end + 1, wider
        first, following = start, max(end, start + 1)
        while end > start and len(rows[end - 1]) == 1 and not _hangs_on(rows, end - 2, end - 1, strips):
            end -= 1
        while end > start and first > done and _hangs_on(rows, first, first - 1, strips):
            first -= 1
        if end - first > 1 and (table := _read_spaced(rows, first, end, rules, drawn)):
            yield first, end, table
            done = end
        start = following


def _taking_in(strips: _Strips, row: Row) -> _Strips | None:
    """The columns with one more row. None if a cell lies across two, or two that are far apart share one."""
    wider: _Strips = []
    for left, right in sorted([*strips, *((part.left, part.right) for part in row)]):
        if wider and left < wider[-1][1] + _SLACK:
            wider[-1] = wider[-1][0], max(wider[-1][1], right)
        else:
            wider.append((left, right))
    old = [_column_at(wider, left) for left, _ in strips]
    are_two = (
        _column_at(wider, a.left) == _column_at(wider, b.left) and b.left - a.right > 3 * a.size
        for a, b in pairwise(row)
    )
    return wider if row and len(set(old)) == len(old) < _MOST_COLUMNS and not any(are_two) else None


def _column_at(strips: _Strips, left: float) -> int:
    return bisect(strips, left, key=lambda strip: strip[0]) - 1


def _hangs_on(rows: list[Row], inner: int, outer: int, strips: _Strips) -> bool:
    """Whether a line of one piece at the table's edge is a part of the cell beside it."""
    if len(rows[outer]) != 1 or len(wider := _taking_in(strips, rows[outer]) or []) != len(strips):
        return False
    line, step = rows[outer][0], abs(_step(rows[inner], rows[outer]))
    is_inside, goes_on = _column_at(wider, line.left) > 0, outer > inner and line.text[0].islower()
    return step < (0.8, _TIGHT, 2)[is_inside + goes_on]


def _read_spaced(
    rows: list[Row], start: int, end: int, rules: Rules, drawn: dict[int, int]
) -> list[PrintedLine] | None:
    strips: _Strips = []
    for row in rows[start:end]:
        strips = _taking_in(strips, row) or strips
    strips = _without_stray_headers(strips, rows[start:end])
    printed = [_cells(row, [_column_at(strips, part.left) for part in row]) for row in rows[start:end]]
    ruled = [_is_ruled_off(*pair, rules) for pair in pairwise(printed)]
    groups = _rows_of(printed, ruled)
    columns = [[cells[key] for cells in printed if key in cells] for key in range(len(strips))]
    around = [
        (rows[at], rows[inner]) for at, inner in ((start - 1, start), (end, end - 1)) if 0 <= at < len(rows)
    ]
    beside = [part for row, inner in around if row and abs(_step(row, inner)) < _TIGHT for part in row]
    order = [
        _column_at(strips, part.left)
        for part in sorted(chain(*rows[start:end]), key=lambda part: drawn[id(part)])
    ]
    if not all(columns):
        return None
    if sum(ruled) < 2 and _is_running_text(columns, beside, order == sorted(order)):
        return None
    return (
        _written(groups)
        if _is_table(columns, groups, sum(ruled) > 1 or (ruled[:1] == [True] and len(groups) == 2))
        else None
    )


def _without_stray_headers(strips: _Strips, rows: list[Row]) -> _Strips:
    """A header may be set to the left of its column of figures, or in the middle above short words."""
    head, body = (
        {_column_at(strips, part.left) for row in some for part in row} for some in (rows[:1], rows[1:])
    )
    kept = strips[:1]
    for at in range(1, len(strips)):
        is_one = (
            {at - 1, at} <= head ^ body and (at in head) != (at - 1 in head) and kept[-1] == strips[at - 1]
        )
        kept[-1:] = [(kept[-1][0], strips[at][1])] if is_one else [kept[-1], strips[at]]
    return kept


def _rows_of(printed: list[Cells], ruled: list[bool]) -> list[list[Cells]]:
    """A cell may have several lines. Rules part the rows, or else wider spaces, or else the wording."""
    steps, pitch = [_step(*pair) for pair in pairwise(printed)], _pitch(printed)
    spaced = [step > 1.2 * pitch for step in steps]
    for breaks in (ruled, spaced):
        if sum(breaks) > 1:
            return _with_rows_apart(_grouped(printed, breaks))
    return _grouped(printed, list(map(max, ruled, spaced, _openings(printed))))


def _pitch(printed: list[Cells]) -> float:
    """The least step from line to line within a column."""
    last: dict[int, Cells] = {}
    steps = []
    for cells in printed:
        steps += [_step(last[key], cells) for key in cells if key in last]
        last |= dict.fromkeys(cells, cells)
    return min(steps, default=1)


def _openings(printed: list[Cells]) -> list[bool]:
    """For each line but the first, whether it opens a row."""
    pitch, openings = _pitch(printed), []
    are_all_small = len(printed) > 2 and all(0 in cells and _is_small(cells[0]) for cells in printed[1:])
    for above, cells, below in zip(printed, printed[1:], [*printed[2:], {}], strict=False):
        small = {key for key, cell in cells.items() if _is_small(cell)}
        is_in_middle = _step(above, cells) < 0.75 * pitch  # of a tall row
        if is_in_middle or (above.keys() == {0} and 0 in small and not _is_small(above[0])):
            openings.append(False)
        elif 0 not in above and 0 in cells:
            openings.append(not above.keys() <= small or _is_small(above[min(above)]))
        elif 0 not in cells and len(cells) == 1 and not small:
            [(key, cell)] = cells.items()
            heads_next = key in below and _is_small(below[key]) and 0 in below
            is_centred = bool(below) and _step(cells, below) < 0.75 * pitch
            openings.append(heads_next or is_centred or not any(map(str.isalpha, cell.text)))
        else:
            is_like_above = 0 in cells and len(cells) > 1 and (are_all_small or _is_small(above[0]))
            openings.append(small != cells.keys() or is_like_above or not cells.keys() <= above.keys())
    return openings


def _is_small(cell: PrintedLine) -> bool:
    return cell.text[0].islower() or cell.text[0] == "("


def _with_rows_apart(groups: list[list[Cells]]) -> list[list[Cells]]:
    """The lines between two rules are one row, unless several of them begin as the first does."""
    rows = []
    for group in groups:
        first, openings = group[0], _openings(group)
        alike = [cells for cells, opens in zip(group[1:], openings, strict=True) if opens and len(cells) > 1]
        changes = {
            (key, _is_small(each[key]), each[key].text[0].isdigit())
            for each in alike
            for key in each
            if key in first
        }
        wraps = any(is_small and not _is_small(first[key]) for key, is_small, _ in changes)
        has_figures = any(is_figure and first[key].text[0].isdigit() for key, _, is_figure in changes)
        are_rows = len(first) > 1 and (has_figures or (len(alike) > 1 and not wraps))
        rows += _grouped(group, openings) if are_rows else [group]
    return rows


def _is_running_text(columns: list[list[PrintedLine]], beside: Row, is_drawn_by_columns: bool) -> bool:
    """`beside` has the lines just above and below."""
    long = [column for column in columns if is_long(column)]
    prose = [column for column in long if len(column) > 1 and is_prose(column)]
    if len(prose) > 1 and prose[0] is columns[0]:
        return True
    for column in filter(runs_on, long):  # it begins above the table, or ends below it
        left, right = min(map(_left, column)), max(cell.right for cell in column)
        if any(abs(part.left - left) < _SLACK and part.right < right + 5 * part.size for part in beside):
            return len(prose) > 0 or column is columns[0]
    # An index or a list of references runs down one column, and on in the next.
    widths = [max(cell.right for cell in column) - min(map(_left, column)) for column in columns]
    is_tall = len(long) == len(columns) < 4 and len(columns[0]) > 25 and max(widths) < 1.3 * min(widths)
    return is_drawn_by_columns and (is_tall or (all(map(runs_on, columns)) and len(long) == len(columns)))


def _is_table(columns: list[list[PrintedLine]], groups: list[list[Cells]], is_ruled: bool) -> bool:
    filled = [len({key for cells in group for key in cells}) for group in groups]
    is_full, rows = min(filled) == len(columns), sum(count > 1 for count in filled)
    if rows < max(2 if is_full and (is_ruled or len(columns) > 2) else 3, 0.6 * len(groups)):
        return False
    has_bullets = all(cell.text[0] in "•▪●◦" for column in columns for cell in column[1:2])
    is_list = fmean(bool(_MARKER.fullmatch(cell.text)) for cell in columns[0]) > 0.9
    is_list |= fmean(cell.text in _MARGIN_LETTERS for cell in columns[-1]) > 0.6
    is_index = any(". . . ." in cell.text or "......" in cell.text for cell in columns[0] + columns[1])
    if has_bullets or is_index or (is_list and (len(columns) == 2 or (len(columns) == 3 and not is_full))):
        return False
    aligned = [_aligned_share(column) for column in columns]
    if is_ruled and rows > 2:
        return median(aligned) >= 0.6
    # The gaps of justified text line up by chance, and the words after them go on with a sentence.
    firsts = [{key: cell for cells in group[::-1] for key, cell in cells.items()} for group in groups]
    small = fmean(cell.text[0].islower() for cells in firsts for key, cell in cells.items() if key)
    if rows > 2 and small < 1 / 3:
        return median(aligned) >= 0.6 and sum(filled) >= 0.5 * len(columns) * len(groups)
    if rows > 3:
        return min(aligned) >= 0.75
    gaps = [b.left - a.right for group in groups for cells in group for a, b in pairwise(cells.values())]
    is_roomy = max(gaps, default=0) > 2.5 * columns[0][0].size
    return is_full and is_roomy and min(aligned) == 1 and (rows > 2 or is_ruled or not small)


def _aligned_share(column: list[PrintedLine]) -> float:
    """Of the cells that share an edge or their middle. Words flush right are those of justified text."""
    edges = [[cell.left for cell in column], [(cell.left + cell.right) / 2 for cell in column]]
    if sum(cell.text[0].islower() for cell in column) < len(column) / 2:
        edges.append([cell.right for cell in column])
    most = max(sum(abs(x - usual) < 1.5 for x in edge) for edge in edges for usual in [median_high(edge)])
    return most / len(column) if most > 1 else 0


def _written(groups: list[list[Cells]]) -> list[PrintedLine]:
    """A line for each row, as wide as the table, with a tab between its cells."""
    every = [cell for group in groups for cells in group for cell in cells.values()]
    keys = sorted({key for group in groups for cells in group for key in cells})
    left, right = min(map(_left, every)), max(cell.right for cell in every)
    rows = []
    for group in groups:
        texts = (" ".join(cells[key].text for cells in group if key in cells) for key in keys)
        first, text = next(iter(group[0].values())), "\t".join(texts).rstrip()
        rows.append(replace(first, text=text, left=left, right=right, pieces=(), cells=len(keys)))
    return rows
