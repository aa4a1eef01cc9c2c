"""A collection as a whole: its name in every table, and its rows."""

from sqlalchemy import Connection, delete, select, union, update

from webmine.errors import InputError
from webmine.store.fulltext.index import Index
from webmine.store.runs import active_runs, lock_collection
from webmine.store.schema import runs
from webmine.store.tables import all_tables, rows_of

NAMING_ARGUMENTS = ("collection", "source")


def collection_names(connection: Connection) -> list[str]:
    """Every name under which anything is stored, even if no page is."""
    named = (select(table.c.collection) for table in all_tables() if "collection" in table.c)
    return sorted(connection.scalars(union(*(query.distinct() for query in named))))


def claim_idle(connection: Connection, collection: str) -> None:
    """Keep crawls from starting there until the transaction ends. Raises InputError if one is running."""
    lock_collection(connection, collection)
    for run in active_runs(connection):
        if collection in (run.collection, run.arguments.get("source")):
            use = "writing to" if run.collection == collection else "searching"
            raise InputError(
                f"A {run.spider} crawl is {use} {collection!r} (process {run.pid} on {run.machine}). "
                "Stop it, or wait until it has ended."
            )


def rename_rows(connection: Connection, old: str, new: str) -> None:
    Index(connection, old).rename(new)
    for table in all_tables():
        if "collection" in table.c:
            connection.execute(update(table).filter_by(collection=old).values(collection=new))
    # The workbench repeats a run with the arguments on record.
    for run_id, arguments in connection.execute(select(runs.c.id, runs.c.arguments)).all():
        if renamed := {name: new for name in NAMING_ARGUMENTS if arguments.get(name) == old}:
            connection.execute(update(runs).filter_by(id=run_id).values(arguments=arguments | renamed))


def delete_rows(connection: Connection, collection: str) -> None:
    Index(connection, collection).drop()
    for table in reversed(all_tables()):
        if (own := rows_of(table, collection)) is not None:
            connection.execute(delete(table).where(own))
