"""The edits that change what categories are about. Each returns a sentence that says what it did."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from webmine.errors import Hint, InputError
from webmine.features.categories.classify import file_by_rules, file_waiting, matching_units
from webmine.features.categories.draft import Draft, describe_categories, open_draft, revise
from webmine.features.categories.edits import create_empty_category
from webmine.features.categories.queries.writing import earlier_states
from webmine.features.categories.reclustering import group
from webmine.features.categories.taxonomy import (
    UNFILED,
    Category,
    Filing,
    How,
    Origin,
    find_category,
    name_key,
    queries_by_age,
    unused_name,
    unused_number,
)
from webmine.store.database import Collection
from webmine.text.corpus import MAX_CLUSTERS
from webmine.text.matching.query import parse_query
from webmine.text.messages.wording import counted

_NAMED_SOURCES = 3
_BY_SUBJECT = (How.CLUSTERED, How.CLASSIFIED)


def create_category(
    collection: Collection, name: str, query: str | None = None, *, taxonomy: str | None = None
) -> str:
    """Empty, or with the pages that match a query, now and later. Pages that were moved stay put."""
    if query is None:
        return create_empty_category(collection, name, taxonomy)
    return _apply(collection, taxonomy, lambda draft: _create(draft, name, query))


def merge_categories(
    collection: Collection,
    categories: Sequence[str | int],
    name: str | None = None,
    *,
    taxonomy: str | None = None,
) -> str:
    """Into the first. Without `name`, the first name that a user gave stays, or a new one is made."""
    return _apply(collection, taxonomy, lambda draft: _merge(draft, categories, name))


def split_category(
    collection: Collection, category: str | int, parts: int = 2, *, taxonomy: str | None = None
) -> str:
    """The largest part takes the number. A name that the user gave goes before the name of each part."""
    return _apply(collection, taxonomy, lambda draft: _split(draft, category, parts))


def delete_category(collection: Collection, category: str | int, *, taxonomy: str | None = None) -> str:
    """The pages of a cluster are set aside; those of a category that the user made go back."""
    return _apply(collection, taxonomy, lambda draft: _delete(draft, category))


def _apply(collection: Collection, taxonomy: str | None, edit: Callable[[Draft], str]) -> str:
    def change(draft: Draft) -> str:
        draft.step = edit(draft)
        draft.head_changes["classifier"] = None
        return draft.step

    return revise(partial(open_draft, collection, taxonomy), change)[1]


def _create(draft: Draft, name: str, query: str) -> str:
    name = unused_name(draft.categories.values(), name)
    if parse_query(query) is None:
        raise InputError(f"The query {query!r} holds no word.")
    matches = matching_units(draft, query)
    if not matches.any():
        advice = Hint("Try the query with `webmine find` first.", "Try the query under Search first.")
        raise InputError(f"No page matches {query!r}.", advice)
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
    losers = sorted(map(draft.categories.__getitem__, sizes), key=lambda c: (not c.queries, -sizes[c.number]))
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


def _merge(draft: Draft, wanted: Sequence[str | int], name: str | None) -> str:
    found = [find_category(draft.categories.values(), each) for each in wanted]
    parts = list({category.number: category for category in found}.values())
    if len(parts) < 2:
        raise InputError("Name at least two different categories to merge.")
    old_names = _listed(parts)
    for part in parts:
        del draft.categories[part.number]
    given = (part.name for part in parts if part.named)
    name = unused_name(draft.categories.values(), name) if name else next(given, "")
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
    describe_categories(draft)
    merged.name = merged.name or parts[0].name  # it has no pages to be named after
    return f"Merged {old_names} into {merged.name!r}."


def _split(draft: Draft, wanted: str | int, count: int) -> str:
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
    describe_categories(draft, prefix=f"{old.name}: " * old.named)
    return f"Split {old.name!r} into {_listed(parts)}." + " Its query no longer applies." * bool(old.queries)


def _delete(draft: Draft, wanted: str | int) -> str:
    category = find_category(draft.categories.values(), wanted)
    own = draft.labels == category.number
    if category.origin == Origin.CLUSTERING:
        category.deleted, category.kept, category.queries = True, True, []
        summary = f" and set aside its {draft.describe_units(own)}."
    else:
        del draft.categories[category.number]
        summary = _file_again(draft, own) if own.any() else "."
    if own.any() and (draft.live_labels() == UNFILED).all():
        advice = Hint("To start again, run `webmine cluster --fresh`.")
        raise InputError(f"{category.name!r} holds all the pages.", advice)
    return f"Deleted {category.name!r}{summary}"


def _file_again(draft: Draft, own: np.ndarray) -> str:
    """By another query, else where they came from, else by a classifier. No other unit moves."""
    draft.labels[own], draft.how[own] = UNFILED, ""
    _send_home(draft, file_by_rules(draft, own))
    if (own & draft.waiting()).any():
        file_waiting(draft, own)
    aside = own & draft.within(lambda category: category.deleted)
    if not aside.any():
        return f" and filed its {draft.describe_units(own)} again."
    filed = f" and filed {draft.describe_units(own & ~aside)} again" * bool((own & ~aside).any())
    return f"{filed}. Set aside, for being like a deleted category: {draft.describe_units(aside)}."


def _send_home(draft: Draft, homeless: np.ndarray) -> None:
    """File each unit where it was before a query or a move took it, which the steps for undo remember.

    It stays unfiled if it has come or changed since, or if its category has been divided.
    """
    places = {(*unit, draft.current_digests[place]): place for place, unit in enumerate(draft.places)}
    sought = set(np.flatnonzero(homeless).tolist())
    with draft.collection.read() as connection:
        for state in earlier_states(connection, draft.id):
            if not sought or state["head"]["recipe"]["by"] != draft.recipe.by:
                break
            rows = {places.get((row.page_id, row.part, row.digest), UNFILED): row for row in state["filings"]}
            sought &= rows.keys()
            members: dict[int, dict[int, Filing]] = defaultdict(dict)
            for place, row in rows.items():
                if place != UNFILED and row.how in _BY_SUBJECT:
                    members[row.category][place] = row
            for earlier in state["categories"]:
                own = members[earlier.number]
                if taken := sought & own.keys():
                    sought -= taken
                    _give_back(draft, earlier, own, taken)


def _give_back(draft: Draft, earlier: Category, members: dict[int, Filing], taken: set[int]) -> None:
    """The members that stayed show what has become of the category: it may be merged or clustered anew."""
    heirs = {int(draft.labels[place]) for place in members if draft.how[place] in _BY_SUBJECT}
    if len(heirs) > 1:
        return
    number = heirs.pop() if heirs else _emptied(draft, earlier).number
    for place in taken:
        row = members[place]
        draft.labels[place], draft.how[place], draft.confidence[place] = number, row.how, row.confidence
        draft.digests[place] = row.digest


def _emptied(draft: Draft, earlier: Category) -> Category:
    """Find a category that lost all its pages, or make it again."""
    for category in draft.categories.values():
        if (name_key(category.name), category.deleted) == (name_key(earlier.name), earlier.deleted):
            return category
    same = draft.categories.get(earlier.number)
    is_empty = earlier.number not in draft.labels
    if same and is_empty and (same.origin, same.deleted) == (earlier.origin, earlier.deleted):
        return same  # renamed while it was empty
    number = unused_number(draft.categories.values()) if same else earlier.number
    draft.categories[number] = replace(earlier, number=number, queries=[], query_order=None)
    return draft.categories[number]


def _listed(categories: Iterable[Category]) -> str:
    return _joined([repr(category.name) for category in categories])


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
