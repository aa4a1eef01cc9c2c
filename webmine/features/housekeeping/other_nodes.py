"""The copies of reports and scans that the nodes of a shared database keep in their own folders.

No node can reach another's disk, so a tidying marks the copies as stale, and each node deletes its own.
"""

import socket
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, delete, select, update

from webmine.features.housekeeping import local_files
from webmine.features.housekeeping.schema import report_copies
from webmine.store.database import Collection, Store, is_sqlite, now, replace_into
from webmine.store.schema import runs


def record_copy(collection: Collection) -> None:
    """Call it before this node writes the collection's report into its folder."""
    if _is_shared(collection.store):
        delete_stale_copies(collection.store)
        with collection.write() as connection:
            row = _this_node(collection.store) | {"name": collection.name, "stale_at": None}
            connection.execute(replace_into(connection, report_copies), row)


def outdate_copies(store: Store, connection: Connection, collection: str) -> list[str]:
    """Mark the other nodes' copies as stale. Returns notes on where copies remain for now."""
    if is_sqlite(connection):
        return []
    connection.execute(delete(report_copies).filter_by(name=collection, **_this_node(store)))
    marked = update(report_copies).filter_by(name=collection).values(stale_at=now(connection))
    waiting = set(connection.scalars(marked.returning(report_copies.c.machine)))
    # The first release kept no record of its copies.
    crawled = set(connection.scalars(select(runs.c.machine).filter_by(collection=collection).distinct()))
    unrecorded = crawled - waiting - {socket.gethostname()}
    path = f"reports/{local_files.file_stem(collection)}.html"
    notes = {
        f"The old {path} on {{}} goes when that node next writes a report or lists collections.": waiting,
        f"An old {path} may remain on {{}}.": unrecorded,
    }
    return [note.format(", ".join(sorted(machines))) for note, machines in notes.items() if machines]


def delete_stale_copies(store: Store) -> None:
    """Delete what this node wrote of the collections that another has tidied since."""
    if not _is_shared(store):
        return
    stale = delete(report_copies).filter_by(**_this_node(store)).where(report_copies.c.stale_at.is_not(None))
    with store.write() as connection:
        for name, stale_at in connection.execute(stale.returning(*report_copies.c["name", "stale_at"])).all():
            for path in (
                *local_files.derived_files(Collection(store, name)),
                local_files.scans_folder(Collection(store, name)),
            ):
                with suppress(OSError):
                    if path.stat().st_mtime < stale_at:  # else a crawl has just written it anew
                        local_files.delete_files([path])


def _is_shared(store: Store) -> bool:
    return store.url.get_backend_name() != "sqlite"


def _this_node(store: Store) -> dict[str, Any]:
    return {"machine": socket.gethostname(), "folder": str(store.directory)}
