"""Filing new and changed pages under an existing taxonomy."""

from dataclasses import asdict, dataclass

import numpy as np

from webmine.errors import InputError
from webmine.features.categories.categories import How, Origin, queries_by_age
from webmine.features.categories.clusters.classifiers import Classifier, train_classifier
from webmine.features.categories.editing.draft import UNFILED, Draft, open_draft
from webmine.features.categories.editing.revising import revise
from webmine.features.categories.loading import CategoryAccuracy, ClassifierReport, Member, require_taxonomy
from webmine.features.categories.queries.taxonomies import page_rows
from webmine.features.explore import Criteria, matching_ids
from webmine.store.database import Collection, Store
from webmine.text.messages.wording import counted


@dataclass(frozen=True)
class Classification:
    report: ClassifierReport
    filed: list[Member]  # the least sure first
    summary: str  # how many were filed, and how many of them were set aside


def classify_pages(collection: Collection, *, taxonomy: str | None = None) -> Classification:
    """Choose a classifier by cross-validation on the filed pages, and let it file the others."""
    return _classify(collection, taxonomy, is_step=False)


def classify_as_step(collection: Collection, *, taxonomy: str | None = None) -> Classification:
    """As `classify_pages`, but `undo` takes the filing back."""
    return _classify(collection, taxonomy, is_step=True)


def _classify(collection: Collection, taxonomy: str | None, is_step: bool) -> Classification:
    def change(draft: Draft) -> tuple[ClassifierReport, set[int], str]:
        waiting = draft.waiting()
        report = file_waiting(collection.store, draft)
        if report is None:
            raise InputError(
                f"The taxonomy {draft.name!r} has no pages to learn from. Run `webmine cluster`."
            )
        draft.head_changes["classifier"] = asdict(report)
        summary = f"Filed {counted(draft.count_pages(waiting), 'new or changed page')}."
        if is_step and waiting.any():
            draft.step, draft.only_files = summary, True
        return report, set(draft.units.page_ids[waiting].tolist()), summary + _set_aside_note(draft, waiting)

    draft, (report, waiting, summary) = revise(
        collection.store, lambda: open_draft(collection, taxonomy), change
    )
    with collection.read() as connection:
        rows = page_rows(connection, require_taxonomy(collection, draft.name).id) if waiting else []
    filed = [Member(**row._asdict()) for row in rows if row.page_id in waiting]
    filed.sort(key=lambda member: (member.confidence is None, member.confidence, member.page_id))
    return Classification(report, filed, summary)


def _set_aside_note(draft: Draft, filed: np.ndarray) -> str:
    aside = filed & draft.within(lambda category: category.deleted)
    if not aside.any():
        return ""
    first, *others = (draft.categories[number].name for number in np.unique(draft.labels[aside]))
    like = "deleted categories" if others else f"the deleted category {first!r}"
    return f" Set aside, for being like {like}: {draft.describe_units(aside)}."


def file_by_rules(store: Store, draft: Draft, among: np.ndarray | bool = True) -> np.ndarray:
    """Leave moved pages where they are, and give queries their matches, the newest first.

    Returns which units still wait.
    """
    waiting = draft.waiting() & among
    moved = waiting & (draft.how == How.MOVED)
    draft.file(moved, draft.labels[moved], How.MOVED)
    waiting &= ~moved
    for _, query, category in reversed(queries_by_age(draft.categories.values())):
        matches = waiting & matching_units(store, draft, query)
        draft.file(matches, category.number, How.MATCHED)
        waiting &= ~matches
    return waiting


def file_waiting(store: Store, draft: Draft, among: np.ndarray | bool = True) -> ClassifierReport | None:
    """File by the rules, and the other waiting units by a classifier. None if it cannot learn."""
    waiting = file_by_rules(store, draft, among)
    teachers = _teachers(draft, draft.waiting())
    if not teachers.any():
        return None
    vectors = draft.units.corpus.vectors
    classifier = train_classifier(vectors[teachers], draft.labels[teachers], seed=draft.recipe.seed)
    labels, confidence = classifier.predict(vectors[waiting])
    draft.file(waiting, labels, How.CLASSIFIED, confidence.round(4).tolist())
    return _report(draft, classifier, draft.labels[teachers])


def matching_units(store: Store, draft: Draft, query: str) -> np.ndarray:
    """Which units are of a page that a search for the query finds."""
    found = matching_ids(Collection(store, draft.collection), Criteria(query, synonyms=draft.recipe.synonyms))
    return np.isin(draft.units.page_ids, found)


def _teachers(draft: Draft, waiting: np.ndarray) -> np.ndarray:
    """Where there is a choice, a classifier learns neither from its own guesses nor what a query decides."""
    filed = draft.labels != UNFILED
    learning = filed & draft.within(lambda category: category.origin != Origin.QUERY)
    settled = learning & (draft.how != How.CLASSIFIED)
    unchanged = settled & ~waiting
    unchanged |= settled & ~np.isin(draft.labels, draft.labels[unchanged])  # so that no category dies out
    return next((chosen for chosen in (unchanged, learning) if chosen.any()), filed)


def _report(draft: Draft, classifier: Classifier, labels: np.ndarray) -> ClassifierReport:
    categories = [
        CategoryAccuracy(
            name=category.name + " (deleted)" * category.deleted,
            examples=examples,
            recall=classifier.recall.get(number),
            precision=classifier.precision.get(number),
            number=number,
        )
        for number, category in sorted(draft.categories.items())
        if (examples := int(np.count_nonzero(labels == number)))
    ]
    accuracy = classifier.accuracies.get(classifier.name)
    return ClassifierReport(classifier.name, accuracy, classifier.accuracies, categories)
