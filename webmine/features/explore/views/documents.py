"""One stored page in its several forms, and records as tables."""

import io
from typing import Any, NamedTuple

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from sqlalchemy import Row, select

from webmine.features.cases import references
from webmine.features.categories import shown_taxonomy
from webmine.features.explore import queries as browsing
from webmine.features.explore.finding import phrases_of
from webmine.features.explore.left_out import left_out
from webmine.features.explore.prose import Block, lay_out, matches_in
from webmine.features.explore.sandbox import sandboxed
from webmine.features.tables import record_tables
from webmine.files.names import SUFFIXES, readable_name
from webmine.pages.document import Record
from webmine.pages.judgments.fields import is_judgment
from webmine.pages.reading import FileType, decode, kind_of
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_outline
from webmine.store.pages import load_records, load_source
from webmine.store.prepared import Source
from webmine.store.schema import page_parts
from webmine.store.summaries import load_page, load_summaries
from webmine.toolkit.screens import MenuEntry, Paging, collection, store, taxonomy_name

views = Blueprint("documents", __name__)
MENU = [MenuEntry("Explore", 16, "Records", "documents.records", "table")]
SHOWN_CHARACTERS = 500_000
_MOST_LISTED = 500  # matches, headings, or parts that were left out
_LISTINGS_A_PAGE = 10


class Forms(NamedTuple):
    """What is stored of a page besides its text."""

    source: str | None  # its kind
    records: list[Record]
    left_out: list[str]


@views.get("/page")
def page() -> str:
    row, topics, view = stored_page(), shown_taxonomy(), request.args.get("view", "text")
    with store().read() as connection:
        filed = browsing.filings_of(connection, row.collection, taxonomy_name(), [row.id])
    forms = forms_of(row)
    if view not in ("left-out", "records") and (view, forms.source) != ("original", "html"):
        view = "text"
    blocks = _blocks(row) if view == "text" else []
    return render_template(
        "explore/page.html",
        page=row,
        view=view,
        blocks=blocks,
        matches=list(matches_in(blocks)),
        is_cut=len(row.text) > SHOWN_CHARACTERS,
        forms=forms,
        tables=record_tables([(row, forms.records)]),
        most_listed=_MOST_LISTED,
        taxonomy=topics,
        filing=filed.get(row.id),
        references=references(Collection(store(), row.collection), row.id)
        if is_judgment(row.fields)
        else None,
    )


@views.get("/page/original")
def original() -> ResponseReturnValue:
    """HTML to show in a frame; anything else as a download."""
    row = stored_page()
    with store().read() as connection:
        source = load_source(connection, row.collection, row.url)
    if source is None:
        abort(404, "This page came as text, or a pipeline changed its text, so it has no original.")
    if (kind := _kind(source)) is FileType.HTML:
        return sandboxed(decode(source.body, source.content_type))
    name = readable_name(row.title, row.url) + SUFFIXES[kind]
    return send_file(io.BytesIO(source.body), as_attachment=True, download_name=name)


@views.get("/records")
def records() -> str:
    paging = Paging.asked(_LISTINGS_A_PAGE)
    with store().read() as connection:
        page_ids = browsing.having_records(connection, collection().name)
        shown = load_summaries(connection, page_ids[paging.offset : paging.offset + paging.size])
        tables = record_tables((row, load_records(connection, row.id)) for row in shown)
    return render_template("tables/records.html", tables=tables, total=len(page_ids), paging=paging)


def stored_page() -> Row[Any]:
    page_id = request.args.get("id", 0, int)
    with store().read() as connection:
        row = load_page(connection, collection().name, page_id)
    return row or abort(404, "There is no such page in this collection.")


def forms_of(row: Row[Any]) -> Forms:
    with store().read() as connection:
        source = load_source(connection, row.collection, row.url)
        return Forms(
            _kind(source).value if source else None,
            load_records(connection, row.id),
            left_out(connection, row.id, row.text),
        )


def _kind(source: Source) -> FileType:
    return kind_of(source.body, source.content_type)


def _blocks(row: Row[Any]) -> list[Block]:
    """The text, with the query's words marked and the passage that the address names set off."""
    with store().read() as connection:
        phrases = phrases_of(request.args.get("q", ""), Index(connection, row.collection))
        outline = unpack_outline(connection.scalar(select(page_parts.c.outline).filter_by(page_id=row.id)))
        source = load_source(connection, row.collection, row.url)
    html = decode(source.body, source.content_type) if source and _kind(source) is FileType.HTML else None
    passage = request.args.get("passage", type=int)
    return lay_out(row.text[:SHOWN_CHARACTERS], outline, html, phrases, row.language, passage)
