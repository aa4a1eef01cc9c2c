"""A listing's items as one table, an item's history, and the records page by page."""

import time
from datetime import date
from typing import Any

from flask import Blueprint, abort, render_template, request
from sqlalchemy import Connection
from werkzeug import Response

from webmine.errors import InputError
from webmine.features.tables.listing import Listing
from webmine.features.tables.queries import reading
from webmine.features.tables.queries.writing import save_listing
from webmine.features.tables.records import record_tables
from webmine.features.tables.showing import number_charts, shown_columns
from webmine.files.values import ColumnType
from webmine.store.pages import load_records
from webmine.store.prepared import storable
from webmine.store.runs import lock_collection
from webmine.store.summaries import load_summaries
from webmine.toolkit.screens import MenuEntry, Paging, collection, done

views = Blueprint("tables", __name__)
STYLE_SHEETS = ["items.css"]
MENU = [MenuEntry("Explore", 16, "Items", "tables.items", "table")]
_LISTINGS_A_PAGE, _ITEMS_A_PAGE = 10, 50


@views.get("/items")
def items() -> str:
    paging = Paging.asked(_ITEMS_A_PAGE)
    with collection().read() as connection:
        sizes = reading.listing_sizes(connection, collection().name)
        listings = sorted(
            reading.load_listings(connection, collection().name), key=lambda one: -sizes[one.id]
        )
        if not listings:
            has_records = bool(reading.having_records(connection, collection().name))
            return render_template("tables/no_items.html", has_records=has_records)
        listing = _asked_listing(connection) if "listing" in request.args else listings[0]
        choice = _choice(listing)
        rows, total = reading.choose_items(connection, listing, choice, paging.size, paging.offset)
    return render_template(
        "tables/items.html",
        listings=listings,
        sizes=sizes,
        listing=listing,
        columns=shown_columns(listing, rows),
        choice=choice,
        rows=rows,
        total=total,
        paging=paging,
    )


@views.post("/items/columns")
def choose_columns() -> Response:
    """The form leaves out the fields that have no column, and those that a crawl has added since."""
    with collection().write() as connection:
        lock_collection(connection, collection().name)
        listing, form = _asked_listing(connection), request.form
        sent = [(f"name{place}", f"shown{place}", one) for place, one in enumerate(listing.fields)]
        listing.choose(
            [form.get(name, one.label) for name, _, one in sent],
            [shown not in form if name in form else one.is_hidden for name, shown, one in sent],
        )
        save_listing(connection, listing)
    return done("The columns are saved, for later crawls and downloads too.", ".items", listing=listing.id)


@views.get("/items/item")
def item() -> str:
    with collection().read() as connection:
        found = reading.load_item(
            connection, collection().name, min(request.args.get("id", 0, int), 2**31 - 1)
        )
        row, listing = found or abort(404, "This collection has no such item.")
        history = reading.history_of(connection, listing, row.id)
    charts = number_charts(listing, row, history, time.time())
    return render_template("tables/item.html", item=row, listing=listing, history=history, charts=charts)


@views.get("/records")
def records() -> str:
    paging = Paging.asked(_LISTINGS_A_PAGE)
    with collection().read() as connection:
        page_ids = reading.having_records(connection, collection().name)
        shown = load_summaries(connection, page_ids[paging.offset : paging.offset + paging.size])
        tables = record_tables((row, load_records(connection, row.id)) for row in shown)
    return render_template("tables/records.html", tables=tables, total=len(page_ids), paging=paging)


def _asked_listing(connection: Connection) -> Listing:
    known = {str(listing.id): listing for listing in reading.load_listings(connection, collection().name)}
    return known.get(request.args.get("listing", "")) or abort(404, "This collection has no such listing.")


def _choice(listing: Listing) -> reading.Choice:
    asked, types = request.args, {place: kind for place, _, kind in listing.shown}
    sort, field = (
        place if (place := asked.get(name, -1, int)) in types else None for name in ("sort", "field")
    )
    least, most = (
        None if field is None else _bound(types[field], asked.get(n, "")) for n in ("least", "most")
    )
    words = storable(asked.get("q", ""))[:200]
    return reading.Choice(words, bool(asked.get("gone")), sort, bool(asked.get("down")), field, least, most)


def _bound(kind: ColumnType, typed: str) -> Any:
    if not (typed := typed.strip()):
        return None
    value = (
        ColumnType("number", kind.convention).read(typed).value if kind.is_number else kind.read(typed).value
    )
    if value is None or isinstance(value, str | bool):
        raise InputError(
            f"{typed!r} is no bound for that column.", "Write a number, or a date as 2024-01-31."
        )
    return value.isoformat() if isinstance(value, date) else value
