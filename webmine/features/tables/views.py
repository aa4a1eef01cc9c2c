"""The records of a collection's listings, as tables."""

from flask import Blueprint, render_template

from webmine.features.tables.queries import having_records
from webmine.features.tables.records import record_tables
from webmine.store.pages import load_records
from webmine.store.summaries import load_summaries
from webmine.toolkit.screens import MenuEntry, Paging, collection

views = Blueprint("tables", __name__)
MENU = [MenuEntry("Explore", 16, "Records", "tables.records", "table")]
_LISTINGS_A_PAGE = 10


@views.get("/records")
def records() -> str:
    paging = Paging.asked(_LISTINGS_A_PAGE)
    with collection().read() as connection:
        page_ids = having_records(connection, collection().name)
        shown = load_summaries(connection, page_ids[paging.offset : paging.offset + paging.size])
        tables = record_tables((row, load_records(connection, row.id)) for row in shown)
    return render_template("tables/records.html", tables=tables, total=len(page_ids), paging=paging)
