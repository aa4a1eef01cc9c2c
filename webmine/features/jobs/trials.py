"""A trial: a job's first few pages, read into a store of its own so that no collection is touched."""

import json
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import func, select

from webmine.errors import InputError, StoreError
from webmine.files.atomic import atomic_write
from webmine.outcomes import Outcome
from webmine.settings import ITEM_PIPELINES
from webmine.store.database import SQLITE_FILE, Store
from webmine.store.schema import frontier, pages, runs

TRIAL_PAGES = 5
_FOCUSED_STARTS = 2
_MOST_SHOWN = 2 * TRIAL_PAGES
_EDGE_CHARACTERS = 240
_SETTINGS = {
    "CLOSESPIDER_ITEMCOUNT": TRIAL_PAGES,
    "CLOSESPIDER_PAGECOUNT": 4 * TRIAL_PAGES,  # where few answers are pages
    "CONCURRENT_REQUESTS": 1,
    "RETRY_TIMES": 1,
    "WEBMINE_WORKERS": 1,
    "ITEM_PIPELINES": json.dumps({name: at for name, at in ITEM_PIPELINES.items() if "analysis" not in name}),
}
TRIAL_OPTIONS = [word for name, value in _SETTINGS.items() for word in ("-s", f"{name}={value}")]


class TriedPage(NamedTuple):
    url: str
    title: str
    published: date | None
    word_count: int
    fields: dict[str, Any]
    start: str
    end: str  # "" if the start is all of it. A stray footer shows here.


class Tried(NamedTuple):
    pages: list[TriedPage]
    unread: list[tuple[str, str, str | None]]  # address, outcome and detail
    warnings: list[str]


class SpareUploads:
    """A copy of a trial's uploads for its whole job, in a nameless file that goes with the app."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with zipfile.ZipFile(self._file, "w", strict_timestamps=False) as archive:
            for number, path in enumerate(self._paths):
                archive.write(path, str(number))

    def restore(self) -> None:
        with zipfile.ZipFile(self._file) as archive:
            for number, path in enumerate(self._paths):
                try:
                    with atomic_write(path) as draft:
                        draft.write_bytes(archive.read(str(number)))
                except OSError as error:
                    raise StoreError(f"Cannot keep the file {path.name}: {error.strerror}.") from error


def trial_arguments(spider: str, given: Mapping[str, str | Path]) -> dict[str, str | Path]:
    """The whole crawl's arguments, changed so that its first few fetches are telling ones."""
    if str(given.get("first", "")).lower() == "next":
        raise InputError("A trial cannot begin at “next”. Give a number, or start at once.")
    if spider == "focused":  # from all of its examples, it would fetch nothing else
        starts = str(given.get("url") or Path(given["examples"]).read_text(encoding="utf-8")).split()
        return {**given, "url": " ".join(starts[:_FOCUSED_STARTS])}
    return {**given, "sitemaps": "no"} if spider == "site" else dict(given)


def read_trial(folder: Path) -> Tried:
    """What the trial stored in this folder."""
    with Store(folder, f"sqlite:///{folder / SQLITE_FILE}") as store, store.read() as connection:
        stored = select(*pages.c["url", "title", "published", "word_count", "fields", "text"])
        rows = connection.execute(stored.order_by(pages.c.id).limit(_MOST_SHOWN)).all()
        is_unread = func.coalesce(frontier.c.outcome, Outcome.OK).not_in((Outcome.OK, Outcome.SITEMAP))
        unread = select(*frontier.c["url", "outcome", "detail"]).where(is_unread).order_by(frontier.c.id)
        return Tried(
            [TriedPage(r.url, r.title, r.published, r.word_count, r.fields, *_edges(r.text)) for r in rows],
            [(r.url, r.outcome, r.detail) for r in connection.execute(unread.limit(_MOST_SHOWN))],
            connection.scalar(select(runs.c.warnings)) or [],
        )


def _edges(text: str) -> tuple[str, str]:
    if len(text) <= 2 * _EDGE_CHARACTERS:
        return text, ""
    start, end = text[:_EDGE_CHARACTERS], text[-_EDGE_CHARACTERS // 2 :]
    return start.rpartition(" ")[0] or start, end.partition(" ")[2] or end
