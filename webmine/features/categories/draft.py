"""A taxonomy in memory, beside its corpus, for the changes that need vectors.

The work is done outside any transaction. If someone else saves first, it is done again on their version.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any, TypeVar

import numpy as np
from sqlalchemy import Row

from webmine.errors import StoreError
from webmine.features.categories.clusters.classifiers import find_centres
from webmine.features.categories.clusters.descriptions import describe, typicality
from webmine.features.categories.clusters.document_map import document_map
from webmine.features.categories.clusters.naming import name_clusters
from webmine.features.categories.passages import page_filings
from webmine.features.categories.queries import reading, writing
from webmine.features.categories.taxonomy import (
    UNFILED,
    Category,
    Filing,
    How,
    Recipe,
    name_key,
    unused_number,
)
from webmine.features.categories.units import Units, load_units
from webmine.store.database import Collection
from webmine.text.corpus.languages import OTHERS
from webmine.text.messages.wording import counted

ATTEMPTS = 5

T = TypeVar("T")


class Contested(StoreError):
    """Someone else saved the taxonomy first, at every attempt."""


class Draft:
    """The arrays have an entry for each unit. A passage that is new starts in the category of its page."""

    def __init__(
        self,
        collection: Collection,
        name: str,
        head: Row[Any] | None,
        recipe: Recipe,
        units: Units,
        *,
        is_partial: bool = False,
    ) -> None:
        """`head` is the taxonomy's row from before the units were read; None for a new taxonomy."""
        self.collection, self.name, self.head, self.recipe, self.units = collection, name, head, recipe, units
        self.id: int = head.id if head else 0
        self.revision: int = head.revision if head else 0
        with collection.read() as connection:
            self.categories = {
                c.number: c for c in reading.load_categories(connection, self.id, sized=not is_partial)
            }
            self.filed = reading.load_filings(
                connection, self.id, list(units.versions) if is_partial else None
            )
        self.step: str | None = None  # set to what undo should call the change
        self.only_files = False  # whether the step does nothing but file waiting pages
        self.names_by_meaning = True  # else by words alone, without the model
        self.head_changes: dict[str, Any] = {}
        self.places = list(zip(units.page_ids.tolist(), units.parts.tolist(), strict=True))
        same_parts = head is not None and head.recipe["by"] == recipe.by
        known = {(row.page_id, row.part): row for row in self.filed if same_parts or not row.part}
        rows = [known.get(place) or known.get((place[0], 0), Filing(0)) for place in self.places]
        self.labels = np.array([row.category for row in rows], np.int64)
        self.how = np.array([row.how for row in rows], object)
        self.confidence = np.array([row.confidence for row in rows], object)
        self.digests = np.array([row.digest for row in rows], object)  # of the page when the unit was filed
        self.current_digests = np.array([units.versions[page_id][0] for page_id, _ in self.places], object)

    def waiting(self) -> np.ndarray:
        """Which units are new, or have changed since they were filed."""
        return (self.labels == UNFILED) | (self.digests != self.current_digests)

    def within(self, test: Callable[[Category], bool]) -> np.ndarray:
        """Which units are in a category that passes the test."""
        return np.isin(self.labels, [each.number for each in self.categories.values() if test(each)])

    def live_labels(self) -> np.ndarray:
        """The labels, with the units of deleted categories as unfiled."""
        return np.where(self.within(lambda category: category.deleted), UNFILED, self.labels)

    def add_category(self, **values: Any) -> Category:
        category = Category(unused_number(self.categories.values()), **values)
        self.categories[category.number] = category
        return category

    def file(self, chosen: np.ndarray, labels: Any, how: How, confidence: Any = None) -> None:
        self.labels[chosen], self.how[chosen], self.confidence[chosen] = labels, how.value, confidence
        self.digests[chosen] = self.current_digests[chosen]

    def describe_units(self, chosen: np.ndarray, kind: str = "") -> str:
        """Return their number as the screens count it: "3 pages", or "40 passages"."""
        return counted(int(chosen.sum()), kind + ("passage" if self.recipe.partitioned else "page"))

    def read(self, rows: Sequence[int]) -> list[str]:
        """Return the texts of some units. That of a page which has gone meanwhile is empty."""
        with self.collection.read() as connection:
            texts = reading.load_texts(connection, self.units.page_ids[rows].tolist(), self.recipe)
        return [texts.get(self.places[row], "") for row in rows]

    def filings(self, fits: np.ndarray, points: np.ndarray) -> list[Filing]:
        """Return the rows to store, given each unit's typicality and its place on the map."""
        columns = (self.units.page_ids, self.units.parts, self.labels, self.how, self.confidence)
        measures = (fits.round(4), *points.round(4).T, self.digests)
        filed = self.labels != UNFILED
        rows = list(map(Filing, *(column[filed].tolist() for column in (*columns, *measures))))
        if self.recipe.partitioned:
            rows += page_filings(rows, self.units.corpus.counts.sum(axis=1)[filed].tolist())
        return rows


