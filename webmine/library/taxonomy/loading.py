"""Reading a stored taxonomy. Nothing here computes vectors, so all of it is quick."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from webmine.errors import InputError
from webmine.library.taxonomy.categories import Category, find_category
from webmine.library.taxonomy.hints import Hint, find_hints
from webmine.library.taxonomy.passages import passage_columns, passages_of
from webmine.library.taxonomy.recipe import Recipe
from webmine.store.database import Store
from webmine.store.taxonomy import taxonomies, topic_pages
from webmine.store.taxonomy.taxonomy_changes import step_summaries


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


def load_taxonomy(store: Store, collection: str, name: str | None = None) -> Taxonomy | None:
    """The named taxonomy, which must exist; without a name the main one, or None before any clustering."""
    with store.read() as connection:
        head = taxonomies.find_taxonomy(connection, collection, name)
        return _assemble(connection, head) if head else None


def require_taxonomy(store: Store, collection: str, name: str | None = None) -> Taxonomy:
    with store.read() as connection:
        return _assemble(connection, require_head(connection, collection, name))


def list_taxonomies(store: Store, collection: str) -> list[Taxonomy]:
    with store.read() as connection:
        return [_assemble(connection, head) for head in taxonomies.taxonomy_rows(connection, collection)]


def members(store: Store, taxonomy: Taxonomy, number: int, offset: int = 0, limit: int = 20) -> list[Member]:
    """A category's pages, or its passages with their text, the most typical first."""
    partitioned = taxonomy.recipe.partitioned
    with store.read() as connection:
        rows = taxonomies.member_rows(connection, taxonomy.id, number, partitioned, offset, limit)
        found = [Member(**row._asdict()) for row in rows]
        return [
            _with_passage(connection, member, taxonomy.recipe.by) for member in found if member.part
        ] or found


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
    return topic_pages.filed_in(taxonomy_id) if recipe.set_name else topic_pages.whole_collection(collection)


def cache_path(store: Store, collection: str, taxonomy: str) -> Path:
    """Where the counted terms of a large taxonomy are kept. The file may be deleted at any time."""
    digest = hashlib.sha256(repr((str(store), collection, taxonomy)).encode()).hexdigest()
    return store.directory / "cache" / f"terms-{digest[:16]}.npz"


def require_head(connection: Connection, collection: str, name: str | None) -> Row[Any]:
    head = taxonomies.find_taxonomy(connection, collection, name)
    if head is None:
        raise InputError(f"The collection {collection!r} has no taxonomy yet. Run `webmine cluster` first.")
    return head


def load_categories(connection: Connection, taxonomy_id: int) -> list[Category]:
    """Deleted ones too; without sizes."""
    return [Category(**row) for row in taxonomies.category_rows(connection, taxonomy_id)]


def _assemble(connection: Connection, head: Row[Any]) -> Taxonomy:
    categories, sizes = load_categories(connection, head.id), taxonomies.category_sizes(connection, head.id)
    for category in categories:
        category.size, category.passages = sizes.get(category.number, (0, 0))
    return Taxonomy(
        id=head.id,
        collection=head.collection,
        name=head.name,
        recipe=Recipe(**head.recipe),
        clustered=head.clustered,
        categories=[category for category in categories if not category.deleted],
        set_aside=sum(category.size for category in categories if category.deleted),
        history=step_summaries(connection, head.id),
        evaluation=head.evaluation and Assessment(**head.evaluation),
        classifier=head.classifier and _classifier_report(head.classifier),
    )


def _without_copies(found: list[Member]) -> list[Member]:
    distinct: dict[tuple[str, float], Member] = {}
    for member in found:
        distinct.setdefault((member.passage or member.title or member.url, member.typicality), member)
    return list(distinct.values())


def _classifier_report(data: dict[str, Any]) -> ClassifierReport:
    categories = [CategoryAccuracy(**row) for row in data["categories"]]
    return ClassifierReport(data["chosen"], data["accuracy"], data["candidates"], categories)


def _with_passage(connection: Connection, member: Member, by: str | None) -> Member:
    for page in list(
        topic_pages.stream_scope(connection, topic_pages.one_page(member.page_id), *passage_columns(by))
    ):
        passages = passages_of(page, by)
        if member.part <= len(passages):  # the page may have shrunk since
            return replace(member, passage=passages[member.part - 1])
    return member
