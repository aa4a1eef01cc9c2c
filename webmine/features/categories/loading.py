"""Reading a stored taxonomy. Nothing here computes vectors, so all of it is quick."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.features.categories.categories import Category, find_category
from webmine.features.categories.hints import Hint, find_hints
from webmine.features.categories.passages import passage_columns, passages_of
from webmine.features.categories.queries import taxonomies, topic_pages
from webmine.features.categories.queries.steps import Step, list_steps
from webmine.features.categories.recipe import Recipe
from webmine.store.database import Collection, Store


@dataclass(frozen=True)
class Assessment:
    source: str  # where the true labels came from, or why there are none
    derived: bool
    measures: dict[str, Any]  # a mining.evaluation.Evaluation
    outdated: bool = False  # pages have changed category since


@dataclass(frozen=True)
class CategoryAccuracy:
    name: str
    examples: int
    recall: float | None  # None where there are too few examples to test
    precision: float | None
    number: int | None = None  # the first release did not store it


@dataclass(frozen=True)
class ClassifierReport:
    chosen: str
    accuracy: float | None
    candidates: dict[str, float]
    categories: list[CategoryAccuracy]


@dataclass(frozen=True)
class Taxonomy:
    id: int
    collection: str
    name: str
    recipe: Recipe
    clustered: int  # how many pages the last clustering saw
    categories: list[Category]
    set_aside: int  # pages of deleted categories
    history: list[str]  # what undo would revert, newest first
    evaluation: Assessment | None
    classifier: ClassifierReport | None
    deleted: list[Category] = field(default_factory=list)
    next_undo: Step | None = None
    next_redo: Step | None = field(default=None, compare=False)

    @property
    def pages(self) -> int:
        return sum(category.size for category in self.categories)

    @property
    def filed(self) -> int:
        return self.pages + self.set_aside

    @property
    def hints(self) -> list[Hint]:
        return find_hints(self.categories)

    def category(self, wanted: str | int) -> Category:
        return find_category(self.categories, wanted)


@dataclass(frozen=True)
class Member:
    """A page, or a passage of one, in its category."""

    page_id: int
    part: int
    url: str
    title: str
    site: str
    published: date | None
    category: int
    how: str
    confidence: float | None
    typicality: float
    x: float
    y: float
    passage: str | None = None


def load_taxonomy(collection: Collection, name: str | None = None) -> Taxonomy | None:
    """The named taxonomy, which must exist; without a name the main one, or None before any clustering."""
    with collection.read() as connection:
        head = taxonomies.find_taxonomy(connection, collection.name, name)
        return _assemble(connection, head) if head else None


def require_taxonomy(collection: Collection, name: str | None = None) -> Taxonomy:
    with collection.read() as connection:
        return _assemble(connection, require_head(connection, collection.name, name))


def list_taxonomies(collection: Collection) -> list[Taxonomy]:
    with collection.read() as connection:
        return [_assemble(connection, head) for head in taxonomies.taxonomy_rows(connection, collection.name)]


def members(store: Store, taxonomy: Taxonomy, number: int, offset: int = 0, limit: int = 20) -> list[Member]:
    """A category's pages, or its passages with their text, the most typical first."""
    return _members(store, taxonomy, [number], offset, limit)


def set_aside_members(store: Store, taxonomy: Taxonomy, offset: int = 0, limit: int = 20) -> list[Member]:
    """Return the pages or passages of the deleted categories."""
    return _members(store, taxonomy, [category.number for category in taxonomy.deleted], offset, limit)


def least_sure(store: Store, taxonomy: Taxonomy, limit: int) -> list[Member]:
    """Return the pages or passages that the classifier was least sure of, whether set aside or not."""
    with store.read() as connection:
        rows = taxonomies.least_sure_rows(connection, taxonomy.id, taxonomy.recipe.partitioned, limit)
        return [_member(connection, row, taxonomy.recipe.by) for row in rows]


def typical_examples(store: Store, taxonomy: Taxonomy, limit: int = 3) -> dict[int, list[Member]]:
    """By category number. Of the copies of a page, one is shown."""
    return {
        category.number: _without_copies(members(store, taxonomy, category.number, limit=2 * limit))[:limit]
        for category in taxonomy.categories
    }


def map_points(store: Store, taxonomy: Taxonomy, limit: int = 5000) -> list[Member]:
    """All that is in a category, or an even sample of it."""
    live = {category.number for category in taxonomy.categories}
    total = sum(category.passages or category.size for category in taxonomy.categories)
    with store.read() as connection:
        rows = taxonomies.sampled_rows(
            connection, taxonomy.id, taxonomy.recipe.partitioned, limit / max(total, 1)
        )
    return [Member(**row._asdict()) for row in rows if row.category in live][:limit]


