"""List, rename and delete collections."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from webmine.errors import InputError
from webmine.features.housekeeping import files, finishing, queries
from webmine.features.housekeeping.uploads import own_uploads
from webmine.store import hooks
from webmine.store.database import Collection, Store
from webmine.store.pages import collection_names
from webmine.store.runs import Status, list_runs
from webmine.text.names import is_printable

MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class ListedCollection:
    name: str
    pages: int
    words: int
    updated_at: datetime | None  # of its newest page or run
    is_crawling: bool


@dataclass(frozen=True)
class Tidied:
    pages: int  # that were renamed, deleted or removed
    notes: list[str]  # what is left for the user to do


def list_collections(store: Store) -> list[ListedCollection]:
    finishing.finish_interrupted(store)
    files.delete_stale_copies(store)
    listed = []
    with store.read() as connection:
        totals = queries.collection_totals(connection)
        for name in collection_names(connection):
            size, words, stored_at = totals.get(name, (0, 0, 0))
            runs = list_runs(connection, name)
            latest = max([stored_at, *(run["seen_at"] for run in runs)])
            updated_at = datetime.fromtimestamp(int(latest), UTC) if latest else None
            is_crawling = any(run["status"] == Status.RUNNING for run in runs)
            listed.append(ListedCollection(name, size, words, updated_at, is_crawling))
    return listed


def rename_collection(collection: Collection, new: str) -> Tidied:
    """Rename a collection with all that it holds. Its crawls go on under the new name."""
    new = new.strip()
    if not new or len(new) > MAX_NAME_LENGTH or not is_printable(new):
        raise InputError(f"A collection's name has 1 to {MAX_NAME_LENGTH} printable characters.")
    renamed, had_report = Collection(collection.store, new), files.report_path(collection).exists()
    finishing.finish_interrupted(collection.store)
    with collection.write() as connection:
        size = queries.idle_size(connection, collection.name)
        queries.claim_idle(connection, new)
        if new in collection_names(connection):
            raise InputError(
                f"There is a collection {new!r} already. Choose another name, or delete that one."
            )
        notes = files.delete_derived_files(collection, connection)
        if list_runs(connection, collection.name):
            notes.append(
                f"Give its crawls collection={new} from now on, in timetables too. "
                "With the old name they would start a new collection."
            )
        queries.rename_rows(connection, collection.name, new)
        with suppress(OSError):  # the next crawl writes them again
            files.scans_folder(collection).rename(files.scans_folder(renamed))
    for follow in hooks.collection_renamed:
        follow(collection, new)
    return Tidied(size, notes + (finishing.publish_again(renamed) if had_report else []))


def delete_collection(collection: Collection) -> Tidied:
    """Delete it for good, with all that was made of it, and give the space back. It does not ask."""
    finishing.finish_interrupted(collection.store)
    with collection.write() as connection:
        size = queries.idle_size(connection, collection.name)
        own = [*own_uploads(collection, connection), files.scans_folder(collection)]
        queries.delete_rows(connection, collection.name)
        notes = finishing.leave_for_finishing(collection, connection, own)
    return Tidied(size, notes + finishing.finish_tidying(collection))
