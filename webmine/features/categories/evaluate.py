"""Measuring a stored taxonomy, and the twelve plain k-means beside it."""

from dataclasses import asdict
from pathlib import Path

from webmine.features.categories.clusters.evaluation import evaluate
from webmine.features.categories.editing.draft import UNFILED, Draft, open_draft
from webmine.features.categories.loading import Assessment, require_head
from webmine.features.categories.queries.taxonomy_changes import save_evaluation
from webmine.features.categories.truth import find_truth
from webmine.store.database import Collection, Store


def evaluate_taxonomy(
    collection: Collection,
    *,
    taxonomy: str | None = None,
    labels: Path | None = None,
    field: str | None = None,
) -> Assessment:
    """Measure the pages that are in a category, and keep the result for the report."""
    return assess(collection.store, open_draft(collection, taxonomy), labels, field)


def assess(store: Store, draft: Draft, labels: Path | None = None, field: str | None = None) -> Assessment:
    """Of a draft that is as it was read, or as it was saved."""
    numbers = draft.live_labels()
    rows = (numbers != UNFILED).nonzero()[0]
    page_ids = draft.units.page_ids[rows].tolist()
    with store.read() as connection:
        truth = find_truth(connection, draft.collection, set(page_ids), labels, field)
    corpus = draft.units.corpus if len(rows) == len(numbers) else draft.units.corpus.subset(rows)
    measures = evaluate(corpus, numbers[rows], list(map(truth.labels.get, page_ids)), seed=draft.recipe.seed)
    assessment = Assessment(truth.source, truth.derived, asdict(measures))
    with store.write() as connection:
        head = require_head(connection, draft.collection, draft.name)
        save_evaluation(connection, head.id, draft.revision, asdict(assessment))
    return assessment
