"""The downloads: every exported table, a page's records, and scans."""

import io
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from flask import Blueprint, Response, abort, flash, render_template, request, send_file

from webmine.features.housekeeping import file_stem
from webmine.features.tables import record_tables, records_to_write
from webmine.features.transfer.exporting import export_table, offered_tables, table_names
from webmine.features.transfer.queries import list_scans
from webmine.files.names import SUFFIXES, readable_name
from webmine.files.writers import FORMATS, Written, write_table
from webmine.pages.reading import kind_of
from webmine.store.pages import load_records, load_source
from webmine.store.sets import load_sets
from webmine.store.summaries import count_gone, load_page
from webmine.toolkit.screens import MenuEntry, Paging, collection, taxonomy_name

views = Blueprint("downloads", __name__)
MENU = [MenuEntry("Collection", 44, "Downloads", "downloads.choices", "download")]


@views.get("/downloads")
def choices() -> str:
    with collection().read() as connection:
        scans = list_scans(connection, collection().name)
        sets = load_sets(connection, collection().name)
        gone_pages = count_gone(connection, collection().name)
    return render_template(
        "transfer/downloads.html",
        tables=offered_tables(collection(), request.args.get("set") or None, _with_gone()),
        gone_pages=gone_pages,
        formats=FORMATS,
        sets=sets,
        scans=scans,
        paging=Paging.asked(),
    )


@views.get("/scan")
def scan() -> Response:
    with collection().read() as connection:
        source = load_source(connection, collection().name, url := request.args.get("url", ""))
    if source is None:
        abort(404, "This collection has no such file.")
    name = readable_name(None, url) + SUFFIXES[kind_of(source.body, source.content_type)]
    return send_file(io.BytesIO(source.body), as_attachment=True, download_name=name)


@views.get("/downloads/pages.warc.gz")
def sources() -> Response:
    """Without its notes, since the file holds them and a cookie could not."""
    page_set = request.args.get("set") or None
    return _send_table(
        f"{file_stem(page_set or collection().name)}-pages.warc.gz",
        lambda path: export_table(collection(), "pages", path, page_set, gone=_with_gone())._replace(
            notes=[]
        ),
    )


@views.get("/downloads/<table>.<extension>")
def export(table: str, extension: str) -> Response:
    name, page_set = collection().name, request.args.get("set") or None
    if table not in table_names() or f".{extension}" not in FORMATS:
        abort(404, "There is no such table or format.")
    bom = extension == "csv" and request.args.get("bom") == "1"
    listing = request.args.get("listing") or None
    return _send_table(
        f"{file_stem(listing or page_set or name)}-{table}.{extension}",
        lambda path: export_table(
            collection(), table, path, page_set, taxonomy_name(), bom=bom, gone=_with_gone(), listing=listing
        ),
    )


@views.get("/page/records.<any(csv, xlsx):extension>")
def page_records(extension: str) -> Response:
    """One table of one page, counted from 1 as the page shows them."""
    with collection().read() as connection:
        row = load_page(connection, collection().name, request.args.get("id", 0, int))
        row = row or abort(404, "There is no such page in this collection.")
        tables = record_tables([(row, load_records(connection, row.id))])
    number = request.args.get("table", 1, int)
    if not 1 <= number <= len(tables):
        abort(404, "This page has no such table.")
    table = records_to_write([(row.url, [record for _, record in tables[number - 1].rows])])
    return _send_table(
        f"{readable_name(row.title, row.url)}{f' {number}' if len(tables) > 1 else ''}.{extension}",
        lambda path: write_table(table, path, bom=extension == "csv"),
    )


def _with_gone() -> bool:
    return bool(request.args.get("gone"))


def _send_table(name: str, write: Callable[[Path], Written]) -> Response:
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it, which deletes it)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name[-30:])  # its end tells the format
        for note in write(path).notes:
            flash(note, "warning")
        with path.open("rb") as written:
            shutil.copyfileobj(written, copy)
    copy.seek(0)
    return send_file(copy, as_attachment=True, download_name=name)
