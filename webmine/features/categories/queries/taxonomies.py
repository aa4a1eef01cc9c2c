"""Reading taxonomies, their categories and the pages filed under them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Subquery, false, func, select

from webmine.errors import InputError
from webmine.features.categories.schema import categories, filings, taxonomies
from webmine.store.schema import gone_page_ids, pages
from webmine.store.titles import shown_title

MAIN_TAXONOMY = "topics"
_ITS_CATEGORY = (categories.c.taxonomy_id == filings.c.taxonomy_id) & (
    categories.c.number == filings.c.category
)
_IS_LIVE = filings.c.page_id.not_in(gone_page_ids)
_BUCKETS = 9973  # a prime; the multipliers are irrational shares of it, which spread neighbours evenly
_BUCKET = (filings.c.page_id % _BUCKETS * 6163 + filings.c.part * 4131) % _BUCKETS


def taxonomy_rows(connection: Connection, collection: str) -> Sequence[Row[Any]]:
    """The main taxonomy first, then the others by age."""
    query = select(taxonomies).where(taxonomies.c.collection == collection)
    return connection.execute(query.order_by(taxonomies.c.name != MAIN_TAXONOMY, taxonomies.c.id)).all()


def find_taxonomy(connection: Connection, collection: str, name: str | None = None) -> Row[Any] | None:
    """The named taxonomy, which must exist; without a name the first, if there is any."""
    rows = taxonomy_rows(connection, collection)
    found = next((row for row in rows if name is None or row.name.casefold() == name.casefold()), None)
    if found is None and name is not None:
        known = f"It has: {', '.join(row.name for row in rows)}." if rows else "Run `webmine cluster` first."
        raise InputError(f"The collection {collection!r} has no taxonomy {name!r}. {known}")
    return found


def page_categories(connection: Connection, collection: str, taxonomy: str | None = None) -> Subquery:
    """At most one row a page: `page_id`, `cluster`, `category`, `how`, `confidence`, `typicality`."""
    found = find_taxonomy(connection, collection, taxonomy)
    return (
        select(
            filings.c.page_id,
            filings.c.category.label("cluster"),
            categories.c.name.label("category"),
            filings.c.how,
            filings.c.confidence,
            filings.c.typicality,
        )
        .join_from(filings, categories, _ITS_CATEGORY)
        .where(filings.c.taxonomy_id == found.id if found else false())
        .where(filings.c.part == 0, ~categories.c.deleted)
        .subquery()
    )


def category_rows(connection: Connection, taxonomy_id: int) -> list[dict[str, Any]]:
    """Deleted categories too."""
    query = select(*(column for column in categories.c if column.name != "taxonomy_id"))
    rows = connection.execute(query.where(categories.c.taxonomy_id == taxonomy_id).order_by("number"))
    return [row._asdict() for row in rows]


def category_sizes(connection: Connection, taxonomy_id: int) -> dict[int, tuple[int, int]]:
    """The pages and the passages under each category number."""
    counted = connection.execute(
        select(filings.c.category, func.count().filter(filings.c.part == 0), func.count())
        .where(filings.c.taxonomy_id == taxonomy_id, _IS_LIVE)
        .group_by(filings.c.category)
    )
    return {number: (whole, everything - whole) for number, whole, everything in counted}


def member_rows(
    connection: Connection, taxonomy_id: int, numbers: Sequence[int], passages: bool, offset: int, limit: int
) -> Sequence[Row[Any]]:
    """The most typical first."""
    order = ("typicality", "page_id", "part")
    chosen = _units(taxonomy_id, passages).where(filings.c.category.in_(numbers))
    chosen = chosen.order_by(*(filings.c[name].desc() for name in order)).offset(offset).limit(limit)
    found = chosen.subquery()
    return connection.execute(_with_pages(found).order_by(*(found.c[name].desc() for name in order))).all()


def least_sure_rows(
    connection: Connection, taxonomy_id: int, passages: bool, limit: int
) -> Sequence[Row[Any]]:
    """Return what the classifier filed with the lowest confidence, under deleted categories too."""
    order = ("confidence", "page_id", "part")
    guessed = _units(taxonomy_id, passages).where(filings.c.confidence.is_not(None))
    found = guessed.order_by(*filings.c[order]).limit(limit).subquery()
    return connection.execute(_with_pages(found).order_by(*found.c[order])).all()


def sampled_rows(
    connection: Connection, taxonomy_id: int, passages: bool, share: float
) -> Sequence[Row[Any]]:
    """An even sample, the same on every call."""
    chosen = _units(taxonomy_id, passages).where(share * _BUCKETS > _BUCKET)
    return connection.execute(_with_pages(chosen.subquery())).all()


def page_rows(connection: Connection, taxonomy_id: int) -> Sequence[Row[Any]]:
    return connection.execute(_with_pages(_units(taxonomy_id, passages=False).subquery())).all()


def category_names(connection: Connection, collection: str, taxonomy: str | None) -> dict[int, str]:
    """By page."""
    filed = page_categories(connection, collection, taxonomy)
    return dict(connection.execute(select(filed.c.page_id, filed.c.category)).all())


def moved_pages(connection: Connection, taxonomy_id: int, limit: int) -> dict[int, int]:
    """Return the category of each page that a person moved; of many, those stored last."""
    moved = select(filings.c.page_id, filings.c.category).filter_by(
        taxonomy_id=taxonomy_id, how="moved", part=0
    )
    return dict(
        connection.execute(moved.where(_IS_LIVE).order_by(filings.c.page_id.desc()).limit(limit)).all()
    )


def filed_under(taxonomy_id: int, *, deleted: bool) -> ColumnElement[bool]:
    """Whether a row of `pages` is in a category that is deleted, or else in one that is not."""
    filed = select(filings.c.page_id).join_from(filings, categories, _ITS_CATEGORY)
    own = (filings.c.taxonomy_id == taxonomy_id) & (filings.c.part == 0)
    return pages.c.id.in_(filed.where(own, categories.c.deleted == deleted))


def unfiled(taxonomy_id: int) -> ColumnElement[bool]:
    """Whether a row of `pages` is new to the taxonomy, or has changed since it was filed."""
    filed = select(filings.c.page_id).where(
        filings.c.page_id == pages.c.id,
        filings.c.taxonomy_id == taxonomy_id,
        filings.c.part == 0,
        filings.c.digest == pages.c.digest,
    )
    return ~filed.exists()


def _units(taxonomy_id: int, passages: bool) -> Select[Any]:
    columns = (column for column in filings.c if column.name not in ("taxonomy_id", "digest"))
    level = filings.c.part > 0 if passages else filings.c.part == 0
    return select(*columns).where(filings.c.taxonomy_id == taxonomy_id, level, _IS_LIVE)


def _with_pages(found: Subquery) -> Select[Any]:
    columns = (pages.c.url, shown_title, pages.c.site, pages.c.published)
    return select(found, *columns).join_from(found, pages, pages.c.id == found.c.page_id)
