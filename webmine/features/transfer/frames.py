"""An exported table as a pandas DataFrame."""

from datetime import date, datetime
from typing import TYPE_CHECKING

from webmine.features.transfer.exporting import open_table
from webmine.store.database import Collection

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


def read_table(
    collection: Collection,
    table: str,
    page_set: str | None = None,
    taxonomy: str | None = None,
    *,
    gone: bool = False,
) -> "DataFrame":
    """The rows and columns that `export_table` writes as JSON Lines. An empty table has its types too."""
    import pandas as pd

    with open_table(collection, table, page_set, taxonomy, gone) as opened:
        values: dict[str, list[object]] = {name: [] for name in opened.columns}
        for row in opened.rows():
            for name, column in values.items():
                column.append(row[name])
    types = {name: _DTYPES.get(kind, "object") for name, kind in opened.columns.items()}
    return pd.DataFrame({name: pd.Series(values[name], dtype=types[name]) for name in values})
