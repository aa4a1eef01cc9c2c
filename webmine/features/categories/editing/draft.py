"""A taxonomy in memory, beside its corpus, for the changes that need vectors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import Row

from webmine.features.categories.categories import Category, How, unused_number
from webmine.features.categories.loading import cache_path, require_head, scope_of, sized_categories
from webmine.features.categories.queries import taxonomy_changes as changes
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.features.categories.queries.topic_pages import Scope
from webmine.features.categories.recipe import Recipe
from webmine.features.categories.units import Units, load_units
from webmine.store.database import Collection
from webmine.text.messages.wording import counted

UNFILED = -1


@dataclass
class Draft:
    """The arrays have an entry for each unit."""

    collection: str
    name: str
    head: Row[Any] | None  # as it was read; None for a new taxonomy
    recipe: Recipe
    units: Units
    categories: dict[int, Category]
    filed: list[Filing]  # as they were read
    labels: np.ndarray = field(init=False)  # category numbers
    how: np.ndarray = field(init=False)
    confidence: np.ndarray = field(init=False)
    digests: np.ndarray = field(init=False)  # of the page when the unit was filed
    revision: int = field(init=False)  # that the store had when the draft was read or saved
    step: str | None = None  # set to what undo should call the change
    only_files: bool = False  # whether the step does nothing but file waiting pages
    head_changes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """A passage that is new to the taxonomy starts in the category of its page."""
        self.revision = self.head.revision if self.head else 0
        same_parts = self.head is not None and self.head.recipe["by"] == self.recipe.by
        known = {(row.page_id, row.part): row for row in self.filed if same_parts or not row.part}
        nothing = Filing(0, 0, UNFILED, "", None, 0, 0, 0, "")
        rows = [
            known.get((page_id, part)) or known.get((page_id, 0), nothing)
            for page_id, part in zip(self.units.page_ids.tolist(), self.units.parts.tolist(), strict=True)
        ]
        self.labels = np.array([row.category for row in rows], np.int64)
        self.how = np.array([row.how for row in rows], object)
        self.confidence = np.array([row.confidence for row in rows], object)
        self.digests = np.array([row.digest for row in rows], object)

    def current_digests(self) -> np.ndarray:
        return np.array([self.units.digests[page_id] for page_id in self.units.page_ids.tolist()], object)

    def waiting(self) -> np.ndarray:
        """Which units are new, or have changed since they were filed."""
        return (self.labels == UNFILED) | (self.digests != self.current_digests())

    def within(self, test: Callable[[Category], bool]) -> np.ndarray:
        """Which units are in a category that passes the test."""
        return np.isin(
            self.labels, [number for number, category in self.categories.items() if test(category)]
        )

    def live_labels(self) -> np.ndarray:
        """The labels, with the units of deleted categories as unfiled."""
        return np.where(self.within(lambda category: category.deleted), UNFILED, self.labels)

    def add_category(self, **values: Any) -> Category:
        category = Category(unused_number(self.categories.values()), **values)
        self.categories[category.number] = category
        return category

    def file(self, chosen: np.ndarray, labels: Any, how: How, confidence: Any = None) -> None:
        self.labels[chosen], self.how[chosen], self.confidence[chosen] = labels, how.value, confidence
        self.digests[chosen] = self.current_digests()[chosen]

    def count_pages(self, chosen: np.ndarray) -> int:
        return len(np.unique(self.units.page_ids[chosen]))

    def describe_units(self, chosen: np.ndarray, kind: str = "") -> str:
        """Return their number as the screens count it: "3 pages", or "40 passages"."""
        return counted(int(chosen.sum()), kind + ("passage" if self.recipe.partitioned else "page"))


def open_draft(collection: Collection, name: str | None) -> Draft:
    with collection.read() as connection:
        head = require_head(connection, collection.name, name)
    recipe = Recipe(**head.recipe)
    return make_draft(collection, head.name, head, recipe, scope_of(collection.name, head.id, recipe))


def make_draft(
    collection: Collection, name: str, head: Row[Any] | None, recipe: Recipe, scope: Scope
) -> Draft:
    with collection.read() as connection:
        categories = sized_categories(connection, head.id) if head else []
        filed = changes.load_filings(connection, head.id) if head else []
    units = load_units(collection.store, scope, recipe, cache_path(collection, name))
    return Draft(collection.name, name, head, recipe, units, {c.number: c for c in categories}, filed)
