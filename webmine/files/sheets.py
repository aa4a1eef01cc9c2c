"""The cells of a text, CSV, Excel or Parquet file, as strings. tables.py gives them their meaning."""

import csv
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from zipfile import BadZipFile

from w3lib.encoding import read_bom

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.unpacking import MIB, Allowance, Budget, check_text_size, checked_zip, too_large

MAX_CELL_CHARACTERS = 20 * 2**20
_EXCEL_ROWS = 2**20
# One stray cell in a sheet's last row, or in its last column, makes a small file stand for many empty cells.
_CELLS = Allowance(free_elements=4 * _EXCEL_ROWS)
_CELLS_AS_ONE = 8  # in a row of a sheet, where most may be empty
_BATCH_ROWS = 200
_BATCH_BYTES = 128 * MIB
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A quoted cell with only separators after it, or else the whole line.
_LONE_CELL = re.compile(
    r'(?:[ ]*"((?:[^"]|"")*+)"(?=[,;| \t]*(?:[\r\n]|\Z))|([^\r\n]*))[^\r\n]*(?:\r\n?|\n)?'
)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*+)"\s*')
_EXCEL_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Line(NamedTuple):
    number: int
    cells: list[str]  # stripped; empty ones at the end are left off
    span: int  # the cells, with those left off


def open_json(path: Path) -> TextIO:
    """JSON is UTF-8, or what its byte order mark says. Other bytes come out as lone surrogates."""
    with path.open("rb") as file:
        encoding, mark = read_bom(file.read(4))
    text = path.open(encoding=encoding or "utf-8", errors="surrogateescape")
    text.read(1 if mark else 0)
    return text


def text_lines(text: str) -> Iterator[Line]:
    """Each line as one cell."""
    for number, line in enumerate(_LINE.finditer(text), 1):
        yield _line(number, [line[0]])


def separated_lines(text: str, separator: str, on_bad_row: Callable[[int, str], None]) -> Iterator[Line]:
    """A row whose quotation marks break the rules of CSV is one line, and its marks are part of its text.

    `on_bad_row` gets the number of each line that cannot be read even so, and the cause.
    """
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    number, position = 1, 0
    while position < len(text):
        taken: list[str] = []
        lines = _noted((line[0] for line in _LINE.finditer(text, position)), taken)
        with suppress(csv.Error):
            for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
                if separator == "\t" and _are_rows_themselves(taken, len(cells)):
                    break
                yield _line(number, map(_unguarded, cells))
                number, position = number + len(taken), position + sum(map(len, taken))
                taken.clear()
        if taken:
            try:
                yield _line(number, map(_unguarded, _loosely_quoted_cells(taken[0], separator)))
            except ValueError as cause:
                on_bad_row(number, str(cause))
            number, position = number + 1, position + len(taken[0])


def one_column_lines(text: str) -> Iterator[Line]:
    """A CSV file with nothing to separate: cells may be quoted, and an unquoted comma is part of its cell."""
    number = 1
    for match in _LONE_CELL.finditer(text):
        quoted, plain = match.groups()
        value = plain.rstrip(",; \t") if quoted is None else quoted.replace('""', '"')
        yield _line(number, [_unguarded(value)])
        number += 1 + value.count("\n")


def parquet_lines(path: Path) -> Iterator[Line]:
    """The names of the columns as line 0, then the rows."""
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as file, _refusing_too_large(path):
        try:
            table = ParquetFile(file)
            _measure_parquet(table, path.stat().st_size)
            yield _line(0, table.schema_arrow.names)
            rows = (row for batch in _batches(table) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield _line(number, map(cell_text, row.values()))
        except ArrowException as error:
            raise InputError(f"{path} is damaged or is not a Parquet file.") from error


@contextmanager
def excel_sheets(path: Path) -> Iterator[dict[str, Iterator[Line]]]:
    """The rows that are not empty, by the name of each visible sheet."""
    import openpyxl

    with path.open("rb") as file, _refusing_too_large(path):
        try:
            checked_zip(file)
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        except (BadZipFile, KeyError, ValueError, TypeError, SyntaxError) as error:
            raise _damaged(path) from error
        visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        budget = Budget(path.stat().st_size, _CELLS)
        yield {sheet.title: _sheet_lines(path, sheet, _measure_sheet(sheet, budget)) for sheet in visible}


def cell_text(value: Any) -> str:
    """A typed value as a person would have typed it."""
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dict):
        return json.dumps(value, default=str)
    if isinstance(value, list):
        return ", ".join(map(cell_text, value))
    return "" if value is None else str(value)


