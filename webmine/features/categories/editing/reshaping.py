"""The edits that change what categories are about: create, merge, split and delete."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from webmine.errors import InputError
from webmine.features.categories.categories import (
    Category,
    How,
    Origin,
    find_category,
    queries_by_age,
    unused_name,
)
from webmine.features.categories.classify import file_by_rules, file_waiting, matching_units
from webmine.features.categories.editing.draft import UNFILED, Draft, open_draft
from webmine.features.categories.editing.homes import send_home
from webmine.features.categories.editing.reclustering import group
from webmine.features.categories.editing.revising import describe_categories, revise
from webmine.features.categories.recipe import MAX_CLUSTERS
from webmine.store.database import Collection, Store
from webmine.text.matching.query import parse_query
from webmine.text.messages.wording import counted

_NAMED_SOURCES = 3


def apply(collection: Collection, taxonomy: str | None, edit: Callable[[Draft], str]) -> str:
    def change(draft: Draft) -> str:
        draft.step = edit(draft)
        draft.head_changes["classifier"] = None
        return draft.step

    return revise(collection.store, lambda: open_draft(collection, taxonomy), change)[1]


def create(store: Store, draft: Draft, name: str, query: str) -> str:
    name = unused_name(draft.categories.values(), name)
    if parse_query(query) is None:
        raise InputError(f"The query {query!r} holds no word.")
    matches = matching_units(store, draft, query)
    if not matches.any():
        raise InputError(f"No page matches {query!r}. Try the query with `webmine find` first.")
    place = 1 + max((place for place, _, _ in queries_by_age(draft.categories.values())), default=0)
    category = draft.add_category(
        name=name, origin=Origin.QUERY, named=True, kept=True, queries=[query], query_order={query: place}
    )
    pinned = matches & (draft.how == How.MOVED)
    taken = matches & ~pinned
    summary = f"Created {name!r} with {draft.describe_units(taken)}.{_sources(draft, taken)}"
    draft.file(taken, category.number, How.MATCHED)
    if pinned.any():
        summary += f" Left where they were moved: {draft.describe_units(pinned, 'matching ')}."
    return summary


def _sources(draft: Draft, taken: np.ndarray) -> str:
    """Say which categories lose the units. Those of other queries come first: they lose later ones too."""
    sizes = Counter(draft.labels[taken & (draft.labels != UNFILED)].tolist())
    losers = sorted(
        (draft.categories[number] for number in sizes), key=lambda c: (not c.queries, -sizes[c.number])
    )
    if not losers:
        return ""
    parts = [
        f"{sizes[c.number]:,} from {'the deleted ' * c.deleted}{c.name!r}" for c in losers[:_NAMED_SOURCES]
    ]
    if rest := losers[_NAMED_SOURCES:]:
        others = counted(len(rest), "other category", "other categories")
        parts.append(f"{sum(sizes[c.number] for c in rest):,} from {others}")
    rule = " A page that matches two queries goes to the newer one." * bool(losers[0].queries)
    return f" It took {_joined(parts)}.{rule}"


def merge(store: Store, draft: Draft, wanted: Sequence[str | int], name: str | None) -> str:
    found = [find_category(draft.categories.values(), each) for each in wanted]
    parts = list({category.number: category for category in found}.values())
    if len(parts) < 2:
        raise InputError("Name at least two different categories to merge.")
    old_names = _listed(parts)
    for part in parts:
        del draft.categories[part.number]
    name = (
        unused_name(draft.categories.values(), name) if name else next((p.name for p in parts if p.named), "")
    )
    origins = {part.origin for part in parts}
    merged = draft.categories[parts[0].number] = Category(
        number=parts[0].number,
        name=name,
        origin=next(origin for origin in (Origin.CLUSTERING, Origin.HAND, Origin.QUERY) if origin in origins),
        named=bool(name),
        kept=True,
        queries=[query for part in parts for query in part.queries],
        query_order={query: place for place, query, _ in queries_by_age(parts)},
    )
    draft.labels[np.isin(draft.labels, [part.number for part in parts])] = merged.number
    describe_categories(store, draft)
    merged.name = merged.name or parts[0].name  # it has no pages to be named after
    return f"Merged {old_names} into {merged.name!r}."


def split(store: Store, draft: Draft, wanted: str | int, count: int) -> str:
    """The largest part takes the number. A name that the user gave goes before the name of each part."""
    if not 2 <= count <= MAX_CLUSTERS:
        raise InputError(f"A category splits into 2 to {MAX_CLUSTERS} parts, not {count}.")
    old = find_category(draft.categories.values(), wanted)
    rows = np.flatnonzero(draft.labels == old.number)
    found = group(draft.units.corpus.subset(rows), count, draft.recipe) if len(rows) > 1 else np.zeros(1, int)
    if found.max() + 1 < count:
        raise InputError(f"{old.name!r} has too few different pages to split into {count} parts.")
    draft.categories[old.number] = Category(old.number, kept=True)
    parts = [draft.categories[old.number], *(draft.add_category(kept=True) for _ in range(count - 1))]
    draft.labels[rows] = np.array([part.number for part in parts])[found]
    regrouped = rows[draft.how[rows] != How.MOVED]
    draft.how[regrouped], draft.confidence[regrouped] = How.CLUSTERED.value, None
    describe_categories(store, draft, prefix=f"{old.name}: " * old.named)
    return f"Split {old.name!r} into {_listed(parts)}." + " Its query no longer applies." * bool(old.queries)


def delete(store: Store, draft: Draft, wanted: str | int) -> str:
    category = find_category(draft.categories.values(), wanted)
    own = draft.labels == category.number
    if category.origin == Origin.CLUSTERING:
        category.deleted, category.kept, category.queries = True, True, []
        summary = f" and set aside its {draft.describe_units(own)}."
    else:
        del draft.categories[category.number]
        summary = _file_again(store, draft, own) if own.any() else "."
    if own.any() and (draft.live_labels() == UNFILED).all():
        raise InputError(
            f"{category.name!r} holds all the pages. To start again, run `webmine cluster --fresh`."
        )
    return f"Deleted {category.name!r}{summary}"


def _file_again(store: Store, draft: Draft, own: np.ndarray) -> str:
    """By another query, else where they came from, else by a classifier. No other unit moves."""
    draft.labels[own], draft.how[own] = UNFILED, ""
    send_home(store, draft, file_by_rules(store, draft, own))
    if (own & draft.waiting()).any():
        file_waiting(store, draft, own)
    aside = own & draft.within(lambda category: category.deleted)
    if not aside.any():
        return f" and filed its {draft.describe_units(own)} again."
    filed = f" and filed {draft.describe_units(own & ~aside)} again" * bool((own & ~aside).any())
    return f"{filed}. Set aside, for being like a deleted category: {draft.describe_units(aside)}."


def _listed(categories: Iterable[Category]) -> str:
    return _joined([repr(category.name) for category in categories])


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
