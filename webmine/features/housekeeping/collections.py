"""List, rename and delete collections."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, func, select

from webmine.errors import InputError
from webmine.features.housekeeping import local_files, uploads
from webmine.features.housekeeping.finishing import delete_derived_files, finish_interrupted, finish_tidying
from webmine.features.housekeeping.other_nodes import delete_stale_copies
from webmine.features.housekeeping.queries.collections import (
    claim_idle,
    collection_names,
    delete_rows,
    rename_rows,
)
from webmine.features.housekeeping.queries.unfinished import note_unfinished
from webmine.store.database import Collection, Store
from webmine.store.runs import Status, list_runs
from webmine.store.schema import is_live, pages, runs
from webmine.text.names import is_printable

MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class Listed:
    name: str
    pages: int
    words: int
    updated_at: datetime | None  # of its newest page or run
    is_crawling: bool


@dataclass
class Tidied:
    pages: int  # that were renamed, deleted or removed
    notes: list[str] = field(default_factory=list)  # what is left for the user to do


def list_collections(store: Store) -> list[Listed]:
    finish_interrupted(store)
    delete_stale_copies(store)
    totals = select(
        pages.c.collection,
        func.count().filter(is_live),
        func.coalesce(func.sum(pages.c.word_count).filter(is_live), 0),
        func.max(pages.c.stored_at),
    )
    with store.read() as connection:
        names, all_runs = collection_names(connection), list_runs(connection)
        stored = {name: rest for name, *rest in connection.execute(totals.group_by(pages.c.collection))}
    listed = []
    for name in names:
        size, words, stored_at = stored.get(name, (0, 0, 0))
        own = [run for run in all_runs if run["collection"] == name]
        latest = max([stored_at, *(run["seen_at"] for run in own)])
        updated_at = datetime.fromtimestamp(int(latest), UTC) if latest else None
        is_crawling = any(run["status"] == Status.RUNNING for run in own)
        listed.append(Listed(name, size, words, updated_at, is_crawling))
    return listed


def idle_size(connection: Connection, collection: str) -> int:
    """Claim a collection for tidying, and count its pages. Raises InputError if it is unknown or in use."""
    if collection not in (known := collection_names(connection)):
        others = f"The store has: {', '.join(known)}." if known else "The store is empty; check WEBMINE_DIR."
        raise InputError(f"There is no collection {collection!r}. {others}")
    claim_idle(connection, collection)
    return connection.scalars(select(func.count()).where(pages.c.collection == collection)).one()


def rename_collection(collection: Collection, new: str) -> Tidied:
    """All that it holds follows, and its crawls go on under the new name."""
    new = new.strip()
    if not new or len(new) > MAX_NAME_LENGTH or not is_printable(new):
        raise InputError(f"A collection's name has 1 to {MAX_NAME_LENGTH} printable characters.")
    finish_interrupted(collection.store)
    with collection.write() as connection:
        size = idle_size(connection, collection.name)
        claim_idle(connection, new)
        if new in collection_names(connection):
            raise InputError(
                f"There is a collection {new!r} already. Choose another name, or delete that one."
            )
        notes = delete_derived_files(collection.store, connection, collection.name)
        if connection.scalar(select(runs.c.id).filter_by(collection=collection.name).limit(1)):
            notes.append(
                f"Give its crawls collection={new} from now on, in timetables too. "
                "With the old name they would start a new collection."
            )
        rename_rows(connection, collection.name, new)
        with suppress(OSError):  # the next crawl writes them again
            local_files.scans_folder(collection).rename(
                local_files.scans_folder(Collection(collection.store, new))
            )
    return Tidied(size, notes)


def delete_collection(collection: Collection) -> Tidied:
    """Delete it for good, with all that was made of it, and give the space back. It does not ask."""
    finish_interrupted(collection.store)
    with collection.write() as connection:
        size = idle_size(connection, collection.name)
        own = uploads.own_uploads(collection.store, connection, collection.name)
        delete_rows(connection, collection.name)
        notes = leave_for_finishing(
            collection.store, connection, collection.name, [*own, local_files.scans_folder(collection)]
        )
    return Tidied(size, notes + finish_tidying(collection))


def leave_for_finishing(
    store: Store, connection: Connection, collection: str, files: list[Path], taxonomy_ids: Iterable[int] = ()
) -> list[str]:
    """The last step of a transaction that deletes pages. Their files go first, so that no kill leaves one."""
    note_unfinished(connection, collection, taxonomy_ids)
    local_files.delete_files(
        local_files.derived_files(Collection(store, collection))
    )  # finishing tells of failures
    return local_files.delete_files(files + uploads.abandoned_uploads(store, connection))
