"""The process that imports uploaded files. It records a run, to be followed and repeated like a crawl.

Its one argument is a JSON object. What there is to say of the files goes to standard error.
"""

import json
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from webmine.errors import InputError, WebmineError
from webmine.features.jobs.forms import IMPORT
from webmine.features.jobs.queries import uploaded_urls
from webmine.features.jobs.uploads import earlier_addresses, with_upload_names
from webmine.features.transfer import Imported, import_at
from webmine.files.dates import DateOrder
from webmine.outcomes import Outcome
from webmine.store.database import Collection, Store
from webmine.store.runs import Status, start_run, update_run

_MESSAGES_KEPT = 20
_TRIAL_ROWS = 1000  # of a long table


class _Stopped(Exception):
    """The import ends within a file. The pages before are stored."""


class _Importing:
    def __init__(self, store: Store, given: dict[str, str]) -> None:
        self._store, self._given = store, given
        self._most_files = int(given.get("_trial", 0)) or None
        self._pages = self._unsaved = self._remaining = 0
        self._is_cancelled = False
        recorded = {name: value for name, value in given.items() if not name.startswith("_")}
        with store.write() as connection:
            self._id = start_run(connection, IMPORT, given["collection"], recorded, given["_job"])

    def cancel(self, *signalled: object) -> None:
        self._is_cancelled = True

    def work(self) -> Status:
        given, collection = self._given, Collection(self._store, self._given["collection"])
        order = DateOrder(given["date_order"]) if "date_order" in given else None
        keep: Any = given.get("keep", "main")
        try:
            paths = self._listed()
            addresses = earlier_addresses(uploaded_urls(collection), paths)
            imported = import_at(addresses, collection, self._files(paths), order, self._saved, keep)
        except _Stopped:
            imported = Imported(self._pages)
        except WebmineError as error:
            imported = Imported(self._pages, [error.message])
        errors = self._shortened(imported.errors)
        print(*self._shortened(imported.notes), *errors, sep="\n", file=sys.stderr)
        had_pages = self._pages or imported.outdated
        status = Status.STOPPED if self._is_cancelled else Status.FINISHED if had_pages else Status.FAILED
        self._record(
            status, " ".join(errors) or ("No file held a page." if status is Status.FAILED else None)
        )
        return status

    def _listed(self) -> list[str]:
        try:
            return list(json.loads(Path(self._given["files"]).read_text())[: self._most_files])
        except OSError:
            raise InputError("The uploaded files are no longer kept. Upload them again.") from None

    def _files(self, paths: list[str]) -> Iterator[str]:
        self._remaining = len(paths)
        for path in paths:
            if self._is_cancelled:
                return
            self._record(Status.RUNNING)
            yield path
            self._remaining, self._unsaved = self._remaining - 1, self._unsaved + 1

    def _saved(self, pages: int) -> None:
        self._pages, self._unsaved = pages, 0
        self._record(Status.RUNNING)
        if self._remaining and (self._is_cancelled or (self._most_files and pages >= _TRIAL_ROWS)):
            raise _Stopped

    def _record(self, status: Status, error: str | None = None) -> None:
        counts = {Outcome.OK: self._pages, Outcome.PENDING: self._unsaved}
        counts = {outcome: count for outcome, count in counts.items() if count}
        with self._store.write() as connection:
            update_run(connection, self._id, status, counts=counts, remaining=self._remaining, error=error)

    def _shortened(self, messages: list[str]) -> list[str]:
        rest = [f"And {len(messages) - _MESSAGES_KEPT:,} more."] if len(messages) > _MESSAGES_KEPT else []
        return [*(with_upload_names(self._store, one) for one in messages[:_MESSAGES_KEPT]), *rest]


if __name__ == "__main__":
    with Store() as opened:
        importing = _Importing(opened, json.loads(sys.argv[1]))
        signal.signal(signal.SIGTERM, importing.cancel)
        sys.exit(importing.work() is not Status.FINISHED)
