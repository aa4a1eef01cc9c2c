"""Tables of data with the column of each cell, and the rows and bullets whose order says nothing."""

from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter

import numpy as np

from webmine.pages.markup.dom import HEADINGS, LINE, PREFORMATTED, Dom, Ints, running_total

_STRUCTURE = HEADINGS | PREFORMATTED
_HEADER = ("th", "thead")
_MOST_LINES_IN_A_CELL = 3  # unless the table has a header
_LONGEST_CELL = 400  # characters; five times as many under a header
_LONGEST_HEADER = 60
_WIDEST_SPAN = 100
_MOST_GAPS = 200  # empty cells in a row that are written out


def lay_out_tables(dom: Dom, separators: list[str]) -> None:
    """Fill `dom.tables`, `columns` and `indents`, and make each row one line with a tab for each column."""
    if "table" not in dom.tag_numbers:
        return
    cells = np.flatnonzero(dom.has_tag(("td", "th")))
    starts, ends = dom.text_start[cells], dom.text_end[cells]
    breaks = running_total(dom.gaps >= LINE)
    lines = breaks[ends] - breaks[np.minimum(starts + 1, ends)] + 1
    lengths = dom.chars_before[ends] - dom.chars_before[starts]
    tables, structures, headers = (dom.has_tag(tags).cumsum() for tags in (["table"], _STRUCTURE, _HEADER))
    row_numbers = dom.has_tag(["tr"]).cumsum()[cells]
    for table in dom.find("table"):
        last = dom.end[table] - 1
        own = slice(*cells.searchsorted((table, last + 1)))
        if tables[last] > tables[table] or own.stop - own.start < 3 or _has_lines_of_code(dom, table):
            continue
        has_header = headers[last] > headers[table]
        longest = lengths[own].max()
        is_brief = longest <= _LONGEST_CELL and lines[own].max() <= _MOST_LINES_IN_A_CELL
        if structures[last] > structures[table] and not (has_header and is_brief):
            continue
        is_even = longest <= 5 * _LONGEST_CELL and (has_header or 4 * longest < lengths[own].sum())
        columns = _columns(dom, cells[own], row_numbers[own]) if is_brief or is_even else {}
        if any(columns.values()):
            dom.tables.append(table)
            dom.columns.update(columns)
            _separate(dom, columns, separators)


def _has_lines_of_code(dom: Dom, table: int) -> bool:
    """A row is written as one line, which such code cannot be."""
    start, end = dom.text_start[table], dom.text_end[table]
    code = start + np.flatnonzero(dom.preformatted[start:end])
    return any("\n" in dom.texts[each] or dom.texts[each].startswith(("  ", "\t")) for each in code.tolist())


def _columns(dom: Dom, cells: Ints, row_numbers: Ints) -> dict[int, int]:
    """The column of each cell that has text. A column without any text is only a spacer, and not counted."""
    places: dict[int, int] = {}
    covered_until: dict[int, int] = defaultdict(int)  # for a column, the first row that no cell above reaches
    group = -1
    filled = (dom.text_start[cells] < dom.text_end[cells]).tolist()
    entries = zip(row_numbers.tolist(), dom.parent[cells].tolist(), cells.tolist(), filled, strict=True)
    for (number, row), its_cells in groupby(entries, itemgetter(0, 1)):
        if covered_until and dom.parent[row] != group:  # a span ends with its <thead> or <tbody>
            covered_until.clear()
        column = 0
        for _, _, cell, has_text in its_cells:
            while covered_until and covered_until.get(column, 0) > number:
                column += 1
            if has_text:
                places[cell] = column
            attributes = dom.attributes[cell]
            width = min(_span(attributes["colspan"]) or 1, _WIDEST_SPAN) if "colspan" in attributes else 1
            if "rowspan" in attributes and column < _MOST_GAPS:
                group, until = dom.parent[row], number + (_span(attributes["rowspan"]) or len(cells))
                covered_until.update(dict.fromkeys(range(column, column + width), until))
            column += width
    rank = {column: place for place, column in enumerate(sorted(set(places.values())))}
    return {cell: rank[column] for cell, column in places.items()}


def _span(value: str | None) -> int:
    digits = (value or "").strip()[:6]
    return int(digits) if digits.isdecimal() else 1


def _separate(dom: Dom, columns: dict[int, int], separators: list[str]) -> None:
    cells = list(columns)
    last_row = last_column = 0
    entries = dom.parent[cells].tolist(), dom.text_start[cells].tolist(), dom.text_end[cells].tolist()
    for column, row, start, end in zip(columns.values(), *entries, strict=True):
        if row == last_row:
            separators[start] = "\t" * min(column - last_column, _MOST_GAPS)
        elif column:
            dom.indents[start] = "\t" * min(column, _MOST_GAPS)
            separators[start] = "\n" + dom.indents[start]
        for text in range(start + 1, end):
            if separators[text] == "\n":
                separators[text] = " "
        last_row, last_column = row, column


def unordered_listings(dom: Dom) -> list[list[list[str]]]:
    """Each run of such neighbours, outermost first, with the texts of each entry."""
    listings = []
    for parent in dom.find("ul", "menu", "table", "tbody"):
        entries = [child for child in dom.children(parent) if dom.text_end[child] > dom.text_start[child]]
        for can_move, run in groupby(entries, lambda entry: _can_move(dom, entry)):
            texts = [dom.texts[dom.text_start[entry] : dom.text_end[entry]] for entry in run]
            if can_move and len(texts) > 1:
                listings.append(texts)
    return listings


def _can_move(dom: Dom, entry: int) -> bool:
    """A row of headings, or one with a merged cell, speaks for the rows below it."""
    if dom.tags[entry] != "tr":
        return dom.tags[entry] == "li"
    cells = dom.children(entry)
    spans = {dom.attributes[cell].get(name) or "1" for cell in cells for name in ("rowspan", "colspan")}
    return spans == {"1"} and any(dom.tags[cell] == "td" for cell in cells)


def is_heading_row(dom: Dom, row: int) -> bool:
    """Whether it is a table row that is marked as headings, or whose texts are all short and bold."""
    if dom.tags[row] != "tr":
        return False
    if dom.tags[dom.parent[row]] == "thead":
        return True
    tags, texts = Counter(dom.tags[row : dom.end[row]]), dom.texts[dom.text_start[row] : dom.text_end[row]]
    is_marked = "head" in dom.classes[row].lower() or tags["b"] + tags["strong"] >= len(texts) > 1
    return tags["th"] > tags["td"] or (is_marked and all(len(text) <= _LONGEST_HEADER for text in texts))
