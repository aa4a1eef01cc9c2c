"""Records, items and their changes, for people to read and to export."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, distinct, exists, func, select

from webmine.errors import InputError
from webmine.features.tables.listing import ItemTable, Listing
from webmine.features.tables.schema import item_changes, items, listings
from webmine.files.values import ColumnType, as_text
from webmine.files.writers import Rows
from webmine.pages.document import Record
from webmine.store.packing import unpack_records
from webmine.store.schema import is_live, page_parts, pages
from webmine.toolkit.exports import Export, Query

ITEM_CHANGES = ("changed", "new", "gone")  # in the order in which a digest gives them
_WITH_RECORDS = select(pages.c.id).join(page_parts).where(page_parts.c.records.is_not(None))
_CHANGES = select(item_changes, *items.c["listing_id", "key", "url"]).join(items)


class Choice(NamedTuple):
    """Which of a listing's items are shown, and in what order. Fields are given by their places."""

    words: str = ""
    gone: bool = False
    sort: int | None = None
    descending: bool = False
    field: int | None = None
    least: Any = None
    most: Any = None


class ItemNews(NamedTuple):
    """What one run found of one item."""

    change: str
    item_id: int
    key: str
    url: str | None
    title: str
    listing: str
    fields: list[dict[str, Any]]  # as in the table `item_changes`


def having_records(connection: Connection, collection: str) -> Sequence[int]:
    query = _WITH_RECORDS.where(pages.c.collection == collection, is_live)
    return connection.scalars(query.order_by(pages.c.id)).all()


def records_by_url(export: Export) -> Iterator[tuple[str, list[Record]]]:
    for row in export.of_pages(_WITH_RECORDS.add_columns(pages.c.url, page_parts.c.records)):
        yield row["url"], unpack_records(row["records"])


def load_listings(connection: Connection, collection: str) -> list[Listing]:
    query = select(listings).filter_by(collection=collection).order_by(listings.c.id)
    return list(map(Listing.of, connection.execute(query)))


def listing_sizes(connection: Connection, collection: str) -> Counter[int]:
    """The items that are not gone."""
    sizes = select(items.c.listing_id, func.count()).join(listings).filter_by(collection=collection)
    return Counter(
        dict(connection.execute(sizes.where(items.c.gone_at.is_(None)).group_by(items.c.listing_id)).all())
    )


def exported_listings(export: Export) -> tuple[list[Listing], ColumnElement[bool]]:
    """Those that were asked for, by name or by how their addresses begin, and which items are theirs."""
    known, asked = load_listings(export.connection, export.collection.name), export.listing
    named = [listing for listing in known if asked in (None, listing.name)]
    which: ColumnElement[bool] = items.c.listing_id.in_([listing.id for listing in named or known])
    if asked and not named:
        which &= items.c.listed_on.startswith(asked, autoescape=True)
    if export.members is not None:
        which &= items.c.page_id.in_(export.members) | items.c.own_page_id.in_(export.members)
    if export.members is not None or not named:
        ids = set(export.connection.scalars(select(items.c.listing_id).where(which).distinct()))
        if asked and not named and not ids:
            names = ", ".join(listing.name for listing in known) or "none"
            raise InputError(f"There is no listing {asked!r}. The collection has: {names}.")
        named = [listing for listing in known if listing.id in ids]
    return named, which


def item_rows(export: Export) -> Rows:
    chosen, which = exported_listings(export)
    table, names = ItemTable(chosen), {listing.id: listing.name for listing in chosen}
    query: Query = select(
        *items.c["listing_id", "key", "url", "listed_on", "first_seen", "gone_at", "written"]
    )
    query = query.where(which).order_by(items.c.listing_id, items.c.id)
    empty = dict.fromkeys(table.columns)
    for row in export.stream(query if export.gone else query.where(items.c.gone_at.is_(None))):
        listing_id, written = row.pop("listing_id"), row.pop("written")
        yield row | {"listing": names[listing_id]} | empty | dict(table.cells(listing_id, written))


def change_rows(export: Export) -> Rows:
    chosen, which = exported_listings(export)
    by_id = {listing.id: listing for listing in chosen}
    for row in export.stream(_CHANGES.where(which).order_by(item_changes.c.id)):
        listing = by_id[row["listing_id"]]
        yield row | {"listing": listing.name, "run": row["run_id"]} | _sides(listing, row)


