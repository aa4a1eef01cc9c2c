"""The latest analysis of each kind for a collection, as plain JSON data."""

from typing import Any

from sqlalchemy import Connection, select

from webmine.store.database import replace_into
from webmine.store.schema import analyses


def save_analysis(connection: Connection, collection: str, kind: str, data: Any) -> None:
    connection.execute(replace_into(connection, analyses).values(collection=collection, kind=kind, data=data))


def load_analysis(connection: Connection, collection: str, kind: str) -> Any:
    """None when there is none."""
    return connection.scalar(
        select(analyses.c.data).where(analyses.c.collection == collection, analyses.c.kind == kind)
    )
