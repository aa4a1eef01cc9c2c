"""The tables that a collection can be exported as."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, select

from webmine.errors import InputError
from webmine.features.cases import cited_in, link_judgments
from webmine.features.categories import page_categories
from webmine.features.changes import change_rows, changes_query, version_rows, versions_query
from webmine.features.explore import crawled_collections
from webmine.features.reading_lists import (
    NOT_SEARCHED,
    ReadingList,
    Result,
    Unsearched,
    whole_syllabus,
)
from webmine.features.transfer.passages import passage_rows
from webmine.files.writers import Rows, Table, Written, write_table
from webmine.outcomes import Outcome
from webmine.pages.document import Record
from webmine.store.database import Collection, Store
from webmine.store.frontier.queue import State
from webmine.store.packing import unpack_records
from webmine.store.pages import choose_collection, collection_sizes, load_source
from webmine.store.runs import list_runs
from webmine.store.schema import crawls, frontier, is_live, page_parts, pages
from webmine.store.sets import members_of

TABLES = ("results", "pages", "records", "runs", "fetches", "passages", "citations", "changes", "versions")


def _columns(names: str, **types: type) -> dict[str, type]:
    """Columns in order; they hold text unless a type is given."""
    return {name: types.get(name, str) for name in names.split()}


_RESULTS = _columns(
    "keyword rank url title published outcome keyword_count word_count density subjectivity score tier "
    "reason stuffed detail previous_rank previous_tier move engine searched_at "
    "unit passage passage_url minutes passage_heading is_chosen advice",
    **dict.fromkeys(["rank", "keyword_count", "word_count", "previous_rank", "minutes"], int),
    **dict.fromkeys(["density", "subjectivity", "score"], float),
    published=date,
    stuffed=bool,
    is_chosen=bool,
    searched_at=datetime,
)
_PAGES = _columns(
    "url title published text word_count label cluster category confidence duplicate_of fields language "
    "gone_at",
    gone_at=datetime,
    published=date,
    word_count=int,
    cluster=int,
    confidence=float,
    fields=dict,
)
_RECORDS = _columns("url region position text fields", region=int, position=int, fields=dict)
_PASSAGES = _columns("url position heading anchor text markdown title passage_url", position=int)
_CITATIONS = _columns("url citation cited_url name sentence main_citation")
_CHANGES = _columns("url change at added removed title detail run", at=datetime, run=int)
_VERSIONS = _columns("url title replaced_at text fields", replaced_at=datetime, fields=dict)
_RUNS = _columns(
    "id job spider collection arguments status started_at seen_at counts remaining error machine",
    **dict.fromkeys(["id", "remaining"], int),
    **dict.fromkeys(["arguments", "counts"], dict),
    **dict.fromkeys(["started_at", "seen_at"], datetime),
)
_FETCHES = _columns(
    "url spider outcome detail fetched_at change depth number relevance pagerank hub",
    **dict.fromkeys(["depth", "number"], int),
    **dict.fromkeys(["relevance", "pagerank", "hub"], float),
    fetched_at=datetime,
)


def export_table(
    collection: Collection,
    table: str,
    path: str | Path,
    page_set: str | None = None,
    taxonomy: str | None = None,
    *,
    bom: bool = False,
    gone: bool = False,
) -> Written:
    """Write one of TABLES to a .csv, .xlsx, .jsonl or .parquet file.

    `page_set` keeps only rows about that set's pages. `taxonomy` is where pages' categories come from.
    `bom` starts a CSV file with the byte order mark, which Excel needs. `gone` includes the gone pages.
    """
    with open_table(collection, table, page_set, taxonomy, gone) as opened:
        return write_table(opened, Path(path).expanduser(), bom=bom)


@contextmanager
def open_table(
    collection: Collection, table: str, page_set: str | None, taxonomy: str | None, gone: bool = False
) -> Iterator[Table]:
    """One of TABLES, whose rows can be read while the block lasts."""
    if table not in TABLES:
        raise InputError(f"There is no table {table!r}. Choose one of {', '.join(TABLES)}.")
    if page_set and table == "runs":
        raise InputError("A set holds pages, so it cannot select runs. Leave the set out.")
    if table in ("pages", "citations"):
        link_judgments(collection)  # a crawl that was killed has not done it
    with collection.read() as connection, ExitStack() as cursors:
        members = members_of(connection, collection.name, page_set) if page_set else None
        source = _Source(connection, collection.name, members, taxonomy, gone, cursors)
        builders = {
            "results": source.results,
            "pages": source.pages,
            "records": source.records,
            "runs": source.runs,
            "fetches": source.fetches,
            "passages": source.passages,
            "citations": source.citations,
            "changes": source.changes,
            "versions": source.versions,
        }
        yield builders[table]()


def filled_tables(collection: Collection, page_set: str | None = None, gone: bool = False) -> list[str]:
    """Those of TABLES that have a row."""
    filled = []
    for table in (table for table in TABLES if not (page_set and table == "runs")):
        with open_table(collection, table, page_set, None, gone) as opened:
            filled += [table for _ in islice(opened.rows(), 1)]
    return filled


def choose_for_export(store: Store, name: str | None) -> str:
    """As choose_collection, but a crawl that read nothing still has its runs and fetches to show."""
    with store.read() as connection:
        crawled = set(crawled_collections(connection))
        if name is None and len(crawled) == 1 and not collection_sizes(connection):
            return crawled.pop()
        return name if name and name in crawled else choose_collection(connection, name)


def records_table(by_url: Callable[[], Iterable[tuple[str, list[Record]]]]) -> Table:
    def rows() -> Rows:
        for url, records in by_url():
            for position, record in enumerate(records, 1):
                yield {"url": url, "position": position, **_as_dict(record)}

    return Table("records", _RECORDS, rows, lambda: (row["fields"] for row in rows()))


@dataclass
class _Source:
    connection: Connection
    collection: str
    members: Select[Any] | None
    taxonomy: str | None
    gone: bool
    cursors: ExitStack  # a failed write leaves them half read, and they must close before the connection

    def results(self) -> Table:
        wanted = None if self.members is None else set(self.connection.scalars(self.members))
        rows = [
            row
            for found in whole_syllabus(self.connection, self.collection)
            for row in _result_rows(found)
            if wanted is None or row.get("page_id") in wanted
        ]
        return Table("results", _RESULTS, lambda: rows)

    def pages(self) -> Table:
        filed = page_categories(self.connection, self.collection, self.taxonomy)
        columns = [pages.c[name] if name in pages.c else filed.c[name] for name in _PAGES]
        query = select(*columns).outerjoin_from(pages, filed, filed.c.page_id == pages.c.id)
        return Table(
            "pages",
            _PAGES,
            lambda: (_with_times(row, _PAGES) for row in self._of_pages(query)),
            lambda: (row["fields"] for row in self._of_pages(select(pages.c.fields))),
        )

    def records(self) -> Table:
        query = select(pages.c.url, page_parts.c.records).join_from(pages, page_parts)
        query = query.where(page_parts.c.records.is_not(None))
        return records_table(
            lambda: ((row["url"], unpack_records(row["records"])) for row in self._of_pages(query))
        )

    def passages(self) -> Table:
        query = select(pages.c.url, pages.c.title, pages.c.text, page_parts.c.outline)

        def rows() -> Rows:
            for page in self._of_pages(query.outerjoin_from(pages, page_parts)):
                yield from passage_rows(page, load_source(self.connection, self.collection, page["url"]))

        return Table("passages", _PASSAGES, rows)

    def citations(self) -> Table:
        query = self._in_set(cited_in(self.collection, gone=self.gone))
        return Table(
            "citations",
            _CITATIONS,
            lambda: ({key: row[key] for key in _CITATIONS} for row in self._stream(query)),
        )

    def changes(self) -> Table:
        query = self._in_set(changes_query(self.collection))
        return Table("changes", _CHANGES, lambda: change_rows(self._stream(query)))

    def versions(self) -> Table:
        query = self._in_set(versions_query(self.collection))
        return Table("versions", _VERSIONS, lambda: version_rows(self._stream(query)))

    def runs(self) -> Table:
        rows = [_with_times(run, _RUNS) for run in reversed(list_runs(self.connection, self.collection))]
        return Table("runs", _RUNS, lambda: rows)

    def fetches(self) -> Table:
        query = select(crawls.c.spider, *(frontier.c[name] for name in _FETCHES if name != "spider"))
        query = query.join_from(frontier, crawls).where(crawls.c.collection == self.collection)
        if self.members is not None:
            query = query.where(frontier.c.page_id.in_(self.members))

        # The end of a redirect has no fetch of its own. It is listed while another address leads to it.
        is_target = (frontier.c.state == State.DONE) & frontier.c.outcome.is_(None)
        led = frontier.alias("led")
        reached = select(pages.c.url).join(led, led.c.page_id == pages.c.id)
        reached = reached.where(pages.c.collection == self.collection, led.c.outcome == Outcome.OK)
        query = query.add_columns(is_target.label("is_target"))
        query = query.where(~is_target | frontier.c.url.in_(reached))

        def rows() -> Rows:
            for row in self._stream(query.order_by(frontier.c.id)):
                if row.pop("is_target"):
                    row |= {"outcome": Outcome.OK.value, "detail": "read at the end of a redirect"}
                yield _with_times(row, _FETCHES) | {"outcome": row["outcome"] or Outcome.PENDING.value}

        return Table("fetches", _FETCHES, rows)

    def _in_set(self, query: Select[Any]) -> Select[Any]:
        return query if self.members is None else query.where(pages.c.id.in_(self.members))

    def _of_pages(self, query: Select[Any]) -> Rows:
        query = query if self.gone else query.where(is_live)
        return self._stream(
            self._in_set(query).where(pages.c.collection == self.collection).order_by(pages.c.id)
        )

    def _stream(self, query: Select[Any]) -> Rows:
        rows = self.cursors.enter_context(self.connection.execute(query.execution_options(yield_per=200)))
        return map(dict, rows.mappings())


def _result_rows(found: ReadingList | Unsearched) -> list[dict[str, Any]]:
    """One row for each result, tier by tier. A keyword without any has a row that says why."""
    if isinstance(found, Unsearched):
        topic = {"keyword": found.keyword, "unit": found.unit or None}
        return [dict.fromkeys(_RESULTS) | topic | {"outcome": "not searched", "advice": NOT_SEARCHED}]
    search = {"keyword": found.keyword, "engine": found.engine, "searched_at": found.searched_at}
    search |= {"unit": found.unit or None, "advice": found.advice or None}
    nothing = dict.fromkeys(_RESULTS) | search | {"outcome": "no results"}
    return [search | _as_dict(result) for result in found.in_reading_order] or [nothing]


def _as_dict(row: Record | Result) -> dict[str, Any]:
    return {field.name: getattr(row, field.name) for field in fields(row)}


def _with_times(row: dict[str, Any], columns: dict[str, type]) -> dict[str, Any]:
    times = (name for name, kind in columns.items() if kind is datetime and row[name] is not None)
    return row | {name: datetime.fromtimestamp(int(row[name]), UTC) for name in times}
