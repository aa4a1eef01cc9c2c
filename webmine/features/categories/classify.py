"""Filing new and changed pages under an existing taxonomy."""

from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from webmine.errors import InputError
from webmine.features.categories.clusters.classifiers import Centres, train_classifier
from webmine.features.categories.clusters.vectors import count_known_terms, damped_vectors
from webmine.features.categories.draft import ATTEMPTS, Draft, open_draft, revise
from webmine.features.categories.queries import reading, writing
from webmine.features.categories.synonyms import other_wordings
from webmine.features.categories.taxonomy import (
    CLUSTER_FIRST,
    UNFILED,
    CategoryAccuracy,
    ClassifierReport,
    Filing,
    How,
    Member,
    Origin,
    Recipe,
    queries_by_age,
)
from webmine.features.categories.units import count_units
from webmine.store.database import Collection
from webmine.store.fulltext.index import Index
from webmine.store.packing import decompress
from webmine.store.summaries import among
from webmine.text.matching.query import parse_query
from webmine.text.messages.wording import counted

_MOVED_EXAMPLES = 200
_SCATTER = 0.02  # on the map, round the middle of the category


@dataclass(frozen=True)
class Classification:
    report: ClassifierReport
    filed: list[Member]  # the least sure first
    summary: str  # how many were filed, and how many of them were set aside


def classify_pages(
    collection: Collection, *, taxonomy: str | None = None, undoable: bool = False
) -> Classification:
    """Choose a classifier by cross-validation on the filed pages, and let it file the others."""

    def change(draft: Draft) -> tuple[ClassifierReport, set[int], str]:
        waiting = draft.waiting()
        if (report := file_waiting(draft)) is None:
            raise InputError(f"The taxonomy {draft.name!r} has no pages to learn from.", CLUSTER_FIRST)
        draft.head_changes["classifier"] = asdict(report)
        page_ids = set(draft.units.page_ids[waiting].tolist())
        summary = f"Filed {counted(len(page_ids), 'new or changed page')}."
        if undoable and page_ids:
            draft.step, draft.only_files = summary, True
        return report, page_ids, summary + _set_aside_note(draft, waiting)

    draft, (report, page_ids, summary) = revise(partial(open_draft, collection, taxonomy), change)
    filed = reading.filed_pages(collection, draft.id, page_ids)
    filed.sort(key=lambda member: (member.confidence is None, member.confidence, member.page_id))
    return Classification(report, filed, summary)


def _set_aside_note(draft: Draft, filed: np.ndarray) -> str:
    aside = filed & draft.within(lambda category: category.deleted)
    if not aside.any():
        return ""
    first, *others = (draft.categories[number].name for number in np.unique(draft.labels[aside]))
    like = "deleted categories" if others else f"the deleted category {first!r}"
    return f" Set aside, for being like {like}: {draft.describe_units(aside)}."


def file_by_rules(draft: Draft, among: np.ndarray | bool = True) -> np.ndarray:
    """Leave moved pages where they are, and give queries their matches, the newest first.

    Returns which units still wait.
    """
    waiting = draft.waiting() & among
    moved = waiting & (draft.how == How.MOVED)
    draft.file(moved, draft.labels[moved], How.MOVED)
    waiting &= ~moved
    for _, query, category in reversed(queries_by_age(draft.categories.values())):
        matches = waiting & matching_units(draft, query)
        draft.file(matches, category.number, How.MATCHED)
        waiting &= ~matches
    return waiting


def file_waiting(draft: Draft, among: np.ndarray | bool = True) -> ClassifierReport | None:
    """File by the rules, and the other waiting units by a classifier. None if it cannot learn."""
    waiting = file_by_rules(draft, among)
    if not (teachers := _teachers(draft)).any():
        return None
    vectors, taught = draft.units.corpus.vectors, draft.labels[teachers]
    classifier = train_classifier(vectors[teachers], taught, seed=draft.recipe.seed)
    labels, confidence = classifier.predict(vectors[waiting])
    draft.file(waiting, labels, How.CLASSIFIED, confidence.round(4).tolist())
    rows = [
        CategoryAccuracy(
            category.name + " (deleted)" * category.deleted,
            examples,
            classifier.recall.get(number),
            classifier.precision.get(number),
            number,
        )
        for number, category in sorted(draft.categories.items())
        if (examples := int(np.count_nonzero(taught == number)))
    ]
    return ClassifierReport(
        classifier.name, classifier.accuracies.get(classifier.name), classifier.accuracies, rows
    )