def open_draft(collection: Collection, name: str | None) -> Draft:
    with collection.read() as connection:
        head = reading.require_head(connection, collection.name, name)
    recipe = Recipe(**head.recipe)
    scope = reading.scope_of(collection.name, head.id, recipe)
    units = load_units(collection, scope, recipe, reading.cache_path(collection, head.name))
    return Draft(collection, head.name, head, recipe, units)


def revise(opener: Callable[[], Draft], change: Callable[[Draft], T]) -> tuple[Draft, T]:
    """Change a draft, and save it with all that readers are shown: names, terms, typicality and the map."""
    for _ in range(ATTEMPTS):
        draft = opener()
        opened = dict(draft.categories)
        outcome = change(draft)
        describe_categories(draft)
        if _save(draft, opened):
            return draft, outcome
    raise Contested(f"The taxonomy {draft.name!r} kept changing while this ran. Try again.")


def describe_categories(draft: Draft, prefix: str = "") -> None:
    """A name, once given, stays; a new one starts with `prefix`. Unedited empty categories go."""
    used = set(np.unique(draft.labels).tolist())
    draft.categories = {n: c for n, c in draft.categories.items() if n in used or (c.kept and not c.deleted)}
    for category in draft.categories.values():
        category.terms, category.cohesion, category.distinctness, category.nearest = [], None, None, None
    described = describe(draft.units.corpus, draft.live_labels())
    is_mixed = len({found.language for found in described}) > 1
    for found in described:
        category = draft.categories[found.label]
        category.terms, category.cohesion, category.nearest = found.terms, found.cohesion, found.nearest
        category.distinctness = found.distinctness
        category.language = found.language if is_mixed and found.language != OTHERS else None
    if not (unnamed := {found.label for found in described if not draft.categories[found.label].name}):
        return
    model = None
    if draft.names_by_meaning:
        from webmine.text.meaning.model import load_model  # filing pages need not load a model

        model = load_model().model
    taken = {name_key(category.name) for category in draft.categories.values() if not category.deleted}
    made = name_clusters(draft.units.corpus, described, draft.read, model, unnamed)
    for number, found_name in made.items():
        names = (prefix + found_name + f" ({copy})" * (copy > 1) for copy in count(1))
        draft.categories[number].name = next(name for name in names if name_key(name) not in taken)
        taken.add(name_key(draft.categories[number].name))


def _save(draft: Draft, opened: dict[int, Category]) -> bool:
    corpus, labels = draft.units.corpus, draft.live_labels()
    shown, points = labels != UNFILED, np.full((len(labels), 2), 0.5)
    vectors = corpus.vectors if shown.all() else corpus.vectors[shown]
    points[shown] = document_map(vectors, labels[shown], seed=draft.recipe.seed)
    rows = draft.filings(typicality(corpus, labels), points)
    centres = find_centres(corpus, draft.labels).pack() if rows else None
    with draft.collection.write() as connection:
        if draft.head is None:
            draft.id = writing.add_taxonomy(connection, draft.collection.name, draft.name) or 0
        if not draft.id or (draft.head and not writing.claim(connection, draft.id, draft.revision)):
            return False
        draft.revision += 1
        # A page that is gone keeps its category, if that lasts, for the day when it is back.
        gone = writing.gone_pages(connection) - draft.units.versions.keys()
        lasting = {number for number, category in opened.items() if draft.categories.get(number) is category}
        rows += [row for row in draft.filed if row.page_id in gone and row.category in lasting]
        if draft.head and draft.step:
            writing.record_step(connection, draft.id, draft.step, None, draft.only_files)
        if {row[:3] for row in rows} != {row[:3] for row in draft.filed}:
            writing.outdate_evaluation(connection, draft.id)
        writing.update_taxonomy(connection, draft.id, recipe=asdict(draft.recipe), **draft.head_changes)
        writing.replace_categories(connection, draft.id, draft.categories.values())
        writing.replace_filings(connection, draft.id, rows)
        if centres:
            writing.save_centres(connection, draft.id, draft.revision, len(draft.units.versions), centres)
    return True