def _noted(lines: Iterable[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _are_rows_themselves(lines: list[str], width: int) -> bool:
    """Whether two stray quotation marks, rows apart, only seem to enclose one cell of many lines."""
    return len(lines) > 2 and width > 1 and all(line.count("\t") == width - 1 for line in lines)


def _loosely_quoted_cells(line: str, separator: str) -> list[str]:
    """Raises ValueError with the cause. A tab always separates; other separators may lie inside quotes."""
    if len(line) > MAX_CELL_CHARACTERS:
        raise ValueError(f"the row is over {MAX_CELL_CHARACTERS:,} characters long.")
    cells: list[list[str]] = []
    is_open = False
    for piece in line.split(separator):
        if not is_open:
            cells.append([])
        cells[-1].append(piece)
        if separator != "\t" and cells[-1][0].lstrip().startswith('"'):
            is_open ^= piece.count('"') % 2 == 1
    if is_open:
        raise ValueError("a quotation mark is never closed. Close it, or write it twice.")
    joined = map(separator.join, cells)
    return [quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell for cell in joined]


@contextmanager
def _refusing_too_large(path: Path) -> Iterator[None]:
    try:
        yield
    except NotRead as reason:
        raise InputError(f"{path} is {reason}. Save the rows that you need as CSV.") from None


def _measure_parquet(table: Any, file_size: int) -> None:
    """By what it declares, and then by its values, since one stored value may fill many cells."""
    declared, read = Budget(file_size, _CELLS), Budget(file_size, _CELLS)
    for group in map(table.metadata.row_group, range(table.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            declared.spend(column.total_uncompressed_size, column.num_values)
            check_text_size(column.total_uncompressed_size // max(column.num_values, 1))
    for batch in _batches(table):
        read.spend(batch.nbytes, batch.num_rows)


def _batches(table: Any) -> Iterator[Any]:
    """Few enough rows at a time to fit in memory, even if each were as large as its whole group."""
    for number in range(table.num_row_groups):
        rows = _BATCH_BYTES // max(table.metadata.row_group(number).total_byte_size, 1)
        yield from table.iter_batches(min(max(rows, 1), _BATCH_ROWS), [number], use_threads=False)


def _measure_sheet(sheet: Any, budget: Budget) -> int | None:
    """Return the last row that holds anything, or None if the sheet is damaged further down.

    Its size as XML says too little: rows and cells can be skipped, and one text can fill many cells.
    """
    sheet.reset_dimensions()  # some programs state a wrong size
    last = 1
    with suppress(LookupError, ValueError, SyntaxError):  # damage is reported after the rows above it
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > _EXCEL_ROWS:
                raise too_large(f"a sheet has over {_EXCEL_ROWS:,} rows")
            budget.spend(elements=1 + len(values) // _CELLS_AS_ONE)
            if values.count(None) < len(values):
                last, sizes = number, [len(value) for value in values if isinstance(value, str)]
                budget.spend(sum(sizes))
                check_text_size(max(sizes, default=0))
        return last
    return None


def _sheet_lines(path: Path, sheet: Any, last: int | None) -> Iterator[Line]:
    try:
        for number, values in enumerate(sheet.iter_rows(max_row=last, values_only=True), 1):
            if values.count(None) < len(values):
                yield _line(number, ("" if value is None else _excel_text(value) for value in values))
    except (LookupError, ValueError, SyntaxError) as error:
        raise _damaged(path) from error


def _excel_text(value: Any) -> str:
    return _EXCEL_ESCAPE.sub(lambda code: chr(int(code[1], 16)), cell_text(value))


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged or is not an Excel workbook. Save it again as .xlsx or CSV.")


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running the text as a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:2] in FORMULA_STARTS else cell


def _line(number: int, raw: Iterable[str]) -> Line:
    cells = [cell.strip() for cell in raw]
    span = len(cells)
    while cells and not cells[-1]:
        cells.pop()
    return Line(number, cells, span)
