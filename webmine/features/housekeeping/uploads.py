"""Which of the workbench's uploads are still needed. Each has a folder, and is kept to repeat its run."""

import json
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Connection, select

from webmine.store.database import Store
from webmine.store.schema import pages, runs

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
    return {path.parent for path in _of_runs(store, connection, runs.c.collection != (without or ""))}


def own_uploads(store: Store, connection: Connection, collection: str) -> list[Path]:
    """The folders of the uploads that this collection's runs name, and no other's do."""
    own = {path.parent for path in _of_runs(store, connection, runs.c.collection == collection)}
    return list(own - needed_folders(store, connection, without=collection))


def abandoned_uploads(store: Store, connection: Connection) -> list[Path]:
    """The folders that no run names, such as those of a trial whose app was killed."""
    abandoned = []
    for folder in set(_root(store).glob("[0-9a-f]" * 16)) - needed_folders(store, connection):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _FRESH_SECONDS:
                abandoned.append(folder)
    return abandoned


def uploads_holding(
    store: Store, connection: Connection, collection: str, urls: Collection[str]
) -> list[Path]:
    """The collection's uploads that may hold one of these pages. Nothing tells which table gave a row."""
    from webmine.files.examples import example_text
    from webmine.files.saved_pages import PAGE_SUFFIXES

    holding = []
    names = {unquote(re.split("[/:]", url)[-1]) for url in urls if not url.startswith("http")}
    own = _of_runs(store, connection, runs.c.collection == collection)
    if imported := _imported_files(store, connection, collection):
        holding = [path for path in imported if path.name in names]
        if len(urls) > len({path.name for path in holding}):
            holding += [path for path in imported if path.suffix.lower() not in PAGE_SUFFIXES]
    if ticked := [file for path in own if path.is_dir() for file in path.iterdir()]:
        stored = connection.execute(select(*pages.c["url", "title", "text"]).filter_by(collection=collection))
        texts = {example_text(p.title, p.text).encode(errors="replace") for p in stored if p.url in urls}
        holding += [file for file in ticked if file.read_bytes() in texts]
    return holding


def _imported_files(store: Store, connection: Connection, collection: str) -> set[Path]:
    recorded = connection.scalars(select(runs.c.arguments).filter_by(collection=collection))
    lists = [("files", arguments.get("files")) for arguments in recorded]
    return uploads_in(store, lists) - {_in_this_store(store, path) for _, path in lists}


def _of_runs(store: Store, connection: Connection, condition: ColumnElement[bool]) -> set[Path]:
    recorded = connection.scalars(select(runs.c.arguments).where(condition))
    return uploads_in(store, (entry for arguments in recorded for entry in arguments.items()))


def _in_this_store(store: Store, value: object) -> Path | None:
    """A run names the place where the store's folder was then. It may have been copied or moved since."""
    named = _UPLOAD.search(str(value))
    return _root(store).joinpath(*named.groups()) if named and named[2] not in (".", "..") else None


def _root(store: Store) -> Path:
    return store.directory.resolve() / "uploads"
