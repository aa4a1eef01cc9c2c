"""Write or read one of the tables that the features offer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from webmine.errors import InputError
from webmine.features.transfer import revising
from webmine.features.transfer.archiving import write_sources
from webmine.files.dates import read_since
from webmine.files.warc import is_warc
from webmine.files.writers import Rows, Table, Written, field_cells, field_columns, write_table
from webmine.store.database import Collection
from webmine.store.sets import members_of
from webmine.toolkit.exports import EXPORTED_TABLES, Export, ExportedTable

if TYPE_CHECKING:
    from pandas import DataFrame

# Seconds, since pandas' nanoseconds cannot hold a date before 1677.
_DTYPES = {
    str: "string",
    int: "Int64",
    float: "float64",
    bool: "boolean",
    date: "datetime64[s]",
    datetime: "datetime64[s, UTC]",
}


def table_names() -> list[str]:
    return [table.name for table in EXPORTED_TABLES]


def export_table(
    collection: Collection,
    table: str,
    path: str | Path,
    page_set: str | None = None,
    taxonomy: str | None = None,
    *,
    bom: bool = False,
    gone: bool = False,
    since: str | datetime | None = None,
    listing: str | None = None,
) -> Written:
    """Write a table to a .csv, .xlsx, .jsonl or .parquet file, or the pages' sources to a .warc.gz file.

    `page_set` keeps only rows about that set's pages. `taxonomy` is where pages' categories come from.
    `bom` starts a CSV file with the byte order mark, which Excel needs. `gone` includes the gone pages.
    `since` gives only the rows that are new, changed or gone from then on.
    `listing` keeps only the items of that listing.
    """
    path = Path(path).expanduser()
    if is_warc(path):
        if table != "pages" or bom:
            raise InputError("A WARC file holds the sources of `pages`, and takes no byte order mark.")
        with _open_export(collection, page_set, taxonomy, gone) as export:
            return write_sources(export if since is None else revising.narrowed(export, _time(since)), path)
    with _open_table(collection, table, page_set, taxonomy, gone, since, listing) as opened:
        return write_table(opened, path, bom=bom)


def read_table(
    collection: Collection,
    table: str,
    page_set: str | None = None,
    taxonomy: str | None = None,
    *,
    gone: bool = False,
    since: str | datetime | None = None,
    listing: str | None = None,
) -> "DataFrame":
    """What `export_table` writes as JSON Lines, and a typed column for each of the pages' fields.

    An empty table has its types too.
    """
    import pandas as pd

    with _open_table(collection, table, page_set, taxonomy, gone, since, listing) as opened:
        fields = field_columns(opened, typed=True) if opened.types_fields else []
        kinds = opened.columns | {name: kind for *_, own in fields for name, kind in own.items()}
        values: dict[str, list[object]] = {name: [] for name in kinds}
        for row in opened.rows():
            cells = [row[name] for name in opened.columns] + field_cells(fields, row)
            for column, cell in zip(values.values(), cells, strict=True):
                column.append(cell)
    types = {name: _DTYPES.get(kind, "object") for name, kind in kinds.items()}
    return pd.DataFrame({name: pd.Series(values[name], dtype=types[name]) for name in values})


def offered_tables(
    collection: Collection, page_set: str | None, gone: bool
) -> list[tuple[ExportedTable, bool]]:
    """The tables that can be asked for, each with whether it has a row."""
    offered = []
    for table in EXPORTED_TABLES:
        if table.is_about_pages or not page_set:
            with _open_table(collection, table.name, page_set, None, gone) as opened:
                offered.append((table, any(opened.rows())))
    return offered


@contextmanager
def _open_table(
    collection: Collection,
    name: str,
    page_set: str | None,
    taxonomy: str | None,
    gone: bool,
    since: str | datetime | None = None,
    listing: str | None = None,
) -> Iterator[Table]:
    """Its rows can be read while the block lasts."""
    if not (table := next((table for table in EXPORTED_TABLES if table.name == name), None)):
        raise InputError(f"There is no table {name!r}. Choose one of {', '.join(table_names())}.")
    if page_set and not table.is_about_pages:
        raise InputError(f"A set holds pages, so it cannot select {name}. Leave the set out.")
    if since is not None and name not in revising.CHANGES_OF:
        raise InputError(f"--since is for the tables {' and '.join(revising.CHANGES_OF)}, not for {name}.")
    if listing and name not in ("items", "item_changes"):
        raise InputError(f"--listing is for the tables items and item_changes, not for {name}.")
    if since is not None:
        table = revising.changes_of(table, _time(since))
    with _open_export(collection, page_set, taxonomy, gone, listing) as export:
        yield Table(
            name,
            table.columns | (table.more_columns(export) if table.more_columns else {}),
            lambda: _with_times(table.rows(export), table.columns),
            lambda: table.fields(export) if table.fields else (),
            table.types_fields,
        )


@contextmanager
def _open_export(
    collection: Collection, page_set: str | None, taxonomy: str | None, gone: bool, listing: str | None = None
) -> Iterator[Export]:
    with collection.read() as connection, ExitStack() as cursors:
        members = members_of(connection, collection.name, page_set) if page_set else None
        yield Export(collection, connection, members, taxonomy, gone, cursors, listing)


def _time(since: str | datetime) -> float:
    return (read_since(since) if isinstance(since, str) else since).timestamp()


def _with_times(rows: Rows, columns: dict[str, type]) -> Rows:
    times = [name for name, kind in columns.items() if kind is datetime]
    for row in rows:
        seconds = (name for name in times if isinstance(row[name], int | float))
        yield row | {name: datetime.fromtimestamp(int(row[name]), UTC) for name in seconds}
