"""Take the words of deleted pages out of all that was made of them. Each step may be done twice."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection

from webmine.errors import StoreError, WebmineError
from webmine.features.housekeeping import files, queries
from webmine.features.housekeeping.uploads import abandoned_uploads
from webmine.store import hooks
from webmine.store.database import Collection, Store
from webmine.store.duplicates import mark_orphans
from webmine.store.fulltext.index import Index
from webmine.store.maintenance import empty_log, free_space
from webmine.store.runs import Status, list_runs
from webmine.store.saving import note_unfinished


def leave_for_finishing(collection: Collection, connection: Connection, own: Iterable[Path]) -> list[str]:
    """The last step of a transaction that deletes pages. Their files go first, so that no kill leaves one."""
    note_unfinished(connection, collection.name)
    files.delete_files(files.derived_files(collection))  # finishing tells of failures
    return files.delete_files([*own, *abandoned_uploads(collection.store, connection)])


def finish_interrupted(store: Store) -> None:
    """Finish what a killed command or a stopped crawl has left. A running crawl finishes its own."""
    with store.read() as connection:
        if left := set(queries.load_unfinished(connection)):
            left -= {run["collection"] for run in list_runs(connection) if run["status"] == Status.RUNNING}
    for name in left:
        with suppress(WebmineError):  # a store that can only be read must still open
            finish_tidying(Collection(store, name))


def finish_tidying(collection: Collection, *, renews_analyses: bool = True) -> list[str]:
    """Returns notes on what remains. A crawl's closing steps renew the analyses by themselves."""
    with collection.read() as connection:
        if not (unfinished := queries.load_unfinished(connection).get(collection.name)):
            return []
    touched: dict[str, list[int]] = defaultdict(list)
    for noted in unfinished.values():
        for kind, ids in noted.items():
            touched[kind] += ids
    with collection.write() as connection:
        mark_orphans(connection, collection.name)
        index = Index(connection, collection.name)
        index.purge()
        is_emptied = not index.size
        notes = files.delete_derived_files(collection, connection)
    for renew in hooks.renewing if renews_analyses else ():
        renew(collection)
    for tidy in hooks.tidying:
        tidy(collection, touched)
    notes += filter(None, [free_space(collection.store, None if is_emptied else len(touched["pages"]))])
    with collection.write() as connection:
        queries.mark_finished(connection, unfinished)
    empty_log(collection.store)
    return notes


def publish_again(collection: Collection) -> list[str]:
    """Write this node's report and digest. Returns a note if that fails."""
    try:
        for write in hooks.publishing:
            write(collection)
    except StoreError as error:
        return [error.message]
    return []
