"""Every export, the handout and the report."""

import io
import shutil
import tempfile
from pathlib import Path

from flask import Blueprint, Response, abort, flash, render_template, request, send_file

from webmine.library.explore.sets import list_sets
from webmine.library.files.exporting import TABLES, export_table
from webmine.library.files.originals import SUFFIXES, list_scans, readable_name
from webmine.library.files.writers import FORMATS
from webmine.library.handout.contents import gather_handout
from webmine.library.housekeeping.local_files import file_stem
from webmine.pages.reading import kind_of
from webmine.store.pages import load_source
from webmine.web.guards import REPORT_POLICY
from webmine.web.handout import FORMATS as HANDOUT_FORMATS
from webmine.web.report import render_report
from webmine.web.views.context import Paging, collection, store, taxonomy_name

views = Blueprint("downloads", __name__)


@views.get("/downloads")
def choices() -> str:
    sets, scans = list_sets(store(), collection()), list_scans(store(), collection())
    return render_template(
        "app/downloads.html", tables=TABLES, formats=FORMATS, sets=sets, scans=scans, paging=Paging.asked()
    )


@views.get("/scan")
def scan() -> Response:
    with store().read() as connection:
        source = load_source(connection, collection(), url := request.args.get("url", ""))
    if source is None:
        abort(404, "This collection has no such file.")
    name = readable_name(None, url) + SUFFIXES[kind_of(source.body, source.content_type)]
    return send_file(io.BytesIO(source.body), as_attachment=True, download_name=name)


@views.get("/downloads/<table>.<extension>")
def export(table: str, extension: str) -> Response:
    name, page_set = collection(), request.args.get("set") or None
    if table not in TABLES or f".{extension}" not in FORMATS:
        abort(404, "There is no such table or format.")
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it, which deletes it)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{table}.{extension}")
        bom = extension == "csv" and request.args.get("bom") == "1"
        for note in export_table(store(), name, table, path, page_set, taxonomy_name(), bom=bom).notes:
            flash(note, "warning")
        with path.open("rb") as written:
            shutil.copyfileobj(written, copy)
    copy.seek(0)
    return send_file(copy, as_attachment=True, download_name=f"{file_stem(page_set or name)}-{path.name}")


@views.get("/handout.<extension>")
def handout(extension: str) -> Response:
    write = HANDOUT_FORMATS.get(f".{extension}") or abort(404, "There is no such format.")
    content = io.BytesIO(write(gather_handout(store(), collection())))
    name = f"{file_stem(collection())}-handout.{extension}"
    return send_file(content, as_attachment=True, download_name=name)


@views.get("/report")
def report() -> Response:
    return Response(render_report(store(), collection()), headers={"Content-Security-Policy": REPORT_POLICY})
