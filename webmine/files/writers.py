"""Write rows as CSV, Excel, JSON Lines or Parquet, without holding them all in memory."""

import csv
import json
import os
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
from webmine.files.atomic import atomic_write
from webmine.files.sheets import FORMULA_STARTS

MAX_FIELD_COLUMNS = 200
_PARQUET_ROWS = 1000
# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")

Rows = Iterable[dict[str, Any]]


@dataclass
class Table:
    name: str
    columns: dict[str, type]  # str, int, float, bool, date, datetime or dict
    rows: Callable[[], Rows]
    # Rows that are read first, to give each of their `fields` a column in the formats without objects.
    fields: Callable[[], Rows] = tuple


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
    try:
        with atomic_write(path) as draft:
            notes = write(table, (row for row, _ in zip(table.rows(), tally, strict=False)), draft)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot write {path}: {cause}. Choose another place.") from error
    return Written(next(tally), notes or [])


def _write_jsonl(table: Table, rows: Rows, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for row in rows:
            line = _json({name: row[name] for name in table.columns})
            file.write(_LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def _write_csv(table: Table, rows: Rows, path: Path, encoding: str = "utf-8") -> None:
    headings, cells = _flattened(table, rows)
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
            writer.write_table(pa.table([list(column) for column in zip(*batch, strict=True)], schema=schema))


def _flattened(table: Table, rows: Rows) -> tuple[dict[str, type], Iterator[list[Any]]]:
    """Objects become JSON text, and the commonest fields get columns as well."""
    counts = Counter(name for row in table.fields() for name in row["fields"])
    commonest = dict(counts.most_common(MAX_FIELD_COLUMNS))
    names = [name for name in counts if name in commonest]
    headings = {f"fields.{name}" if name in table.columns else name: name for name in names}
    cells = (
        [_flat(row[name]) for name in table.columns]
        + [_field_text(row["fields"].get(name)) for name in headings.values()]
        for row in rows
    )
    return table.columns | dict.fromkeys(headings, str), cells


def _flat(value: Any) -> Any:
    if isinstance(value, dict):
        value = _json(value)
    # Without halves of surrogate pairs, which no file can hold.
    return value.encode(errors="ignore").decode() if isinstance(value, str) else value


def _field_text(value: Any) -> str | None:
    if value is None:
        return None
    return str(_flat("; ".join(map(str, value)) if isinstance(value, list) else value))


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
