"""An Excel workbook that is pleasant to read, and in which text is only ever text."""

import errno
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

ROWS_PER_SHEET = 1_048_575
_CELL_CHARACTERS = 32_767
_LINKS_PER_SHEET = 65_000
_LINK = re.compile(r"https?://[!#-;=?-Z_a-z~]{1,2000}")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_ROWS_FOR_WIDTHS = 100
_WIDEST = 60
_WIDTHS = {float: 8, date: 11, datetime: 19}
_HEADING = {"font": Font(bold=True, color="FFFFFF"), "fill": PatternFill("solid", "1F3864")}
_TIER_COLOURS = {"high": "C6EFCE", "average": "FFEB9C", "low": "E7E6E6"}


def write_workbook(path: Path, name: str, columns: dict[str, type], rows: Iterator[list[Any]]) -> list[str]:
    """Rows that one sheet cannot hold go on to the next. Returns a note if cells had to be cut."""
    book, cut = Workbook(write_only=True), 0
    try:
        while (start := list(islice(rows, min(_ROWS_FOR_WIDTHS, ROWS_PER_SHEET)))) or not book.worksheets:
            sheet = book.create_sheet(f"{name} {len(book.worksheets) + 1}" if book.worksheets else name)
            _start_sheet(sheet, columns, start)
            number = 0
            for number, row in enumerate(chain(start, islice(rows, ROWS_PER_SHEET - len(start))), 1):
                cut += sum(isinstance(value, str) and _is_too_long(value) for value in row)
                sheet.append([_cell(sheet, number, *pair) for pair in zip(columns, row, strict=True)])
            sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{number + 1}"
        book.save(path)
    except SerialisationError as error:  # lxml's word for a failed write, such as IO_ENOSPC
        raise OSError(getattr(errno, str(error).removeprefix("IO_"), errno.EIO), error) from None
    finally:
        for sheet in book.worksheets:
            with suppress(Exception):
                sheet.close()
            with suppress(Exception):  # after a failure, openpyxl would keep its draft until the process ends
                sheet._writer.cleanup()
    note = f"Cells cut to Excel's {_CELL_CHARACTERS:,} characters: {cut:,}. Other formats keep them whole."
    return [note] if cut else []


def _start_sheet(sheet: Any, columns: dict[str, type], first_rows: list[list[Any]]) -> None:
    sheet.freeze_panes = "A2"
    for place, (heading, kind) in enumerate(columns.items()):
        longest = _WIDTHS.get(kind) or max((len(str(row[place] or "")) for row in first_rows), default=0)
        width = min(max(longest + 2, len(heading) + 4), _WIDEST)
        sheet.column_dimensions[get_column_letter(place + 1)].width = width
    sheet.append([_styled(sheet, _fitted(heading), data_type="s", **_HEADING) for heading in columns])


def _cell(sheet: Any, row: int, heading: str, value: Any) -> Any:
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if 0 < abs(value) < 0.01 else _styled(sheet, value, number_format="0.00")
    if isinstance(value, date) and value.year > 1900:  # Excel's calendar begins there
        return value.replace(tzinfo=None) if isinstance(value, datetime) else value
    if heading == "url" and row <= _LINKS_PER_SHEET and _LINK.fullmatch(value):
        return _styled(sheet, _fitted(value), hyperlink=value, style="Hyperlink")
    if heading == "tier" and value in _TIER_COLOURS:
        return _styled(sheet, value, fill=PatternFill("solid", _TIER_COLOURS[value]))
    text = _fitted(str(value))
    # openpyxl would take "=1+1" for a formula, and "#N/A" for an error.
    return _styled(sheet, text, data_type="s") if text.startswith(("=", "#")) else text or None


def _styled(sheet: Any, value: Any, **style: Any) -> Any:
    cell = WriteOnlyCell(sheet, value)
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _fitted(text: str) -> str:
    text = _LIKE_AN_ESCAPE.sub("_x005F_", _CONTROL.sub(" ", text.replace("\r\n", "\n")))
    if _is_too_long(text):
        return text.encode("utf-16-le")[: 2 * (_CELL_CHARACTERS - 1)].decode("utf-16-le", "ignore") + "…"
    return text


def _is_too_long(text: str) -> bool:
    return len(text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS  # which is what Excel counts
