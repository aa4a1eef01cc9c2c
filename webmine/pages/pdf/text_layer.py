"""The printed lines of a PDF page, from its text layer."""

import re
import unicodedata
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from statistics import median

from more_itertools import triplewise

from webmine.pages.pdf import right_to_left
from webmine.pages.pdf.glyphs import LINE_END_HYPHEN, Glyphs, accent_edits
from webmine.pages.pdf.reflow import PrintedLine
from webmine.pages.pdf.sheet import Rule, Sheet
from webmine.pages.pdf.tables import may_hold_table

_LINE = re.compile(
    rf"[^\s{LINE_END_HYPHEN}](?:[^\r\n{LINE_END_HYPHEN}]*[^\s{LINE_END_HYPHEN}])?{LINE_END_HYPHEN}?"
)
_SPACES = re.compile(r" (?<=\S ) *(?=\S)")  # a pattern that opens with a plain character is found faster
_SPACES_OR_BLANK = re.compile(r"(?<=\S) *(?:_{3,}|\.{5,}) *(?=[^\s_.])|(?<=\S) +(?=\S)")
_AT_NUMBER = re.compile(r"^\d{1,4} | (?=\d{1,4}$)")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ue000-\uf8ff\ufeff\ufffd\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_WIDE_GAP = 0.7  # of the height of the type; TeX's columns are one such height apart
_CELL_GAP = 1.3  # more than two spaces of a typewriter
_WIDEST_TYPE = 0.7  # the room that a character takes, in its heights
_LOOSE = 1.25  # times the room that a character takes in the page's closer lines
_LEAST_COLUMN = 15  # characters
_SAMPLED = 5  # every fifth line is searched for a gutter, since measuring each word is costly


def read_lines(sheet: Sheet, is_form: bool) -> list[PrintedLine]:
    """The lines in the order in which they are drawn. A right-to-left page is measured from its right."""
    glyphs = Glyphs(sheet.layer)
    edits = accent_edits(glyphs)
    if right_to_left.RIGHT_TO_LEFT.search(glyphs.text):
        return _lines_by_place(glyphs, edits, sheet.height, sheet.number)
    return _lines_as_drawn(glyphs, edits, sheet, is_form)


def clean(text: str) -> str:
    """The text with single spaces, plain letters for ligatures, and nothing unprintable."""
    if not (text.isascii() and text.isprintable()):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = _UNPRINTABLE.sub("", text).replace(LINE_END_HYPHEN, "-")
    return " ".join(text.split())


def _lines_as_drawn(glyphs: Glyphs, edits: dict[int, str], sheet: Sheet, is_form: bool) -> list[PrintedLine]:
    height, number = sheet.height, sheet.number

    def line_of(start: int, end: int) -> PrintedLine:
        text = glyphs.text[start:end]
        if edits:
            text = "".join(edits.get(at, character) for at, character in enumerate(text, start))
            kept = [at for at in range(start, end) if edits.get(at, glyphs.text[at]).strip()] or [start]
            start, end = kept[0], kept[-1] + 1
        left, bottom, right, top = glyphs.bounds(start, end - 1)
        return PrintedLine(clean(text), left, right, height - bottom, top - bottom, number)

    spans = [match.span() for match in _LINE.finditer(glyphs.text)]
    drawn = [line_of(start, end) for start, end in spans]
    if is_form or _are_side_by_side(drawn) or _has_gutter(glyphs, spans):
        gaps = {
            at: _wide_gaps(glyphs, *span, _SPACES_OR_BLANK if is_form else _SPACES)
            for at, span in enumerate(spans)
        }
    else:
        gaps = _likely_gaps(glyphs, spans, drawn)

    def cut(walls: list[Rule]) -> list[PrintedLine]:
        lines: list[PrintedLine] = []
        for at, (line, (start, end)) in enumerate(zip(drawn, spans, strict=True)):
            if not line.text:
                continue
            if cuts := gaps.get(at, []) + (_ruled_gaps(glyphs, start, end, line, walls) if walls else []):
                edges = [start, *(edge for gap in sorted(dict(cuts).items()) for edge in gap), end]
                line.pieces = tuple(piece for piece in map(line_of, edges[::2], edges[1::2]) if piece.text)
            if lines and _is_same_row(lines[-1], line):
                lines[-1] = _continued(lines[-1], line)
            else:
                lines.append(line)
        return lines

    lines = cut([])
    is_ruled = sum(map(bool, gaps.values())) > 1 and may_hold_table(lines) and sheet.rules.down
    return cut(sheet.rules.down) if is_ruled else lines


def _wide_gaps(
    glyphs: Glyphs, start: int, end: int, spaces: re.Pattern[str] = _SPACES
) -> list[tuple[int, int]]:
    """The spaces between two positions that are too wide to be those of a sentence, or that lead back."""
    found = (space.span() for space in spaces.finditer(glyphs.text, start, end))
    return [(first, last) for first, last in found if glyphs.gap(first - 1, last) > _WIDE_GAP]


