"""The one reader of users' tables: text, CSV with any usual separator, Excel, Parquet and JSON."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from webmine.errors import InputError
from webmine.files import sheets
from webmine.files.sheets import Line
from webmine.pages.typed_files import decode_saved
from webmine.text.tokens import tokenize

EXCEL_SUFFIXES = (".xlsx", ".xlsm")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
CSV_SUFFIXES = (".csv", ".tsv")
TABLE_SUFFIXES = (*EXCEL_SUFFIXES, *JSON_SUFFIXES, *CSV_SUFFIXES, ".parquet")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".odt", ".rtf")
_SEPARATORS = "\t;,|"
_UNDECODED = re.compile("[\udc80-\udcff]")
_HEADER_WITHIN = 30  # rows
_MAX_TITLE_ROWS = 3
_MAX_HEADING = 60  # characters


class Row(NamedTuple):
    place: str  # "FILE, line N", for messages
    values: dict[str, str]  # every column that was asked for; "" where the row has none
    unnamed: list[str]  # all the cells, if the table has no header
    others: Mapping[str, Any] = {}  # of a JSON object, the keys that are no column


def _refuse(error: InputError) -> None:
    raise error


def read_rows(
    path: str | Path,
    columns: Mapping[str, Sequence[str]],
    *,
    required: int = 1,
    header_optional: bool = False,
    on_bad_row: Callable[[InputError], None] = _refuse,
    on_note: Callable[[str], None] = lambda note: None,
) -> Iterator[Row]:
    """Stream the rows that are not empty. Raises InputError, naming the file and the cause.

    `columns` maps each column's name to the other headings that it may have, as in
    `{"url": ["link", "address"], "label": []}`. Case, punctuation and a plural s do not matter. The header
    is the first row that names the first `required` columns; rows above it are titles. Without a header,
    if that is allowed, cells are given to the columns in order.
    """
    reader = _TableReader(Path(path).expanduser(), columns, required, header_optional, on_bad_row, on_note)
    try:
        yield from reader.rows()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise _not_text(path) from error


def _not_text(path: str | Path) -> InputError:
    return InputError(f'{path} is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx).')


class _Header(NamedTuple):
    line: Line
    positions: dict[str, int]


@dataclass
class _TableReader:
    path: Path
    columns: Mapping[str, Sequence[str]]
    required: int
    header_optional: bool
    on_bad_row: Callable[[InputError], None]
    on_note: Callable[[str], None]

    def rows(self) -> Iterator[Row]:
        suffix = self.path.suffix.lower()
        if suffix in UNREAD_SUFFIXES:
            raise InputError(f"{self.path}: {suffix} files are not read. Save it as .xlsx, CSV or text.")
        if suffix in EXCEL_SUFFIXES:
            return self._excel_rows()
        if suffix in JSON_SUFFIXES:
            return self._json_rows()
        if suffix == ".parquet":
            return self._parquet_rows()
        return self._text_rows(is_csv=suffix in CSV_SUFFIXES)

    def _positions(self, headings: Iterable[str]) -> dict[str, int]:
        """Where each column is. Its own name goes before its other headings."""
        keys = [_heading_key(heading) for heading in headings]
        positions = {}
        for name, others in self.columns.items():
            found = [keys.index(key) for key in map(_heading_key, (name, *others)) if key in keys]
            if found:
                positions[name] = found[0]
        return positions

    def _is_complete(self, positions: Mapping[str, object]) -> bool:
        return all(name in positions for name in islice(self.columns, self.required))

    def _find_header(self, start: list[Line]) -> _Header | None:
        filled = [line for line in start if line.cells]
        found = [
            _Header(line, positions)
            for above, line in enumerate(filled)
            if self._is_complete(positions := self._positions(line.cells))
            and self._may_head(line, filled[:above])
        ]
        # A title may itself be a heading: "Keywords" above "Week, Keyword".
        if len(found) > 1 and _width(found[0].line) == 1 < _width(found[1].line):
            return found[1]
        return found[0] if found else None

    def _may_head(self, line: Line, above: list[Line]) -> bool:
        """Where there may be no header, "keywords" or "topic" further down can be an entry like any other."""
        if not self.header_optional or not above or _width(line) > max(map(_width, above)):
            return True
        is_set_apart = line.number > above[-1].number + 1
        is_own_name = next(iter(self.columns)) in map(str.lower, line.cells)
        return len(above) <= _MAX_TITLE_ROWS and (is_set_apart or is_own_name)

    def _no_header(self) -> InputError:
        wanted = " and ".join(islice(self.columns, self.required))
        return InputError(
            f"{self.path} has no column headed {wanted}. Add a header row, or rename the column."
        )

    def _excel_rows(self) -> Iterator[Row]:
        """Every sheet that has the header; else the first that has anything."""
        with sheets.excel_sheets(self.path) as by_name:
            starts = {name: list(islice(lines, _HEADER_WITHIN)) for name, lines in by_name.items()}
            headers = {name: self._find_header(start) for name, start in starts.items() if start}
            for name, header in headers.items():
                lines, unit = chain(starts[name], by_name[name]), f"sheet {name}, row"
                if header:
                    yield from self._named_rows(lines, header, unit)
                elif not any(headers.values()):
                    yield from self._unnamed_rows(lines, unit)
                    return

    def _parquet_rows(self) -> Iterator[Row]:
        lines = sheets.parquet_lines(self.path)
        if not (header := self._find_header([next(lines)])):
            raise self._no_header()
        return self._named_rows(lines, header, "row")

    def _text(self) -> str:
        text, encoding = decode_saved(self.path.read_bytes())
        if not encoding.startswith("utf-"):
            if "\0" in text:
                raise _not_text(self.path)
            self.on_note(f"{self.path} is not UTF-8, so it was read as {encoding}. Check its accents.")
        return text

    def _bad_line(self, number: int, cause: str) -> None:
        self.on_bad_row(InputError(f"{self.path}, line {number}: {cause}"))

    def _text_rows(self, is_csv: bool) -> Iterator[Row]:
        text = self._text()
        starts = {
            separator: list(islice(sheets.separated_lines(text, separator, lambda *_: None), _HEADER_WITHIN))
            for separator in _SEPARATORS
        }
        headers = {separator: self._find_header(start) for separator, start in starts.items()}

        def fit(separator: str) -> tuple[int, bool, int]:
            header = headers[separator]
            below = [line for line in starts[separator] if line.cells and (not header or line >= header.line)]
            is_split = bool(below) and all(len(line.cells) > 1 for line in below)
            may_hold_it = not is_csv and separator != "\t"  # a line of text may hold commas
            if may_hold_it and not (
                is_split and (not header or header.line == _first_filled(starts[separator]))
            ):
                return -1, False, 0
            return (len(header.positions), is_split, header.line.span) if header else (0, is_split, 0)

        # A header on the first line goes before what looks like one inside a long text further down.
        on_top = [separator for separator, header in headers.items() if header and header.line.number == 1]
        separator = max(on_top if on_top and not self.header_optional else _SEPARATORS, key=fit)
        header = headers[separator]
        is_split = fit(separator)[1] and (is_csv or separator == "\t" or len(self.columns) > 1)
        if header.line.span > 1 if header else is_split:
            lines = sheets.separated_lines(text, separator, self._bad_line)
        elif is_csv:
            lines = sheets.one_column_lines(text)
        else:
            lines = sheets.text_lines(text)
        return self._named_rows(lines, header, "line") if header else self._unnamed_rows(lines, "line")

    def _named_rows(self, lines: Iterable[Line], header: _Header, unit: str) -> Iterator[Row]:
        width = header.line.span
        for number, cells, _ in lines:
            if number <= header.line.number or not cells or (width > 1 and cells == header.line.cells):
                continue
            place = f"{self.path}, {unit} {number}"
            if len(cells) > width and unit == "line":
                cause = f"{len(cells)} cells under {width} headings. Quote text that holds a separator."
                self.on_bad_row(InputError(f"{place}: {cause}"))
                continue
            values = {name: cells[index] for name, index in header.positions.items() if index < len(cells)}
            yield self._row(place, values)

    def _unnamed_rows(self, lines: Iterable[Line], unit: str) -> Iterator[Row]:
        for number, cells, _ in lines:
            if cells and not self.header_optional:
                raise self._no_header()
            if cells:
                yield self._row(
                    f"{self.path}, {unit} {number}", dict(zip(self.columns, cells, strict=False)), cells
                )

    def _json_rows(self) -> Iterator[Row]:
        positions_by_keys: dict[tuple[str, ...], dict[str, int]] = {}
        for place, entry in self._json_entries():
            if isinstance(entry, str) and self.header_optional:
                yield self._row(place, {next(iter(self.columns)): entry.strip()})
                continue
            keys = tuple(entry) if isinstance(entry, dict) else ()
            if keys not in positions_by_keys:
                positions_by_keys[keys] = self._positions(keys)
            positions = positions_by_keys[keys].items()
            values = {name: sheets.cell_text(entry[keys[index]]).strip() for name, index in positions}
            if self._is_complete(values):
                taken = {keys[index] for _, index in positions}
                others = {key: entry[key] for key in keys if key not in taken}
                yield self._row(place, values)._replace(others=others)
            else:
                wanted = " and ".join(islice(self.columns, self.required))
                self.on_bad_row(InputError(f"{place}: expected an object with {wanted}."))

    def _json_entries(self) -> Iterator[tuple[str, Any]]:
        with sheets.open_json(self.path) as text:
            is_array = text.read(256).lstrip().startswith("[")
        with sheets.open_json(self.path) as text:
            if is_array:
                for _, entries in self._decoded(str(self.path), text.read()):
                    yield from ((f"{self.path}, entry {n}", entry) for n, entry in enumerate(entries, 1))
            for number, line in enumerate(text, 1):
                if line.strip():
                    yield from self._decoded(f"{self.path}, line {number}", line)

    def _decoded(self, place: str, text: str) -> Iterator[tuple[str, Any]]:
        if not text.isascii() and _UNDECODED.search(text):
            self.on_bad_row(InputError(f"{place}: not UTF-8 text, which JSON must be."))
            return
        try:
            yield place, json.loads(text, strict=False, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            self.on_bad_row(
                InputError(f"{place}: not JSON ({getattr(error, 'msg', 'too large or too deep')}).")
            )

    def _row(self, place: str, values: dict[str, str], unnamed: Sequence[str] = ()) -> Row:
        return Row(place, dict.fromkeys(self.columns, "") | values, list(unnamed))


def _heading_key(heading: str) -> str:
    if len(heading) > _MAX_HEADING:
        return ""
    return "".join(tokenize(heading.replace("_", " "))).removesuffix("s")


def _first_filled(lines: list[Line]) -> Line:
    return next(line for line in lines if line.cells)


def _width(line: Line) -> int:
    return sum(map(bool, line.cells))
