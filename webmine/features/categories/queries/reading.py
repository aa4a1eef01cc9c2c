"""Reading taxonomies, and the pages that they cover. Nothing here computes vectors, so all of it is quick."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Subquery, false, func, select

from webmine.errors import InputError
from webmine.features.categories.passages import passages_of
from webmine.features.categories.schema import (
    categories,
    filings,
    taxonomies,
    taxonomy_centres,
    taxonomy_steps,
)
from webmine.features.categories.taxonomy import (
    CLUSTER_FIRST,
    MAIN_TAXONOMY,
    Category,
    CategoryAccuracy,
    ClassifierReport,
    Evaluation,
    Filing,
    How,
    Member,
    Recipe,
    Revision,
    Taxonomy,
)
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.packing import unpack_segments
from webmine.store.schema import gone_page_ids, is_live, page_parts, pages
from webmine.store.sets import members_of
from webmine.store.summaries import among, shown_title
from webmine.text.matching.query import Query

Scope = ColumnElement[bool]  # a condition on `pages`

_ITS_CATEGORY = (categories.c.taxonomy_id == filings.c.taxonomy_id) & (
    categories.c.number == filings.c.category
)
_IS_LIVE = filings.c.page_id.not_in(gone_page_ids)
_SHOWN = filings.c["page_id", "part", "category", "how", "confidence", "typicality", "x", "y"]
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
        known = f"It has: {', '.join(row.name for row in rows)}." if rows else CLUSTER_FIRST
        raise InputError(f"The collection {collection!r} has no taxonomy {name!r}.", known)
    return found


def require_head(connection: Connection, collection: str, name: str | None) -> Row[Any]:
    head = find_taxonomy(connection, collection, name)
    if head is None:
        raise InputError(f"The collection {collection!r} has no taxonomy yet.", CLUSTER_FIRST)
    return head


def load_taxonomy(collection: Collection, name: str | None = None) -> Taxonomy | None:
    """The named taxonomy, which must exist; without a name the main one, or None before any clustering."""
    with collection.read() as connection:
        head = find_taxonomy(connection, collection.name, name)
        return _assemble(connection, head) if head else None


def require_taxonomy(collection: Collection, name: str | None = None) -> Taxonomy:
    with collection.read() as connection:
        return _assemble(connection, require_head(connection, collection.name, name))


def list_taxonomies(collection: Collection) -> list[Taxonomy]:
    with collection.read() as connection:
        return [_assemble(connection, head) for head in taxonomy_rows(connection, collection.name)]


def cache_path(collection: Collection, taxonomy: str) -> Path:
    """Where the counted terms of a large taxonomy are kept. The file may be deleted at any time."""
    digest = hashlib.sha256(repr((str(collection.store), collection.name, taxonomy)).encode()).hexdigest()
    return collection.store.directory / "cache" / f"terms-{digest[:16]}.npz"


def _assemble(connection: Connection, head: Row[Any]) -> Taxonomy:
    found = load_categories(connection, head.id, sized=True)
    return Taxonomy(
        id=head.id,
        collection=head.collection,
        name=head.name,
        recipe=Recipe(**head.recipe),
        clustered=head.clustered,
        categories=[one for one in found if not one.deleted and (one.units or one.kept)],
        deleted=[one for one in found if one.deleted],
        history=list_revisions(connection, head.id),
        evaluation=head.evaluation and Evaluation(**head.evaluation),
        classifier=head.classifier and _classifier_report(head.classifier, found),
        next_redo=next(iter(list_revisions(connection, head.id, undone=True)), None),
    )


def _classifier_report(data: dict[str, Any], known: Iterable[Category]) -> ClassifierReport:
    """Its categories get the names that they have now."""
    names = {category.number: category.name + " (deleted)" * category.deleted for category in known}
    rows = [row | {"name": names.get(row.get("number"), row["name"])} for row in data["categories"]]
    return replace(ClassifierReport(**data), categories=[CategoryAccuracy(**row) for row in rows])


def load_categories(connection: Connection, taxonomy_id: int, *, sized: bool = False) -> list[Category]:
    """Deleted ones too. Their sizes take a scan, so they are 0 unless asked for."""
    query = select(*categories.c[1:]).filter_by(taxonomy_id=taxonomy_id).order_by("number")
    found = {row.number: Category(**row._asdict()) for row in connection.execute(query)}
    sizes = select(filings.c.category, func.count().filter(filings.c.part == 0), func.count())
    sizes = sizes.where(filings.c.taxonomy_id == taxonomy_id, _IS_LIVE).group_by(filings.c.category)
    for number, whole, everything in connection.execute(sizes) if sized else ():
        if number in found:  # another process may have saved between the two queries
            found[number].size, found[number].passages = whole, everything - whole
    return list(found.values())


def list_revisions(connection: Connection, taxonomy_id: int, *, undone: bool = False) -> list[Revision]:
    """In the order in which undo takes them; or the undone ones, in that of redo."""
    query = select(*taxonomy_steps.c["revision", "summary"]).filter_by(taxonomy_id=taxonomy_id, undone=undone)
    return sorted(map(Revision._make, connection.execute(query)), reverse=not undone)


def load_centres(connection: Connection, taxonomy_id: int) -> Row[Any] | None:
    return connection.execute(select(taxonomy_centres).filter_by(taxonomy_id=taxonomy_id)).first()


def load_filings(
    connection: Connection, taxonomy_id: int, page_ids: Iterable[int] | None = None
) -> list[Filing]:
    """Those of some pages, or of all."""
    query = select(*filings.c[Filing._fields]).filter_by(taxonomy_id=taxonomy_id)
    if page_ids is not None:
        query = query.where(filings.c.page_id.in_(page_ids))
    return list(map(Filing._make, connection.execute(query)))


def moved_pages(connection: Connection, taxonomy_id: int, limit: int) -> dict[int, int]:
    """Return the category of each page that a person moved; of many, those stored last."""
    moved = _filed(taxonomy_id).add_columns(filings.c.category).filter_by(how=How.MOVED, part=0)
    return dict(
        connection.execute(moved.where(_IS_LIVE).order_by(filings.c.page_id.desc()).limit(limit)).all()
    )


def category_place(connection: Connection, taxonomy_id: int, number: int) -> tuple[float, float] | None:
    """The middle of a category on the map."""
    middle = select(func.avg(filings.c.x), func.avg(filings.c.y))
    x, y = connection.execute(middle.filter_by(taxonomy_id=taxonomy_id, category=number)).one()
    return None if x is None else (x, y)


def page_categories(connection: Connection, collection: str, taxonomy: str | None = None) -> Subquery:
    """At most one row a page: `page_id`, `cluster`, `category`, `how`, `confidence`, `typicality`."""
    found = find_taxonomy(connection, collection, taxonomy)
    named = filings.c.category.label("cluster"), categories.c.name.label("category")
    return (
        select(filings.c.page_id, *named, *filings.c["how", "confidence", "typicality"])
        .join_from(filings, categories, _ITS_CATEGORY)
        .where(filings.c.taxonomy_id == found.id if found else false())
        .where(filings.c.part == 0, ~categories.c.deleted)
        .subquery()
    )


def category_names(connection: Connection, collection: str, taxonomy: str | None) -> dict[int, str]:
    """By page."""
    filed = page_categories(connection, collection, taxonomy)
    return dict(connection.execute(select(filed.c.page_id, filed.c.category)).all())


def taxonomies_holding(connection: Connection, page_ids: Iterable[int]) -> list[int]:
    """An id for each of the pages that a taxonomy holds."""
    holding = select(filings.c.taxonomy_id).where(filings.c.page_id.in_(page_ids), filings.c.part == 0)
    return list(connection.scalars(holding))


def members(
    collection: Collection, taxonomy: Taxonomy, *numbers: int, offset: int = 0, limit: int = 20
) -> list[Member]:
    """The pages or passages of some categories, the most typical first."""
    chosen = _units(taxonomy).where(filings.c.category.in_(numbers)).offset(offset).limit(limit)
    order = (column.desc() for column in filings.c["typicality", "page_id", "part"])
    found = _members(collection, chosen.order_by(*order), taxonomy.recipe)
    return sorted(found, key=lambda one: (one.typicality, one.page_id, one.part), reverse=True)


def least_sure(collection: Collection, taxonomy: Taxonomy, limit: int) -> list[Member]:
    """What the classifier filed with the lowest confidence, under deleted categories too."""
    guessed = _units(taxonomy).where(filings.c.confidence.is_not(None)).limit(limit)
    found = _members(
        collection, guessed.order_by(*filings.c["confidence", "page_id", "part"]), taxonomy.recipe
    )
    return sorted(found, key=lambda one: (one.confidence, one.page_id, one.part))


def typical_examples(collection: Collection, taxonomy: Taxonomy, limit: int = 3) -> dict[int, list[Member]]:
    """By category number. Of the copies of a page, one is shown."""
    examples = {}
    for category in taxonomy.categories:
        distinct: dict[tuple[str, float], Member] = {}
        for member in members(collection, taxonomy, category.number, limit=2 * limit):
            distinct.setdefault((member.passage or member.title or member.url, member.typicality), member)
        examples[category.number] = list(distinct.values())[:limit]
    return examples


def map_points(collection: Collection, taxonomy: Taxonomy, limit: int = 5000) -> list[Member]:
    """All that is in a category, or an even sample of it that is the same on every call."""
    sizes = {category.number: category.units for category in taxonomy.categories}
    sample = _units(taxonomy).where(limit / max(sum(sizes.values()), 1) * _BUCKETS > _BUCKET)
    return [member for member in _members(collection, sample) if member.category in sizes][:limit]


def filed_pages(collection: Collection, taxonomy_id: int, page_ids: Iterable[int]) -> list[Member]:
    whole = select(*_SHOWN).filter_by(taxonomy_id=taxonomy_id, part=0)
    return _members(
        collection, whole.where(filings.c.page_id.in_(select(pages.c.id).where(among(list(page_ids)))))
    )


def _units(taxonomy: Taxonomy) -> Select[Any]:
    level = filings.c.part > 0 if taxonomy.recipe.partitioned else filings.c.part == 0
    return select(*_SHOWN).where(filings.c.taxonomy_id == taxonomy.id, level, _IS_LIVE)


def _members(collection: Collection, chosen: Select[Any], recipe: Recipe | None = None) -> list[Member]:
    """Pages are joined after the choice, which an index alone can make. With `recipe`, passages have text."""
    units = chosen.subquery()
    shown = select(units, pages.c.url, shown_title, pages.c.site, pages.c.published)
    with collection.read() as connection:
        rows = connection.execute(shown.join_from(units, pages, pages.c.id == units.c.page_id))
        found = [Member(**row._asdict()) for row in rows]
        if not (recipe and recipe.partitioned):
            return found
        texts = load_texts(connection, {member.page_id for member in found}, recipe)
    return [replace(member, passage=texts.get((member.page_id, member.part))) for member in found]


def whole_collection(collection: str) -> Scope:
    return pages.c.collection == collection


def scope_of(collection: str, taxonomy_id: int, recipe: Recipe) -> Scope:
    """The taxonomy of a set takes no other pages, and outlasts the set."""
    return (filed_in(taxonomy_id) if recipe.set_name else whole_collection(collection)) & is_live


def set_and_moved(connection: Connection, collection: str, set_name: str, taxonomy_id: int) -> Scope:
    """A saved set, and the pages that were moved into the taxonomy by hand."""
    moved = pages.c.id.in_(_filed(taxonomy_id).filter_by(how=How.MOVED))
    return (pages.c.id.in_(members_of(connection, collection, set_name)) | moved) & is_live


def filed_in(taxonomy_id: int) -> Scope:
    return pages.c.id.in_(_filed(taxonomy_id))


def filed_under(taxonomy_id: int, *, deleted: bool) -> Scope:
    """Whether a page is in a category that is deleted, or else in one that is not."""
    filed = _filed(taxonomy_id).filter_by(part=0).join(categories, _ITS_CATEGORY)
    return pages.c.id.in_(filed.where(categories.c.deleted == deleted))


def unfiled(taxonomy_id: int) -> Scope:
    """Whether a page is new to the taxonomy, or has changed since it was filed."""
    return ~_filed(taxonomy_id).filter_by(page_id=pages.c.id, part=0, digest=pages.c.digest).exists()


def _filed(taxonomy_id: int) -> Select[Any]:
    return select(filings.c.page_id).filter_by(taxonomy_id=taxonomy_id)


def count_unfiled(collection: Collection, taxonomy: Taxonomy) -> int:
    """The new and changed pages that `classify_pages` would file."""
    return count_pages(
        collection, scope_of(collection.name, taxonomy.id, taxonomy.recipe) & unfiled(taxonomy.id)
    )


def count_pages(collection: Collection, scope: Scope = is_live) -> int:
    with collection.read() as connection:
        return connection.scalars(select(func.count()).where(whole_collection(collection.name), scope)).one()


def matching_pages(index: Index, query: Query | None, limit: int | None = None) -> Sequence[int]:
    found = select(pages.c.id).where(
        whole_collection(index.collection), index.is_match(query) if query else false()
    )
    return index.connection.scalars(found.limit(limit)).all()


def stream_scope(connection: Connection, scope: Scope, *columns: str) -> Iterator[Row[Any]]:
    """`id` and the named columns, oldest first. `segments` are packed."""
    segments = select(page_parts.c.segments).where(page_parts.c.page_id == pages.c.id).scalar_subquery()
    chosen = (segments.label(name) if name == "segments" else pages.c[name] for name in columns)
    query = select(pages.c.id, *chosen).where(scope).order_by(pages.c.id)
    yield from connection.execute(query.execution_options(yield_per=500))


def stream_texts(connection: Connection, scope: Scope, recipe: Recipe) -> Iterator[tuple[Row[Any], int, str]]:
    """Yield each unit that the recipe sorts: its page, its part (0, or a passage's from 1) and its text."""
    columns = ["digest", "title", "language", "fields", "text"] + ["segments"] * (recipe.by == "segment")
    for page in stream_scope(connection, scope, *columns):
        if not recipe.partitioned:
            yield page, 0, f"{page.title}\n{page.text}"
            continue
        segments = unpack_segments(page.segments) if recipe.by == "segment" else []
        for part, text in enumerate(passages_of(page.text, [s.text for s in segments if s.is_content]), 1):
            yield page, part, text


def load_texts(connection: Connection, page_ids: Iterable[int], recipe: Recipe) -> dict[tuple[int, int], str]:
    """By page and part."""
    return {
        (page.id, part): text for page, part, text in stream_texts(connection, among(list(page_ids)), recipe)
    }
