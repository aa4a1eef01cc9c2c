"""Which of the workbench's uploads are still needed. Each has a folder, and is kept to repeat its run."""

import json
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Connection

from webmine.features.housekeeping.queries import rows_at
from webmine.store.database import Collection, Store
from webmine.store.runs import list_runs
from webmine.store.schema import pages

_UPLOAD = re.compile(r"[/\\]uploads[/\\]([0-9a-f]{16})[/\\]([^/\\]+)$")
_FRESH_SECONDS = 600  # a trial reads an upload that no run names


def uploads_in(store: Store, arguments: Iterable[tuple[str, object]]) -> set[Path]:
    """The uploads that a job's arguments name, with those on an import's list of files."""
    found = set()
    for name, value in arguments:
        if path := _in_this_store(store, value):
            found.add(path)
            if name == "files":
                with suppress(OSError, ValueError):
                    found.update(_in_this_store(store, one) or path for one in json.loads(path.read_text()))
    return found


def needed_folders(store: Store, connection: Connection, *, without: str | None = None) -> set[Path]:
    """The folders of the uploads that runs name, but for those of the collection `without`."""
    others = [run for run in list_runs(connection) if run["collection"] != without]
    return {path.parent for path in uploads_in(store, _arguments(others))}


def own_uploads(collection: Collection, connection: Connection) -> set[Path]:
    """The folders of the uploads that this collection's runs name, and no other's do."""
    store = collection.store
    return needed_folders(store, connection) - needed_folders(store, connection, without=collection.name)


def abandoned_uploads(store: Store, connection: Connection) -> list[Path]:
    """The folders that no run names, such as those of a trial whose app was killed."""
    abandoned = []
    for folder in set(_root(store).glob("[0-9a-f]" * 16)) - needed_folders(store, connection):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _FRESH_SECONDS:
                abandoned.append(folder)
    return abandoned


def uploads_holding(collection: Collection, connection: Connection, urls: set[str]) -> list[Path]:
    """The collection's uploads that may hold one of these pages. Nothing tells which table gave a row."""
    store, arguments = collection.store, _arguments(list_runs(connection, collection.name))
    if not (own := uploads_in(store, arguments)):
        return []
    from webmine.files.examples import example_text
    from webmine.files.saved_pages import PAGE_SUFFIXES

    imported = own - {_in_this_store(store, value) for _, value in arguments}  # those only on a list of files
    names = {unquote(re.split("[/:]", url)[-1]) for url in urls if not url.startswith("http")}
    holding = [path for path in imported if path.name in names]
    if len(urls) > len({path.name for path in holding}):
        holding += [path for path in imported if path.suffix.lower() not in PAGE_SUFFIXES]
    if ticked := [file for path in own if path.is_dir() for file in path.iterdir()]:
        stored = rows_at(connection, pages, collection.name, urls)
        texts = {example_text(page.title, page.text).encode(errors="replace") for page in stored}
        holding += [file for file in ticked if file.read_bytes() in texts]
    return holding


def _arguments(runs: list[dict[str, Any]]) -> list[tuple[str, object]]:
    return [entry for run in runs for entry in run["arguments"].items()]


def _in_this_store(store: Store, value: object) -> Path | None:
    """A run names the place where the store's folder was then. It may have been copied or moved since."""
    named = _UPLOAD.search(str(value))
    return _root(store).joinpath(*named.groups()) if named and named[2] not in (".", "..") else None


def _root(store: Store) -> Path:
    return store.directory.resolve() / "uploads"
