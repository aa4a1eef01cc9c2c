"""Save the files of a collection, as they were fetched or imported, to a folder."""

import re
import unicodedata
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import Row, exists, func, select

from webmine.errors import InputError
from webmine.files.atomic import atomic_write, remove_abandoned_drafts
from webmine.files.names import SUFFIXES, readable_name
from webmine.files.writers import Table, write_table
from webmine.pages.reading import Kind, kind_of
from webmine.store import packing
from webmine.store.database import Collection
from webmine.store.schema import is_live, pages, sources
from webmine.store.sets import members_of

INDEX = "webmine-index.csv"


class SavedOriginals(NamedTuple):
    files: int
    without_original: int  # pages that were imported as rows of a table


def save_originals(
    collection: Collection, folder: str | Path, page_set: str | None = None, *, gone: bool = False
) -> SavedOriginals:
    """Name each file by its page's date and title, and list them in INDEX. No other file is overwritten."""
    target = Path(folder).expanduser()
    same_page = (pages.c.collection == sources.c.collection) & (pages.c.url == sources.c.url)
    query = select(*sources.c["url", "content_type", "body"], pages.c.title, pages.c.published)
    query = query.outerjoin_from(sources, pages, same_page).where(sources.c.collection == collection.name)
    bare = select(func.count()).outerjoin_from(pages, sources, same_page)
    bare = bare.where(pages.c.collection == collection.name, sources.c.url.is_(None))
    index: list[dict[str, Any]] = []
    taken: Counter[str] = Counter()
    with collection.read() as connection:
        if not gone:
            query, bare = query.where(is_live), bare.where(is_live)
        if page_set:
            in_set = pages.c.id.in_(members_of(connection, collection.name, page_set))
            query, bare = query.where(in_set), bare.where(in_set)
        without_original = connection.execute(bare).scalar_one()
        try:
            remove_abandoned_drafts(target)
            with connection.execute(query.order_by(sources.c.url).execution_options(yield_per=10)) as rows:
                for row in rows:
                    index.append({"file": _save(row, target, taken), "url": row.url, "title": row.title})
        except OSError as error:
            raise InputError(
                f"Cannot write into {target}: {error.strerror}. Choose another place."
            ) from error
    if index:
        write_table(Table("files", dict.fromkeys(index[0], str), lambda: index), target / INDEX, bom=True)
    return SavedOriginals(len(index), without_original)


def list_scans(collection: Collection) -> list[str]:
    """The addresses of the files that are kept but have no text yet."""
    is_read = exists().where(pages.c.collection == collection.name, pages.c.url == sources.c.url)
    unread = select(sources.c.url).where(sources.c.collection == collection.name, ~is_read)
    with collection.read() as connection:
        return list(connection.scalars(unread.order_by(func.length(sources.c.url), sources.c.url)))


def _save(row: Row[*tuple[Any, ...]], folder: Path, taken: Counter[str]) -> str:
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
