"""The exported table of records."""

from webmine.features.tables import queries
from webmine.features.tables.records import COLUMNS, record_rows
from webmine.files.writers import Rows
from webmine.toolkit.exports import Export, exported_table


def _rows(export: Export) -> Rows:
    return record_rows(queries.records_by_url(export))


@exported_table(30, COLUMNS, fields=_rows)
def records(export: Export) -> Rows:
    """The entries of listings, a row each."""
    return _rows(export)
