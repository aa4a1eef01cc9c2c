"""The records of listings, as tables."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.tables.records import record_tables, records_to_write
else:
    __getattr__ = import_on_use(__name__)
