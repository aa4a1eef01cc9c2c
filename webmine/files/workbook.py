"""An Excel workbook that is pleasant to read, and in which text is only ever text."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

EXCEL_CELL_CHARACTERS = 32_767
ROWS_PER_SHEET = 1_048_575
_LINKS_PER_SHEET = 65_000
_LINK = re.compile(r"https?://[!#-;=?-Z_a-z~]{1,2000}")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ROWS_FOR_WIDTHS = 100
_WIDEST = 60
_WIDTHS = {float: 8, date: 11, datetime: 19}
_TIER_COLOURS = {"high": "#C6EFCE", "average": "#FFEB9C", "low": "#E7E6E6"}


def write_workbook(path: Path, name: str, columns: dict[str, type], rows: Iterator[list[Any]]) -> int:
    """Rows that one sheet cannot hold go on to the next. Returns how many cells had to be cut."""
    import xlsxwriter

    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True, "use_zip64": True}
        book = _Book(xlsxwriter.Workbook(path, options), columns)
        try:
            for number in count(1):
                start = list(islice(rows, min(_ROWS_FOR_WIDTHS, ROWS_PER_SHEET)))
                if number > 1 and not start:
                    break
                rest = islice(rows, ROWS_PER_SHEET - len(start))
                book.add_sheet(name if number == 1 else f"{name} {number}", start, rest)
        finally:
            try:
                book.workbook.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None  # the OSError
    return book.cut


class _Book:
    def __init__(self, workbook: Any, columns: dict[str, type]) -> None:
        self.workbook = workbook
        self.columns = columns
        self.cut = 0
        self._heading = workbook.add_format({"bold": True, "font_color": "white", "bg_color": "#1F3864"})
        self._decimal = workbook.add_format({"num_format": "0.00"})
        self._day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._tiers = {tier: workbook.add_format({"bg_color": fill}) for tier, fill in _TIER_COLOURS.items()}

    def add_sheet(self, name: str, start: list[list[Any]], rest: Iterator[list[Any]]) -> None:
        sheet = self.workbook.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for column, (heading, kind) in enumerate(self.columns.items()):
            longest = _WIDTHS.get(kind) or max((len(str(row[column] or "")) for row in start), default=0)
            sheet.set_column(column, column, min(max(longest + 2, len(heading) + 4), _WIDEST))
            sheet.write_string(0, column, self._fitted(heading), self._heading)
        number = 0
        for number, row in enumerate(chain(start, rest), 1):
            for column, (heading, value) in enumerate(zip(self.columns, row, strict=True)):
                if value is not None and value != "":
                    self._write(sheet, (number, column), heading, value)
        sheet.autofilter(0, 0, number, len(self.columns) - 1)

    def _write(self, sheet: Any, cell: tuple[int, int], heading: str, value: Any) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(*cell, value)
        elif isinstance(value, int | float):
            is_rounded = isinstance(value, float) and not 0 < abs(value) < 0.01
            sheet.write_number(*cell, value, self._decimal if is_rounded else None)
        elif isinstance(value, date) and value.year > 1900:  # Excel's calendar begins there
            sheet.write_datetime(*cell, value, self._moment if isinstance(value, datetime) else self._day)
        elif heading == "url" and cell[0] <= _LINKS_PER_SHEET and _LINK.fullmatch(value):
            sheet.write_url(*cell, value)
        else:
            sheet.write_string(
                *cell, self._fitted(str(value)), self._tiers.get(value) if heading == "tier" else None
            )

    def _fitted(self, text: str) -> str:
        text = _CONTROL.sub(" ", text.replace("\r\n", "\n"))
        if text.startswith("<r>") and text.endswith("</r>"):
            text += " "  # or XlsxWriter would take it for ready-made XML
        units = text.encode("utf-16-le")  # which is what Excel counts
        if len(units) <= 2 * EXCEL_CELL_CHARACTERS:
            return text
        self.cut += 1
        return units[: 2 * (EXCEL_CELL_CHARACTERS - 1)].decode("utf-16-le", "ignore") + "…"