def _likely_gaps(
    glyphs: Glyphs, spans: list[tuple[int, int]], lines: list[PrintedLine]
) -> dict[int, list[tuple[int, int]]]:
    """Search the lines that are loose or numbered, and go on from each very wide gap as through a table."""
    room = [(line.right - line.left) / (len(line.text) * line.size or 1) for line in lines]
    long = [at for at, line in enumerate(lines) if len(line.text) > _LEAST_COLUMN]
    close = sorted(long, key=room.__getitem__)[len(long) // 4 :][:1]
    most = min([_WIDEST_TYPE, *(_LOOSE * room[at] for at in close)])
    numbered = [at for at, line in enumerate(lines) if line.text[:1].isdigit() or line.text[-1:].isdigit()]
    gaps = {at: _gaps_at_numbers(glyphs, *spans[at]) for at in numbered}
    loose = close + [at for at, each in enumerate(room) if not 0 < each < most]
    wide = cache(lambda at: _wide_gaps(glyphs, *spans[at]))
    has_cells = cache(lambda at: any(glyphs.gap(first - 1, last) > _CELL_GAP for first, last in wide(at)))
    waiting = list(filter(has_cells, loose))
    found: dict[int, list[tuple[int, int]]] = {}
    while waiting:
        if (at := waiting.pop()) not in found and 0 <= at < len(lines):
            found[at] = wide(at)
            if has_cells(at):
                waiting += range(at - 2, at + 3)
    # In justified typing, nearly all that follows a wide gap goes on with a sentence.
    cells = [glyphs.text[last] for each in found.values() for _, last in each]
    is_justified = sum(map(str.islower, cells)) > 0.6 * len(cells) and not _line_up(glyphs, found)
    return gaps if is_justified else gaps | found


def _line_up(glyphs: Glyphs, gaps: dict[int, list[tuple[int, int]]]) -> bool:
    """Whether gaps end at one place in three lines that are close together."""
    edges = {at: {round(glyphs.box(last).left) for _, last in each} for at, each in gaps.items() if each}
    return any(c - a < 8 and edges[a] & edges[b] & edges[c] for a, b, c in triplewise(sorted(edges)))


def _gaps_at_numbers(glyphs: Glyphs, start: int, end: int) -> list[tuple[int, int]]:
    found = _AT_NUMBER.finditer(glyphs.text[start:end])
    spaces = [(start + space.end() - 1, start + space.end()) for space in found]
    return [(first, last) for first, last in spaces if glyphs.gap(first - 1, last) > _WIDE_GAP]


def _ruled_gaps(
    glyphs: Glyphs, start: int, end: int, line: PrintedLine, walls: list[Rule]
) -> list[tuple[int, int]]:
    """The spaces, however narrow, through which a table's rule runs."""
    middle = line.y - line.size / 2
    places = [
        wall.at for wall in walls if line.left < wall.at < line.right and wall.start < middle < wall.end
    ]
    spaces = [space.span() for space in _SPACES.finditer(glyphs.text, start, end)] if places else []
    edges = ((glyphs.box(first - 1).right - 1, glyphs.box(last).left + 1) for first, last in spaces)
    return [span for span, (a, b) in zip(spaces, edges, strict=True) if any(a < x < b for x in places)]


def _are_side_by_side(lines: list[PrintedLine]) -> bool:
    """Whether a long line starts to the right of where many others end."""
    long = [line for line in lines if len(line.text) > _LEAST_COLUMN]
    ends = sorted(line.right for line in long)
    return any(line.left > ends[len(ends) // 5] for line in long)


def _has_gutter(glyphs: Glyphs, spans: list[tuple[int, int]]) -> bool:
    """Whether three lines in a row have wide gaps one below the other, and few others."""

    def edges(start: int, end: int) -> set[int]:
        gaps = _wide_gaps(glyphs, start + _LEAST_COLUMN, end - _LEAST_COLUMN)
        if any(second[0] - first[1] < _LEAST_COLUMN for first, second in pairwise(gaps)):
            return set()
        return {round(glyphs.box(last).left) for _, last in gaps}

    long = [(start, end) for start, end in spans if end - start > 2 * _LEAST_COLUMN]
    for index in range(0, len(long) - 2, _SAMPLED if len(long) > 5 * _SAMPLED else 1):
        shared = edges(*long[index])
        if shared and (shared := shared & edges(*long[index + 1])) and shared & edges(*long[index + 2]):
            return True
    return False


def _is_same_row(first: PrintedLine, second: PrintedLine) -> bool:
    """PDFium starts a new line at a superscript."""
    return abs(first.y - second.y) < 0.6 * first.size and -1 < second.left - first.right < first.size


def _continued(first: PrintedLine, second: PrintedLine) -> PrintedLine:
    gap = second.left - first.right
    line = replace(
        first, text=first.text + ("" if gap < second.size / 6 else " ") + second.text, right=second.right
    )
    before, after = first.pieces or (first,), second.pieces or (second,)
    if gap > _WIDE_GAP * first.size:
        line.pieces = before + after
    elif first.pieces or second.pieces:
        line.pieces = (*before[:-1], _continued(before[-1], after[0]), *after[1:])
    return line


def _lines_by_place(glyphs: Glyphs, edits: dict[int, str], height: float, number: int) -> list[PrintedLine]:
    is_mirrored = right_to_left.is_mostly_right_to_left(glyphs.text)

    def line_of(clusters: list[right_to_left.Cluster]) -> PrintedLine:
        text = clean(right_to_left.in_reading_order(clusters, is_mirrored))
        left, right = clusters[0].left, clusters[-1].right
        y, size = median(each.baseline for each in clusters), median(each.size for each in clusters)
        return PrintedLine(
            text, *((-right, -left) if is_mirrored else (left, right)), height - y, size, number
        )

    def is_wide_gap(cluster: right_to_left.Cluster) -> bool:
        return cluster.text == " " and cluster.right - cluster.left > _WIDE_GAP * cluster.size

    lines = []
    for row in right_to_left.rows(glyphs, edits):
        line = line_of(row)
        pieces = [line_of(list(run)) for is_gap, run in groupby(row, is_wide_gap) if not is_gap]
        if len(pieces) > 1:
            line.pieces = tuple(
                sorted((piece for piece in pieces if piece.text), key=lambda piece: piece.left)
            )
        if line.text:
            lines.append(line)
    return lines
