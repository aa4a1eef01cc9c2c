"""Searching and asking a collection, its sets, and the view of one page."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.explore.criteria import Criteria
    from webmine.features.explore.finding import UNANSWERED, count_matches, find, matching_ids
    from webmine.features.explore.links import way_back
    from webmine.features.explore.queries import conditions, suggestions
    from webmine.features.explore.sets import combine_sets, delete_set, list_sets, sample_set, save_set
    from webmine.features.explore.views.documents import forms_of, sandboxed, stored_page
else:
    __getattr__ = import_on_use(__name__)
