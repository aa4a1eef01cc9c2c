"""One stored page in its several forms, and records as tables."""

import io
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, Row, select

from webmine.library.explore.case_law import references
from webmine.library.explore.finding import phrases_of
from webmine.library.explore.left_out import left_out
from webmine.library.files.originals import SUFFIXES
from webmine.pages.document import Record
from webmine.pages.judgments.fields import is_judgment
from webmine.pages.reading import Kind, decode, kind_of
from webmine.store import browsing
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.pages import load_records, load_source
from webmine.store.prepared import Source
from webmine.store.schema import page_parts
from webmine.text.passages import cut_passages
from webmine.text.snippets import highlight
from webmine.web.sandbox import sandboxed
from webmine.web.views.context import Paging, collection, store, taxonomy, taxonomy_name

views = Blueprint("documents", __name__)
SHOWN_CHARACTERS = 500_000
SHOWN_RECORDS = 500  # in one table
_LISTINGS_A_PAGE = 10
_Tables = dict[tuple[str, ...], list[tuple[Row[Any], Record]]]  # by their columns


class Forms(NamedTuple):
    """What is stored of a page besides its text."""

    source: str | None  # its kind
    records: list[Record]
    left_out: list[str]


@views.get("/page")
def page() -> str:
    row, topics, view = stored_page(), taxonomy(), request.args.get("view", "text")
    with store().read() as connection:
        filed = browsing.filings_of(connection, row.collection, taxonomy_name(), [row.id])
        phrases = phrases_of(request.args.get("q", ""), Index(connection, row.collection))
        parts = _around_passage(connection, row) if view == "text" else ("", "", "")
    forms = forms_of(row)
    return render_template(
        "app/page.html",
        page=row,
        view=view,
        parts=[
            [highlight(line, phrases, row.language) for line in part.split("\n") if line.strip()]
            for part in parts
        ],
        is_cut=len(row.text) > SHOWN_CHARACTERS,
        forms=forms,
        tables=_record_tables([(row, forms.records)]),
        shown_records=SHOWN_RECORDS,
        taxonomy=topics,
        filing=filed.get(row.id),
        references=references(store(), row.collection, row.id) if is_judgment(row.fields) else None,
    )


@views.get("/page/original")
def original() -> ResponseReturnValue:
    """HTML to show in a frame; anything else as a download."""
    row = stored_page()
    with store().read() as connection:
        source = load_source(connection, row.collection, row.url)
    if source is None:
        abort(404, "This page was imported as text, so it has no original.")
    if (kind := _kind(source)) is Kind.HTML:
        return sandboxed(decode(source.body, source.content_type))
    name = f"page-{row.id}{SUFFIXES[kind]}"
    return send_file(io.BytesIO(source.body), as_attachment=True, download_name=name)


@views.get("/records")
def records() -> str:
    paging = Paging.asked(_LISTINGS_A_PAGE)
    with store().read() as connection:
        page_ids = browsing.having_records(connection, collection())
        shown = browsing.load_summaries(connection, page_ids[paging.offset : paging.offset + paging.size])
        tables = _record_tables((row, load_records(connection, row.id)) for row in shown)
    return render_template(
        "app/records.html", tables=tables, shown_records=SHOWN_RECORDS, total=len(page_ids), paging=paging
    )


def stored_page() -> Row[Any]:
    page_id = request.args.get("id", 0, int)
    with store().read() as connection:
        row = browsing.load_page(connection, collection(), page_id)
    return row or abort(404, "There is no such page in this collection.")


def forms_of(row: Row[Any]) -> Forms:
    with store().read() as connection:
        source = load_source(connection, row.collection, row.url)
        return Forms(
            _kind(source).value if source else None,
            load_records(connection, row.id),
            left_out(connection, row.id, row.text),
        )


def _kind(source: Source) -> Kind:
    return kind_of(source.body, source.content_type)


def _record_tables(by_page: Iterable[tuple[Row[Any], list[Record]]]) -> _Tables:
    """Regions with the same columns, such as the pages of one listing, share a table."""
    tables: _Tables = defaultdict(list)
    for row, found in by_page:
        regions = defaultdict(list)
        for record in found:
            regions[record.region].append(record)
        for region in regions.values():
            columns = tuple(dict.fromkeys(name for record in region for name in record.fields))
            tables[columns] += [(row, record) for record in region]
    return tables


def _around_passage(connection: Connection, row: Row[Any]) -> tuple[str, str, str]:
    """Split the text in three, around the passage that the address names."""
    text = row.text[:SHOWN_CHARACTERS]
    if position := request.args.get("passage", type=int):
        outline = connection.scalar(select(page_parts.c.outline).filter_by(page_id=row.id))
        for passage in cut_passages(text, unpack_outline(outline)):
            if passage.position == position:
                return text[: passage.start], passage.text, text[passage.start + len(passage.text) :]
    return text, "", ""