def count_unfiled(store: Store, taxonomy: Taxonomy) -> int:
    """The new and changed pages that `classify_pages` would file."""
    scope = scope_of(taxonomy.collection, taxonomy.id, taxonomy.recipe) & taxonomies.unfiled(taxonomy.id)
    with store.read() as connection:
        return topic_pages.count_scope(connection, scope)


def scope_of(collection: str, taxonomy_id: int, recipe: Recipe) -> topic_pages.Scope:
    """The taxonomy of a set takes no other pages, and outlasts the set."""
    scope = topic_pages.filed_in(taxonomy_id) if recipe.set_name else topic_pages.whole_collection(collection)
    return topic_pages.live(scope)


def cache_path(collection: Collection, taxonomy: str) -> Path:
    """Where the counted terms of a large taxonomy are kept. The file may be deleted at any time."""
    digest = hashlib.sha256(repr((str(collection.store), collection.name, taxonomy)).encode()).hexdigest()
    return collection.store.directory / "cache" / f"terms-{digest[:16]}.npz"


def require_head(connection: Connection, collection: str, name: str | None) -> Row[Any]:
    head = taxonomies.find_taxonomy(connection, collection, name)
    if head is None:
        raise InputError(f"The collection {collection!r} has no taxonomy yet. Run `webmine cluster` first.")
    return head


def load_categories(connection: Connection, taxonomy_id: int) -> list[Category]:
    """Deleted ones too; without sizes."""
    return [Category(**row) for row in taxonomies.category_rows(connection, taxonomy_id)]


def sized_categories(connection: Connection, taxonomy_id: int) -> list[Category]:
    categories, sizes = (
        load_categories(connection, taxonomy_id),
        taxonomies.category_sizes(connection, taxonomy_id),
    )
    for category in categories:
        category.size, category.passages = sizes.get(category.number, (0, 0))
    return categories


def _assemble(connection: Connection, head: Row[Any]) -> Taxonomy:
    categories, steps = sized_categories(connection, head.id), list_steps(connection, head.id)
    return Taxonomy(
        id=head.id,
        collection=head.collection,
        name=head.name,
        recipe=Recipe(**head.recipe),
        clustered=head.clustered,
        categories=[one for one in categories if not one.deleted and (one.size or one.passages or one.kept)],
        set_aside=sum(category.size for category in categories if category.deleted),
        history=[step.summary for step in steps],
        evaluation=head.evaluation and Assessment(**head.evaluation),
        classifier=head.classifier and _classifier_report(head.classifier, categories),
        deleted=[category for category in categories if category.deleted],
        next_undo=next(iter(steps), None),
        next_redo=next(iter(list_steps(connection, head.id, undone=True)), None),
    )


def _without_copies(found: list[Member]) -> list[Member]:
    distinct: dict[tuple[str, float], Member] = {}
    for member in found:
        distinct.setdefault((member.passage or member.title or member.url, member.typicality), member)
    return list(distinct.values())


def _classifier_report(data: dict[str, Any], categories: list[Category]) -> ClassifierReport:
    """Its categories get the names that they have now."""
    names = {category.number: category.name + " (deleted)" * category.deleted for category in categories}
    rows = [
        CategoryAccuracy(**row | {"name": names.get(row.get("number"), row["name"])})
        for row in data["categories"]
    ]
    return ClassifierReport(data["chosen"], data["accuracy"], data["candidates"], rows)


def _members(
    store: Store, taxonomy: Taxonomy, numbers: Sequence[int], offset: int, limit: int
) -> list[Member]:
    with store.read() as connection:
        rows = taxonomies.member_rows(
            connection, taxonomy.id, numbers, taxonomy.recipe.partitioned, offset, limit
        )
        return [_member(connection, row, taxonomy.recipe.by) for row in rows]


def _member(connection: Connection, row: Row[Any], by: str | None) -> Member:
    """A passage comes with its text."""
    member = Member(**row._asdict())
    if member.part:
        scope = topic_pages.one_page(member.page_id)
        for page in list(topic_pages.stream_scope(connection, scope, *passage_columns(by))):
            passages = passages_of(page, by)
            if member.part <= len(passages):  # the page may have shrunk since
                return replace(member, passage=passages[member.part - 1])
    return member
