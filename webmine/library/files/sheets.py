"""The cells of a text, CSV or Excel file, as strings. tables.py gives them their meaning."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from zipfile import BadZipFile
from zlib import error as ZlibError

from w3lib.encoding import read_bom

from webmine.errors import InputError

MAX_CELL_CHARACTERS = 20 * 2**20
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A quoted cell with only separators after it, or else the whole line.
_LONE_CELL = re.compile(
    r'(?:[ ]*"((?:[^"]|"")*+)"(?=[,;| \t]*(?:[\r\n]|\Z))|([^\r\n]*))[^\r\n]*(?:\r\n?|\n)?'
)
_EXCEL_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Line(NamedTuple):
    number: int
    cells: list[str]  # stripped; empty ones at the end are left off
    span: int  # the cells, with those left off


def open_text(path: Path) -> TextIO:
    """UTF-8, or what the byte order mark says."""
    with path.open("rb") as file:
        encoding, mark = read_bom(file.read(4))
    text = path.open(encoding=encoding or "utf-8", newline="")
    text.read(1 if mark else 0)
    return text


def text_lines(path: Path) -> Iterator[Line]:
    """Each line as one cell."""
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            yield _line(number, [line])


def separated_lines(path: Path, separator: str, strict: bool = True) -> Iterator[Line]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with open_text(path) as text:
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
        number = 1
        try:
            for cells in reader:
                yield _line(number, map(_unguarded, cells))
                number = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {number}: the row cannot be read ({error}). Check its quotation marks."
            ) from error


def one_column_lines(path: Path) -> Iterator[Line]:
    """A CSV file with nothing to separate: cells may be quoted, and an unquoted comma is part of its cell."""
    with open_text(path) as text:
        number = 1
        for match in _LONE_CELL.finditer(text.read()):
            quoted, plain = match.groups()
            value = plain.rstrip(",; \t") if quoted is None else quoted.replace('""', '"')
            yield _line(number, [_unguarded(value)])
            number += 1 + value.count("\n")


def excel_sheets(path: Path) -> Iterator[tuple[str, Iterator[Line]]]:
    """The name and the rows of each visible sheet."""
    import openpyxl

    with path.open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (BadZipFile, ZlibError, KeyError, ValueError, TypeError, SyntaxError) as error:
            raise _damaged(path) from error
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, _sheet_lines(path, sheet)


def cell_text(value: Any) -> str:
    """A typed value as a person would have typed it."""
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _sheet_lines(path: Path, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a wrong size
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            texts = map(cell_text, values)
            yield _line(
                number, (_EXCEL_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) for text in texts)
            )
    except (BadZipFile, ZlibError, LookupError, ValueError, SyntaxError) as error:
        raise _damaged(path) from error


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
