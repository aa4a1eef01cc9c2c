"""Measuring a stored taxonomy against true labels: a file's, a field's, the import's, or derived ones."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.categories.attributes import attribute_values
from webmine.features.categories.clusters.evaluation import evaluate, label_overlap
from webmine.features.categories.draft import Draft, open_draft
from webmine.features.categories.queries.writing import save_evaluation
from webmine.features.categories.taxonomy import UNFILED, Evaluation, name_key
from webmine.files.tables import read_rows
from webmine.store.database import Collection
from webmine.store.summaries import PageFinder
from webmine.text.messages.wording import counted

STATUTE = "principal_statute"
_MUCH_OVERLAP = 0.5
_COLUMNS = {
    "url": ["link", "address", "page", "file", "file name", "source", "document", "id"],
    "label": ["class", "topic", "subject", "section", "true label", "category"],
}
_NO_LABELS = (
    "There is no entropy, purity or NMI, because they need true labels of at least two kinds: "
    "an imported table can give them in a column headed label."
)


class _Truth(NamedTuple):
    labels: dict[int, str]  # by page
    source: str
    derived: bool = False

    def can_judge(self) -> bool:
        return len(set(self.labels.values())) > 1


def evaluate_taxonomy(
    collection: Collection,
    *,
    taxonomy: str | None = None,
    labels: Path | None = None,
    field: str | None = None,
) -> Evaluation:
    """Measure the pages that are in a category, and keep the result for the report."""
    if labels and field:
        raise InputError("Give a labels file or a field, not both.")
    return assess(open_draft(collection, taxonomy), labels, field)


def assess(draft: Draft, labels: Path | None = None, field: str | None = None) -> Evaluation:
    """Of a draft that is as it was read, or as it was saved."""
    numbers = draft.live_labels()
    rows = (numbers != UNFILED).nonzero()[0]
    page_ids = draft.units.page_ids[rows].tolist()
    with draft.collection.read() as connection:
        about = connection, draft.collection.name, set(page_ids)
        if labels or field:
            truth = (
                _from_file(*about, labels) if labels else _from_field(*about, field or "", must_exist=True)
            )
            if not truth.can_judge():
                raise InputError(f"{labels or field} gives the filed pages fewer than two different labels.")
        else:
            usual = (_from_field(*about, name) for name in ("label", STATUTE))
            truth = next(filter(_Truth.can_judge, usual), _Truth({}, _NO_LABELS))
    classes = list(map(truth.labels.get, page_ids))
    corpus, source = draft.units.corpus.subset(rows), truth.source
    measures = evaluate(corpus, numbers[rows], classes, seed=draft.recipe.seed)
    if (share := label_overlap(corpus, classes)) > _MUCH_OVERLAP or truth.derived:
        source += (
            f" Labels and features overlap, which flatters the entropy: {share:.0%} of the labelled pages"
            " have the words of their own label among those that were clustered."
        )
    evaluation = Evaluation(source, truth.derived, measures)
    with draft.collection.write() as connection:
        save_evaluation(connection, draft.id, draft.revision, asdict(evaluation))
    return evaluation


def _from_field(
    connection: Connection, collection: str, page_ids: set[int], name: str, must_exist: bool = False
) -> _Truth:
    values = attribute_values(connection, collection, name, must_exist=must_exist)
    labels = {page_id: name_key(found[0]) for page_id, found in values.items() if page_id in page_ids}
    if name != STATUTE:
        origin = "the import" if name == "label" else f"the field {name!r}"
        return _Truth(labels, f"The true labels are from {origin}.")
    # A statute with one judgment cannot show whether like is put with like.
    uses = Counter(labels.values())
    shared = {page_id: label for page_id, label in labels.items() if uses[label] > 1}
    source = "The labels are derived, not given by a person: each is a judgment's principal statute."
    if len(set(shared.values())) < 2:
        return _Truth(labels, source, derived=True)
    if rare := len(labels) - len(shared):
        source += f" Left out: {counted(rare, 'statute')} that only one judgment has."
    return _Truth(shared, source, derived=True)


def _from_file(connection: Connection, collection: str, page_ids: set[int], path: Path) -> _Truth:
    finder = PageFinder(connection, collection)
    labels: dict[int, str] = {}
    unknown: list[str] = []
    for row in read_rows(path, _COLUMNS, required=2, header_optional=True):
        address, label = row.values["url"], name_key(row.values["label"])
        if not (address and label):
            continue
        page_id = finder.find(address)
        if page_id is None:
            unknown.append(f"{address!r} ({row.place})")
        elif labels.setdefault(page_id, label) != label:
            raise InputError(f"{row.place}: {address} already has the label {labels[page_id]!r}. Keep one.")
    if not labels:
        example = f" The first is {unknown[0]}." if unknown else ""
        raise InputError(
            f"{path} labels no page of {collection!r}: it needs columns headed url and label.{example}"
        )
    source = f"The true labels are from {path.name}."
    if unknown:
        source += f" No page has the address in {counted(len(unknown), 'row')}, such as {unknown[0]}."
    return _Truth({page_id: label for page_id, label in labels.items() if page_id in page_ids}, source)
