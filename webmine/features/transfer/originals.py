"""Save the files of a collection, as they were fetched or imported, to a folder."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from webmine.errors import InputError
from webmine.features.transfer import queries
from webmine.files.atomic import atomic_write, remove_abandoned_drafts
from webmine.files.names import SUFFIXES, readable_name
from webmine.files.writers import Table, columns, write_table
from webmine.pages.reading import kind_of
from webmine.store import packing
from webmine.store.database import Collection

INDEX = "webmine-index.csv"


class SavedOriginals(NamedTuple):
    files: int
    without_original: int  # pages that were imported as rows of a table


def save_originals(
    collection: Collection, folder: str | Path, page_set: str | None = None, *, gone: bool = False
) -> SavedOriginals:
    """Name each file by its page's date and title, and list them in INDEX. No other file is overwritten."""
    target = Path(folder).expanduser()
    taken: Counter[str] = Counter()
    with collection.read() as connection:
        rows, without_original = queries.originals(connection, collection.name, page_set, gone)
        try:
            with rows:
                remove_abandoned_drafts(target)
                index = [
                    {"file": _save(row, target, taken), "url": row.url, "title": row.title} for row in rows
                ]
        except OSError as error:
            raise InputError(
                f"Cannot write into {target}: {error.strerror}. Choose another place."
            ) from error
    if index:
        write_table(Table("files", columns("file url title"), lambda: index), target / INDEX, bom=True)
    return SavedOriginals(len(index), without_original)


def _save(row: Any, folder: Path, taken: Counter[str]) -> str:
    body = packing.decompress(row.body)
    stem = f"{row.published or ''} {readable_name(row.title, row.url)}".strip()
    suffix = SUFFIXES[kind_of(body, row.content_type)]
    key = f"{stem}{suffix}".casefold()  # many file systems are blind to case
    while True:
        taken[key] += 1
        path = folder / (f"{stem} ({taken[key]}){suffix}" if taken[key] > 1 else f"{stem}{suffix}")
        if not path.exists():
            with atomic_write(path, tidy=False) as draft:
                draft.write_bytes(body)
            return path.name
        if path.is_file() and path.stat().st_size == len(body) and path.read_bytes() == body:
            return path.name
