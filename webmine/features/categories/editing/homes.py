"""Giving pages back to the categories that they were taken from, which the steps for undo remember."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from webmine.features.categories.categories import Category, How, name_key, unused_number
from webmine.features.categories.editing.draft import UNFILED, Draft
from webmine.features.categories.queries.steps import earlier_states
from webmine.features.categories.queries.taxonomy_changes import Filing
from webmine.store.database import Store

_BY_SUBJECT = (How.CLUSTERED, How.CLASSIFIED)


def send_home(store: Store, draft: Draft, homeless: np.ndarray) -> None:
    """File each unit where it was before a query or a move took it.

    It stays unfiled if it has come or changed since, or if its category has been divided.
    """
    assert draft.head is not None
    units = zip(
        draft.units.page_ids.tolist(), draft.units.parts.tolist(), draft.current_digests(), strict=True
    )
    places = {unit: place for place, unit in enumerate(units)}
    sought = set(np.flatnonzero(homeless).tolist())
    with store.read() as connection:
        for state in earlier_states(connection, draft.head.id):
            if not sought or state.recipe["by"] != draft.recipe.by:
                break
            rows = {places.get((row.page_id, row.part, row.digest), UNFILED): row for row in state.filings}
            sought &= rows.keys()
            members: dict[int, dict[int, Filing]] = defaultdict(dict)
            for place, row in rows.items():
                if place != UNFILED and row.how in _BY_SUBJECT:
                    members[row.category][place] = row
            for earlier in (Category(**values) for values in state.categories):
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
    if (
        same
        and (same.origin, same.deleted) == (earlier.origin, earlier.deleted)
        and same.number not in draft.labels
    ):
        return same  # renamed while it was empty
    number = unused_number(draft.categories.values()) if same else earlier.number
    draft.categories[number] = replace(earlier, number=number, queries=[], query_order=None)
    return draft.categories[number]
