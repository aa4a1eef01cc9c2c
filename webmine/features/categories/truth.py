"""The true labels that a clustering is judged against."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.categories.attributes import attribute_values
from webmine.features.categories.categories import name_key
from webmine.files.tables import read_rows
from webmine.store.page_finder import PageFinder
from webmine.text.messages.wording import counted

STATUTE = "principal_statute"
_COLUMNS = {
    "url": ["link", "address", "page", "file", "file name", "source", "document", "id"],
    "label": ["class", "topic", "subject", "section", "true label", "category"],
}
_NO_LABELS = (
    "There is no entropy, purity or NMI, because they need true labels of at least two kinds: "
    "import a `label` column, or give `webmine evaluate` --labels FILE or --field NAME."
)


@dataclass(frozen=True)
class Truth:
    labels: dict[int, str]  # by page
    source: str
    derived: bool = False


def find_truth(
    connection: Connection, collection: str, page_ids: set[int], path: Path | None, field: str | None
) -> Truth:
    """The labels of these pages from a file or a field; else the import's, else the principal statutes."""
    if path and field:
        raise InputError("Give a labels file or a field, not both.")
    if path:
        truth = _from_file(connection, collection, page_ids, path)
    elif field:
        truth = _from_field(connection, collection, page_ids, field, must_exist=True)
    else:
        for name in ("label", STATUTE):
            if _can_judge(truth := _from_field(connection, collection, page_ids, name)):
                return truth
        return Truth({}, _NO_LABELS)
    if not _can_judge(truth):
        raise InputError(f"{path or field} gives the filed pages fewer than two different labels.")
    return truth


def _can_judge(truth: Truth) -> bool:
    return len(set(truth.labels.values())) > 1


def _from_field(
    connection: Connection, collection: str, page_ids: set[int], name: str, must_exist: bool = False
) -> Truth:
    values = attribute_values(connection, collection, name, must_exist=must_exist)
    labels = {page_id: name_key(found[0]) for page_id, found in values.items() if page_id in page_ids}
    if name != STATUTE:
        origin = "the import" if name == "label" else f"the field {name!r}"
        return Truth(labels, f"The true labels are from {origin}.")
    # A statute with one judgment cannot show whether like is put with like.
    uses = Counter(labels.values())
    shared = {page_id: label for page_id, label in labels.items() if uses[label] > 1}
    source = (
        "The labels are derived, not given by a person: each is a judgment's principal statute, "
        "the first under ACT or else the one that it names most often."
    )
    if len(set(shared.values())) < 2:
        return Truth(labels, source, derived=True)
    if rare := len(labels) - len(shared):
        source += f" Left out: {counted(rare, 'statute')} that only one judgment has."
    return Truth(shared, source, derived=True)


def _from_file(connection: Connection, collection: str, page_ids: set[int], path: Path) -> Truth:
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
    return Truth({page_id: label for page_id, label in labels.items() if page_id in page_ids}, source)