def matching_units(draft: Draft, query: str) -> np.ndarray:
    """Which units are of a page that a search for the query finds."""
    with draft.collection.read() as connection:
        index = Index(connection, draft.collection.name)
        parsed = parse_query(query, index.vocabulary(other_wordings(draft.recipe.synonyms)))
        return np.isin(draft.units.page_ids, reading.matching_pages(index, parsed))


def _teachers(draft: Draft) -> np.ndarray:
    """Where there is a choice, a classifier learns neither from its own guesses nor what a query decides."""
    filed = draft.labels != UNFILED
    learning = filed & draft.within(lambda category: category.origin != Origin.QUERY)
    settled = learning & (draft.how != How.CLASSIFIED)
    unchanged = settled & ~draft.waiting()
    unchanged |= settled & ~np.isin(draft.labels, draft.labels[unchanged])  # so that no category dies out
    return next((chosen for chosen in (unchanged, learning) if chosen.any()), filed)


def file_arrivals(collection: Collection, taxonomy: str) -> int | None:
    """File a few new pages by the stored centres, without reading the other pages.

    Only their rows are written, so renaming and moving may go on meanwhile. Returns how many were filed, or
    None if there are no centres to file them by.
    """
    for _ in range(ATTEMPTS):
        with collection.read() as connection:
            head = reading.require_head(connection, collection.name, taxonomy)
            stored = reading.load_centres(connection, head.id)
            moved = reading.moved_pages(connection, head.id, _MOVED_EXAMPLES)
        if stored is None:
            break
        centres, recipe = Centres.unpack(decompress(stored.data)), Recipe(**head.recipe)
        counter = partial(
            count_known_terms, stems=centres.stems, stock=centres.stock, synonyms=recipe.synonyms
        )
        scope = reading.scope_of(collection.name, head.id, recipe) & reading.unfiled(head.id)
        units = count_units(collection, scope, recipe, counter)
        if not units.versions:
            return 0
        if moved:  # moving pages leaves the stored centres as they are
            examples = count_units(collection, among(list(moved)), recipe, counter)
            labels = np.array([moved[page_id] for page_id in examples.page_ids.tolist()], np.int64)
            centres = centres.with_examples(damped_vectors(examples.corpus.counts, centres.rarities), labels)
        draft = Draft(collection, head.name, head, recipe, units, is_partial=True)
        if (filed := _save_arrivals(draft, stored.revision, _file_by_centres(draft, centres))) is not None:
            return filed
    return None


def _file_by_centres(draft: Draft, centres: Centres) -> list[Filing]:
    vectors = damped_vectors(draft.units.corpus.counts, centres.rarities)
    waiting = file_by_rules(draft)
    known = [draft.categories[label] for label in centres.labels.tolist() if label in draft.categories]
    if learned := [category for category in known if category.origin != Origin.QUERY] or known:
        labels, confidence = centres.predict(vectors[waiting], np.array([each.number for each in learned]))
        draft.file(waiting, labels, How.CLASSIFIED, confidence.round(4).tolist())
    fits = (centres.cosines(vectors) * (draft.labels[:, None] == centres.labels)).sum(axis=1).clip(0, 1)
    angles = draft.units.page_ids + draft.units.parts
    points = _SCATTER * np.column_stack([np.cos(angles), np.sin(angles)])
    with draft.collection.read() as connection:
        for label in set(draft.labels.tolist()):
            points[draft.labels == label] += reading.category_place(connection, draft.id, label) or 0.5
    return draft.filings(fits.astype(float), points.clip(0, 1))


def _save_arrivals(draft: Draft, revision: int, rows: list[Filing]) -> int | None:
    """Return how many pages were filed; None if the categories were reshaped since `revision`."""
    with draft.collection.write() as connection:
        writing.claim(connection, draft.id)
        if (centres := reading.load_centres(connection, draft.id)) is None or centres.revision != revision:
            return None
        numbers = {category.number for category in reading.load_categories(connection, draft.id)}
        edited = {*reading.load_filings(connection, draft.id, list(draft.units.versions))} ^ {*draft.filed}
        skipped = [*edited, *(row for row in rows if row.category not in numbers)]
        page_ids = {row.page_id for row in rows} - {row.page_id for row in skipped}
        writing.replace_filings(connection, draft.id, rows, page_ids)
        writing.outdate_evaluation(connection, draft.id)
    return len(page_ids)