def _sides(listing: Listing, change: Mapping[Any, Any]) -> dict[str, Any]:
    """A value that does not fit its column's type is given as it is written.

    So are both, if only what stands beside them has changed, such as a time or a currency.
    """
    column = listing.field_named(change["field"])
    sides: dict[str, Any] = {"field": column.label}
    for side, written in zip(("old", "new"), change["written"] or (None, None), strict=True):
        typed = (column.type or ColumnType()).read(written)
        sides[side] = typed.as_written or typed.value
        sides[f"{side}_as_written"] = None if written is None else as_text(written)
    if sides["old"] == sides["new"]:
        sides |= {side: sides[f"{side}_as_written"] for side in ("old", "new")}
    return sides


def choose_items(
    connection: Connection, listing: Listing, choice: Choice, most: int, offset: int
) -> tuple[Sequence[Any], int]:
    """A stretch of the chosen items, and how many there are."""

    def cell(place: int) -> Any:
        kind, value = listing.fields[place].type, items.c.cells[place]
        return value.as_float() if kind and kind.is_number else value.as_string()

    which = [
        items.c.listing_id == listing.id,
        items.c.gone_at.is_not(None) if choice.gone else items.c.gone_at.is_(None),
    ]
    for word in choice.words.casefold().split():
        in_cells = cast(items.c.cells, Text).contains(json.dumps(word)[1:-1], autoescape=True)
        which.append(in_cells | (items.c.listed_on == word))
    if choice.field is not None:
        which += [cell(choice.field) >= choice.least] if choice.least is not None else []
        which += [cell(choice.field) <= choice.most] if choice.most is not None else []
    order = [] if choice.sort is None else [cell(choice.sort)]
    order = [(by.desc() if choice.descending else by.asc()).nulls_last() for by in order]
    query = select(items).where(*which).order_by(*order, items.c.id).limit(most).offset(offset)
    return connection.execute(query).all(), connection.scalars(select(func.count()).where(*which)).one()


def load_item(connection: Connection, collection: str, item_id: int) -> tuple[Any, Listing] | None:
    item = connection.execute(select(items).filter_by(id=item_id)).first()
    known = {listing.id: listing for listing in load_listings(connection, collection)}
    return (item, known[item.listing_id]) if item and item.listing_id in known else None


def history_of(connection: Connection, listing: Listing, item_id: int) -> list[dict[str, Any]]:
    """Oldest first. `name` is the field's learnt name."""
    query = _CHANGES.where(item_changes.c.item_id == item_id).order_by(item_changes.c.id)
    return [
        {**row, "name": row["field"], **_sides(listing, row)} for row in connection.execute(query).mappings()
    ]


def has_item_news(run_id: ColumnElement[int]) -> ColumnElement[bool]:
    return exists().where(item_changes.c.run_id == run_id)


def count_item_news(connection: Connection, run_id: int) -> dict[str, int]:
    counts = select(item_changes.c.change, func.count(distinct(item_changes.c.item_id))).filter_by(
        run_id=run_id
    )
    found = dict(connection.execute(counts.group_by(item_changes.c.change)).all())
    return {change: found[change] for change in ITEM_CHANGES if change in found}


def item_news(connection: Connection, run_id: int, change: str, most: int | None) -> list[ItemNews]:
    is_told = (item_changes.c.run_id == run_id) & (item_changes.c.change == change)
    first = (
        select(item_changes.c.item_id).where(is_told).distinct().order_by(item_changes.c.item_id).limit(most)
    )
    query = _CHANGES.add_columns(items.c.written.label("values")).where(is_told, items.c.id.in_(first))
    own = select(listings).where(listings.c.id.in_(select(items.c.listing_id).where(items.c.id.in_(first))))
    by_id = {row.id: Listing.of(row) for row in connection.execute(own)}
    news: dict[int, ItemNews] = {}
    for row in connection.execute(query.order_by(item_changes.c.id)).mappings():
        listing, item_id = by_id[row["listing_id"]], row["item_id"]
        title = listing.title_of(row["values"]) or row["key"]
        entry = news.setdefault(
            item_id, ItemNews(change, item_id, row["key"], row["url"], title, listing.name, [])
        )
        entry.fields.extend([_sides(listing, row)] if row["field"] else [])
    return list(news.values())
