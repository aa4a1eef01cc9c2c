"""Write rows as CSV, Excel, JSON Lines or Parquet, without holding them all in memory."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from more_itertools import chunked

from webmine.errors import InputError
from webmine.files.atomic import chosen_file
from webmine.files.sheets import FORMULA_STARTS
from webmine.files.values import ColumnType, as_text, infer_types

MAX_FIELD_COLUMNS = 200
_PARQUET_ROWS = 1000
# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")

Rows = Iterable[dict[str, Any]]
FieldColumns = list[tuple[str, ColumnType, dict[str, type]]]


@dataclass
class Table:
    name: str
    columns: dict[str, type]  # str, int, float, bool, date, datetime, dict, or object for any of them
    rows: Callable[[], Rows]
    # Rows that are read first, to give each of their `fields` a column in the formats without objects.
    fields: Callable[[], Rows] = tuple
    types_fields: bool = False  # in the formats that have types


def columns(names: str, types: dict[type, str] | None = None) -> dict[str, type]:
    """Columns in order. They hold text, unless they are named under another type.

    >>> columns("url rank", {int: "rank"}) == {"url": str, "rank": int}
    True
    """
    typed = {name: kind for kind, some in (types or {}).items() for name in some.split()}
    return {name: typed.get(name, str) for name in names.split()}


class Written(NamedTuple):
    rows: int
    notes: list[str]


def write_table(table: Table, path: Path, *, bom: bool = False) -> Written:
    """The suffix names the format. The file appears whole or not at all.

    `bom` starts a CSV file with the byte order mark, without which Excel garbles its accents.
    """
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot tell a format from the name {path.name!r}. End it in {', '.join(FORMATS)}.")
    if bom and path.suffix.lower() != ".csv":
        raise InputError("Only a .csv file takes a byte order mark. Leave that option out.")
    write = partial(_write_csv, encoding="utf-8-sig") if bom else _WRITERS[path.suffix.lower()]
    tally = count()
    with chosen_file(path) as draft:
        notes = write(table, (row for row, _ in zip(table.rows(), tally, strict=False)), draft)
    return Written(next(tally), notes or [])


def _write_jsonl(table: Table, rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for row in rows:
            line = _json({name: row[name] for name in table.columns})
            file.write(_LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def _write_csv(table: Table, rows: Rows, path: Path, encoding: str = "utf-8") -> None:
    headings, cells = _flattened(table, rows, typed=False)
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(map(_csv_cell, row) for row in chain([list(headings)], cells))


def _write_xlsx(table: Table, rows: Rows, path: Path) -> list[str]:
    from webmine.files.workbook import write_workbook

    return write_workbook(path, table.name, *_flattened(table, rows))


def _write_parquet(table: Table, rows: Rows, path: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), date: pa.date32()}
    types[datetime] = pa.timestamp("ms", "UTC")
    headings, cells = _flattened(table, rows)
    schema = pa.schema([(name, types.get(kind, pa.string())) for name, kind in headings.items()])
    with ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in chunked(cells, _PARQUET_ROWS):
            values = [
                [one if one is None else as_text(one) for one in column] if kind is object else list(column)
                for kind, column in zip(headings.values(), zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pa.table(values, schema=schema))


def field_columns(table: Table, *, typed: bool) -> FieldColumns:
    """The commonest fields, each with its type and the columns that it gets."""
    counts, languages = Counter[str](), Counter[str | None]()
    for row in table.fields():
        counts.update(row["fields"].keys())
        languages[row.get("language")] += 1
    commonest = dict(counts.most_common(MAX_FIELD_COLUMNS))
    types = {}
    if typed and table.types_fields and counts:
        shown = (
            {name: row["fields"][name] for name in row["fields"].keys() & commonest} for row in table.fields()
        )
        types = infer_types(shown, languages.most_common(1)[0][0])
    taken = {name.casefold() for name in (*table.columns, *commonest)}
    return [
        (name, kind, kind.columns(f"fields.{name}" if name in table.columns else name, taken))
        for name in counts
        if name in commonest and (kind := types.get(name, ColumnType()))
    ]


def field_cells(fields: FieldColumns, row: dict[str, Any]) -> list[Any]:
    return [_flat(cell) for name, kind, _ in fields for cell in kind.cells(row["fields"].get(name))]


def _flattened(
    table: Table, rows: Rows, *, typed: bool = True
) -> tuple[dict[str, type], Iterator[list[Any]]]:
    """Objects become JSON text, and the commonest fields get columns as well."""
    fields = field_columns(table, typed=typed)
    cells = ([_flat(row[name]) for name in table.columns] + field_cells(fields, row) for row in rows)
    return table.columns | {name: kind for *_, own in fields for name, kind in own.items()}, cells


def _flat(value: Any) -> Any:
    if isinstance(value, dict):
        value = _json(value)
    # Without halves of surrogate pairs, which no file can hold.
    return value.encode(errors="ignore").decode() if isinstance(value, str) else value


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return f"'{value}"
    return value.isoformat() if isinstance(value, date) else value


def _json(value: dict[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda day: day.isoformat())


_WRITERS: dict[str, Callable[[Table, Rows, Path], list[str] | None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
FORMATS = tuple(_WRITERS)
