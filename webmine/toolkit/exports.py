"""How a feature adds a table to `webmine export`, `api.read_table` and the app's downloads."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select

from webmine.files.writers import Rows
from webmine.registry import Hook
from webmine.store.database import Collection
from webmine.store.schema import is_live, pages

Query = Select[*tuple[Any, ...]]


@dataclass(frozen=True)
class Export:
    """What was asked for, and the connection to read it with."""

    collection: Collection
    connection: Connection
    members: Query | None  # the ids of the pages in the set, if one was named
    taxonomy: str | None
    gone: bool  # whether gone pages are wanted
    cursors: ExitStack  # a failed write leaves them half read, and they must close before the connection
    listing: str | None = None  # whose items are wanted, if not all

    def stream(self, query: Query) -> Rows:
        """The query's rows, a few at a time."""
        rows = self.cursors.enter_context(self.connection.execute(query.execution_options(yield_per=200)))
        return map(dict, rows.mappings())

    def in_set(self, query: Query) -> Rows:
        """The rows of a query that joins `pages`, as far as they are about the set."""
        return self.stream(query if self.members is None else query.where(pages.c.id.in_(self.members)))

    def of_pages(self, query: Query) -> Rows:
        """As `in_set`, but only about the collection's pages, oldest first, and the gone ones if wanted."""
        query = query.where(pages.c.collection == self.collection.name).order_by(pages.c.id)
        return self.in_set(query if self.gone else query.where(is_live))


ReadRows = Callable[[Export], Rows]
MoreColumns = Callable[[Export], dict[str, type]]


@dataclass(frozen=True)
class ExportedTable:
    name: str
    description: str
    columns: dict[str, type]
    rows: ReadRows
    fields: ReadRows | None
    is_about_pages: bool
    types_fields: bool = False
    more_columns: MoreColumns | None = None


EXPORTED_TABLES: Hook[ExportedTable] = Hook()


def exported_table(
    order: int,
    columns: dict[str, type],
    *,
    fields: ReadRows | None = None,
    types_fields: bool = False,
    more_columns: MoreColumns | None = None,
    is_about_pages: bool = True,
) -> Callable[[ReadRows], ReadRows]:
    """Register a function that gives a table's rows. Its name is the table's, and its docstring describes it.

    A column of the type datetime may be given as seconds since 1970. `fields` gives rows with the same
    `fields`, as cheaply as it can; each field then gets a column in the formats that have no objects,
    and with `types_fields` a type. `more_columns` gives those that depend on the collection.
    A table that is not about pages refuses a set.
    """

    def register(rows: ReadRows) -> ReadRows:
        description = (rows.__doc__ or "").removesuffix(".")
        table = ExportedTable(
            rows.__name__, description, columns, rows, fields, is_about_pages, types_fields, more_columns
        )
        EXPORTED_TABLES.register(order)(table)
        return rows

    return register
