"""Bring files, folders and tables into a collection."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from webmine.crawling.workers.blocking import BlockingWorker, NeedsOcr
from webmine.crawling.workers.pool import unfinished_scans
from webmine.errors import Hint, InputError, Message
from webmine.features.cases import link_judgments
from webmine.features.housekeeping import lift_removals
from webmine.features.tables import update_items
from webmine.features.transfer import queries
from webmine.features.transfer.preparing import prepare_file
from webmine.files.dates import DateMeanings, DateOrder, is_missing, read_date
from webmine.files.saved_pages import FILE_OPTIONS, PAGE_SUFFIXES, files_under, load_file
from webmine.files.tables import TABLE_SUFFIXES, UNREAD_SUFFIXES, Row, read_rows
from webmine.files.warc import Capture, captures, is_web_archive
from webmine.outcomes import NotRead, Outcome, describe_counts
from webmine.pages.document import Document, Keep
from webmine.pages.sources import ReadingOptions, failures_as_not_read
from webmine.store import packing
from webmine.store.database import Collection
from webmine.store.duplicates import mark_duplicates
from webmine.store.pages import find_page, save_pages, save_sources
from webmine.store.prepared import CAPTURED_AT, PreparedPage, Source, digest_of, prepare_page, storable
from webmine.text.names import is_printable
from webmine.urls import MAX_URL_LENGTH

COLUMNS = {
    "text": ["content", "body", "full text"],
    "url": ["link", "uri"],
    "title": ["headline"],
    "published": ["date", "publication date", "date published", "published at", "published date"],
    "label": ["class"],
    "fields": [],
}
# An exported page has these, which are worked out anew.
_DERIVED = ("word_count", "cluster", "category", "confidence", "duplicate_of", "language", "gone_at")
_BATCH_PAGES = 1000
_BATCH_BYTES = 4 * 2**20
_GIVE_THE_ORDER = Hint(
    "Import again with --date-order dmy or --date-order mdy.",
    "Import again, with their order under More options.",
)


@dataclass
class Imported:
    pages: int = 0
    errors: list[str] = field(default_factory=list)  # what was asked for and not done
    notes: list[str] = field(default_factory=list)  # what was passed over or assumed
    outdated: int = 0  # captures that were passed over for a newer one


def import_paths(
    collection: Collection,
    paths: Iterable[str | Path],
    date_order: DateOrder | None = None,
    on_progress: Callable[[int], None] = lambda pages: None,
    *,
    keep: Keep = "main",
    on_ocr: Callable[[str], None] = lambda progress: None,
) -> Imported:
    """A file or a row that cannot be read is reported, and the rest go on. A known URL is replaced."""
    return import_at({}, collection, paths, date_order, on_progress, keep, on_ocr)


def import_at(
    addresses: Mapping[str, str],
    collection: Collection,
    paths: Iterable[str | Path],
    date_order: DateOrder | None,
    on_progress: Callable[[int], None],
    keep: Keep,
    on_ocr: Callable[[str], None] = lambda progress: None,
) -> Imported:
    """As `import_paths`. A file whose own address is among `addresses` is stored at the one given there."""
    if not collection.name.strip() or not is_printable(collection.name):
        raise InputError("The collection needs a name, such as --collection notes.")
    with closing(BlockingWorker(unfinished_scans(collection))) as worker:
        options = replace(FILE_OPTIONS, keep=keep)
        importer = _Importer(collection, addresses, date_order, on_progress, options, worker, on_ocr)
        try:
            for path in (Path(path).expanduser() for path in paths):
                if path.is_dir():
                    importer.add_folder(path)
                else:
                    importer.add_file(path, importer.outcome.errors)
            for path, failures in importer.scans:
                importer.add_file(path, failures, with_ocr=True)
        except KeyboardInterrupt:
            importer.flush()
            raise
    importer.flush()
    outcome = importer.outcome
    with collection.write() as connection:  # to import a page is to ask for it
        if back := queries.stored_though_removed(connection, collection.name):
            lift_removals(connection, collection.name, back)
            outcome.notes.append(f"Pages that had been removed, and are back: {len(back):,}")
    # Only identical texts: imported documents may differ in little but a name and a date.
    if outcome.pages and (copies := mark_duplicates(collection, near=False)):
        outcome.notes.append(f"Pages marked as copies of others: {copies:,}")
    link_judgments(collection)
    outcome.notes += update_items(collection)
    return outcome


@dataclass
class _Importer:
    collection: Collection
    addresses: Mapping[str, str]
    date_order: DateOrder | None
    on_progress: Callable[[int], None]
    options: ReadingOptions
    worker: BlockingWorker
    on_ocr: Callable[[str], None]

    def __post_init__(self) -> None:
        self.outcome = Imported()
        self.scans: list[tuple[Path, list[str]]] = []  # they come last, so that no other file waits
        self._batch: list[PreparedPage] = []
        self._batch_bytes = 0
        self._batch_captures: dict[str, float] = {}  # the time of each
        self._saved: set[int] = set()

    def add_folder(self, folder: Path) -> None:
        others: Counter[str] = Counter()
        notes = self.outcome.notes
        for path in files_under(folder, lambda error: notes.append(f"{error.filename}: {error.strerror}.")):
            if path.suffix.lower() in (*PAGE_SUFFIXES, *TABLE_SUFFIXES) or is_web_archive(path):
                self.add_file(path, notes)
            else:
                others[path.suffix.lower()] += 1
        if others:
            kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(8))
            notes.append(f"{folder}: passed over files of other types ({kinds}).")

    def add_file(self, path: Path, failures: list[str], with_ocr: bool = False) -> None:
        try:
            suffix = path.suffix.lower()
            if is_web_archive(path):
                self._add_warc(path)
            elif suffix in PAGE_SUFFIXES or suffix not in (*TABLE_SUFFIXES, *UNREAD_SUFFIXES):
                own_url, body, content_type = load_file(path)
                url = self.addresses.get(own_url, own_url)
                self._add(self._prepare(url, body, content_type, self.options, with_ocr))
                if url != own_url:
                    self.outcome.notes.append(f"{path} replaces the earlier file of that name.")
            else:
                self._add_table(path)
        except NeedsOcr:
            self.scans.append((path, failures))
        except InputError as error:
            failures.append(error.message)
        except NotRead as error:
            failures.append(f"{path}: {error}.")

    def flush(self) -> None:
        with self.collection.write() as connection:
            self._saved.update(save_pages(connection, self.collection.name, self._batch).values())
        self._batch, self._batch_bytes, self._batch_captures = [], 0, {}
        self.outcome.pages = len(self._saved)
        self.on_progress(self.outcome.pages)

    def _add(self, page: PreparedPage) -> None:
        self._batch.append(page)
        self._batch_bytes += len(page.text) + (len(page.source.packed_body) if page.source else 0)
        if len(self._batch) >= _BATCH_PAGES or self._batch_bytes >= _BATCH_BYTES or "ocr" in page.fields:
            self.flush()

    def _await_scan(self, progress: str) -> None:
        """What has been read need not wait for it."""
        self.flush()
        self.on_ocr(progress)

    def _prepare(
        self,
        url: str,
        body: bytes,
        content_type: str,
        options: ReadingOptions,
        with_ocr: bool,
        **noted: float,
    ) -> PreparedPage:
        """Raises NotRead. `noted` is kept with the source, as is a scan, which `reread` tries again."""
        is_fetched = CAPTURED_AT in noted and not url.startswith("file:")
        on_ocr = self._await_scan if with_ocr else None
        try:
            page = self.worker.run(prepare_file, url, body, content_type, options, is_fetched, on_ocr=on_ocr)
        except NotRead as reason:
            if reason.outcome == Outcome.SCAN:
                reading = {"options": options.as_json(), **noted}
                source = Source(storable(content_type), packing.compress(body), reading)
                with self.collection.write() as connection:
                    if not find_page(connection, self.collection.name, url):
                        save_sources(connection, self.collection.name, {url: source})
            raise
        if page.source:
            page.source.reading = (page.source.reading or {}) | noted
        return page

    def _add_warc(self, path: Path) -> None:
        passed_over: Counter[str] = Counter()
        try:
            for capture in captures(path, passed_over):
                try:
                    self._add_capture(capture)
                except NotRead as reason:
                    passed_over[reason.outcome] += 1
        except InputError as error:
            self.outcome.errors.append(error.message)
        if passed_over:
            self.outcome.notes.append(f"{path}: records passed over: {describe_counts(passed_over)}.")

    def _add_capture(self, capture: Capture) -> None:
        """Raises NotRead, also when a newer capture of the address is known."""
        url, at = storable(capture.url), capture.captured_at
        if at < (self._batch_captures.get(url) or queries.last_captured(self.collection, url)):
            self.outcome.outdated += 1
            raise NotRead("older than the stored page")
        page = self._prepare(
            url, capture.body, capture.content_type, self._options_for(capture), True, **{CAPTURED_AT: at}
        )
        self._batch_captures[url] = at
        self._add(page)

    def _options_for(self, capture: Capture) -> ReadingOptions:
        """A page that webmine exported is read as it was before, unless all its text is asked for."""
        if capture.options is not None and self.options.keep == "main":
            with failures_as_not_read():
                return ReadingOptions.from_json(capture.options)
        return self.options

    def _add_table(self, path: Path) -> None:
        table = _TablePages(path, self.date_order, self.outcome)
        stored = cache(lambda: queries.stored_dates(self.collection))
        try:
            for page in table.pages():
                if page.url in table.undecided:  # for now, so that importing a table again changes nothing
                    page.published = stored().get(page.url)
                self._add(page)
        except InputError as error:
            if not table.urls:
                raise
            self.outcome.errors.append(f"{error} The rows above were imported, but none below.")
        self.outcome.notes += table.notes() or ([] if table.urls else [f"{path} has no rows to import."])
        if not table.undecided:
            return
        # Dates like 01/02/2024 wait until the whole table has shown its order.
        order = min(table.orders) if len(table.orders) == 1 else None
        self.flush()
        dates = {url: day.in_order(order) for url, (_, day) in table.undecided.items()}
        queries.set_dates(self.collection, dates, stored())
        if not order:
            row, _ = next(iter(table.undecided.values()))
            cause = f"{row} may be day first or month first, so such dates were left empty"
            self.outcome.errors.append(
                Message(f"{cause} ({len(table.undecided):,} in all).", _GIVE_THE_ORDER)
            )


def _unknown_keys(row: Row) -> dict[str, Any]:
    derived = _DERIVED if row.values["fields"] and "word_count" in row.others else ()
    return {
        storable(key): value for key, value in row.others.items() if value is not None and key not in derived
    }


class _TablePages:
    """The pages of one table, and what there is to say about its rows."""

    def __init__(self, path: Path, order: DateOrder | None, outcome: Imported) -> None:
        self._path, self._order, self._errors, self._notes = path, order, outcome.errors, outcome.notes
        self._remarks: dict[str, list[str]] = defaultdict(list)  # the places where each applies
        self._texts: Counter[str] = Counter()
        self.urls: set[str] = set()
        self.orders: set[DateOrder] = set()
        self.undecided: dict[str, tuple[str, DateMeanings]] = {}

    def pages(self) -> Iterator[PreparedPage]:
        for row in read_rows(
            self._path,
            COLUMNS,
            on_bad_row=lambda error: self._errors.append(error.message),
            on_note=self._notes.append,
        ):
            if not row.values["text"]:
                self._remarks["skipped, as it has no text"].append(row.place)
            elif len(row.values["url"].encode(errors="replace")) > MAX_URL_LENGTH:
                self._errors.append(f"{row.place}: the url is over {MAX_URL_LENGTH:,} bytes long.")
            else:
                yield self._page(row)

    def notes(self) -> list[str]:
        return [
            f"{places[0]}: {remark}" + (f" ({len(places):,} such rows)." if len(places) > 1 else ".")
            for remark, places in self._remarks.items()
        ]

    def _page(self, row: Row) -> PreparedPage:
        url = storable(row.values["url"])
        if is_missing(url):
            url = self._address_from_text(row)
        if url in self.urls:
            self._remarks["replaces an earlier row with the same url"].append(row.place)
            self.undecided.pop(url, None)
        self.urls.add(url)
        document = Document(
            row.values["text"].replace("\r\n", "\n"),
            row.values["title"],
            fields=_unknown_keys(row) | self._fields(row),
        )
        if not is_missing(row.values["published"]):
            document.published = self._meanings(row, url).in_order(self._order)
        return prepare_page(document, url, label=row.values["label"] or None)

    def _fields(self, row: Row) -> dict[str, Any]:
        """The JSON object that an export writes. Anything else under that heading is just another column."""
        if not row.values["fields"].startswith("{"):
            return {}
        try:
            return dict(json.loads(row.values["fields"], strict=False, parse_constant=lambda _: None))
        except (ValueError, RecursionError):
            self._errors.append(f"{row.place}: its fields are not whole JSON, so they were left empty.")
            return {}

    def _address_from_text(self, row: Row) -> str:
        """The same wherever the row or its file moves to; equal rows of one table are numbered."""
        digest = digest_of(f"{row.values['title']} | {row.values['text']}")
        self._texts[digest] += 1
        return f"row:{digest}" + (f"-{self._texts[digest]}" if self._texts[digest] > 1 else "")

    def _meanings(self, row: Row, url: str) -> DateMeanings:
        meanings = read_date(row.values["published"])
        place = f"{row.place}: {row.values['published'][:40]!r}"
        if meanings.only_order:
            self.orders.add(meanings.only_order)
        elif meanings.is_ambiguous and not self._order:
            self.undecided[url] = place, meanings
        elif not meanings.day_first:
            self._remarks["not a date, so it was left empty; write it as 2024-01-31"].append(place)
        elif meanings.is_partial:
            self._remarks["has no day, so the first was taken"].append(place)
        return meanings
