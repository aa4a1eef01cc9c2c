"""All tables of the store, and how their rows lead to a collection.

A table's rows belong to a collection through a `collection` column, or through a foreign key to such a table.
Renaming, deleting and removing rest on that, so a new table needs no code for them.
"""

import pkgutil
from functools import cache
from importlib import import_module

from sqlalchemy import ColumnElement, Table, select

from webmine import store
from webmine.registry import parts
from webmine.store.schema import metadata


@cache
def all_tables() -> list[Table]:
    """The tables of the store and of the features, each after those that it refers to."""
    parts("schema")
    for module in pkgutil.walk_packages(store.__path__, f"{store.__name__}."):
        if module.name.endswith("schema"):
            import_module(module.name)
    return metadata.sorted_tables


def rows_of(table: Table, collection: str) -> ColumnElement[bool] | None:
    """The condition for a collection's rows. None for a table that all collections share."""
    if "collection" in table.c:
        return table.c.collection == collection
    for key in sorted(table.foreign_keys, key=lambda key: key.parent.name):
        if not key.parent.nullable and (parents := rows_of(key.column.table, collection)) is not None:
            return key.parent.in_(select(key.column).where(parents))
    return None
