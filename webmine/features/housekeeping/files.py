"""The files that a collection has in the store's folder. Only uploads are not in the database too.

No node of a shared database can reach another's disk. So a tidying marks their copies as stale, and each
deletes its own.
"""

import hashlib
import os
import re
import shutil
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection

from webmine.features.housekeeping import queries
from webmine.files.atomic import remove_abandoned_drafts
from webmine.store import hooks
from webmine.store.database import Collection, Store
from webmine.store.runs import list_runs

_LONGEST_STEM = 60


def file_stem(name: str) -> str:
    """Safe on every file system, also those blind to case, and different for different names."""
    if re.fullmatch(rf"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{{0,{_LONGEST_STEM}}}", name):
        return name
    readable = re.sub(r"\W+", "-", name.lower())[:_LONGEST_STEM].strip("-") or "collection"
    return f"{readable}~{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def report_path(collection: Collection) -> Path:
    return collection.store.directory / "reports" / f"{file_stem(collection.name)}.html"


def digest_paths(collection: Collection) -> tuple[Path, Path]:
    """The digest's page and its feed."""
    folder, stem = collection.store.directory / "digests", file_stem(collection.name)
    return folder / f"{stem}.html", folder / f"{stem}.atom"


def scans_folder(collection: Collection) -> Path:
    name = quote(collection.name, safe="", errors="replace").replace(".", "%2E")
    return collection.store.directory / "scans" / name


def derived_files(collection: Collection) -> list[Path]:
    """The files that may quote the collection's pages. Drafts that killed writers left go at once."""
    for folder in collection.store.directory.glob("*/"):
        remove_abandoned_drafts(folder)
    return [path for named in hooks.derived_files for path in named(collection)]


def delete_files(paths: list[Path]) -> list[str]:
    """Delete files and folders. Returns a note on each that could not be deleted."""
    notes = []
    for path in paths:
        try:
            if os.path.isdir(path) and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            if os.path.lexists(path):  # a name may be too long to have had a folder
                notes.append(f"{path} could not be deleted: {error.strerror}.")
    return notes


def delete_derived_files(collection: Collection, connection: Connection) -> list[str]:
    """Delete this node's, and tell the other nodes to. Returns notes on what remains."""
    notes = delete_files(derived_files(collection))
    if collection.store.is_sqlite:
        return notes
    waiting = queries.outdate_copies(connection, collection.name, _node(collection.store))
    crawled = {run["machine"] for run in list_runs(connection, collection.name)}
    path = f"reports/{report_path(collection).name}"
    if machines := ", ".join(sorted(waiting)):
        notes.append(
            f"The old {path} on {machines} goes when that node next writes a report or lists collections."
        )
    if machines := ", ".join(sorted(crawled - waiting - {socket.gethostname()})):
        notes.append(f"An old {path} may remain on {machines}.")  # the first format has no record of copies
    return notes


def record_copy(collection: Collection) -> None:
    """Call it before this node writes the collection's report into its folder."""
    if not collection.store.is_sqlite:
        delete_stale_copies(collection.store)
        with collection.write() as connection:
            queries.add_copy(connection, collection.name, _node(collection.store))


def delete_stale_copies(store: Store) -> None:
    """Delete what this node wrote of the collections that another has tidied since."""
    if store.is_sqlite:
        return
    with store.write() as connection:
        for name, stale_at in queries.take_stale_copies(connection, _node(store)):
            collection = Collection(store, name)
            for path in (*derived_files(collection), scans_folder(collection)):
                with suppress(OSError):
                    if path.stat().st_mtime < stale_at:  # else a crawl has just written it anew
                        delete_files([path])


def _node(store: Store) -> dict[str, str]:
    return {"machine": socket.gethostname(), "folder": str(store.directory)}
