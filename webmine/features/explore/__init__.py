"""Searching and asking a collection, its sets, and the view of one page."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.explore.criteria import TIERS, Criteria, conditions
    from webmine.features.explore.finding import count_matches, find, matching_ids
    from webmine.features.explore.sandbox import sandboxed
    from webmine.features.explore.sets import combine_sets, list_sets, sample_set, save_set
    from webmine.features.explore.views.documents import forms_of, stored_page
    from webmine.features.explore.way_back import way_back
    from webmine.store.summaries import (
        among,
        count_gone,
        count_languages,
        crawled_collections,
        load_page,
        load_summaries,
    )
else:
    __getattr__ = import_on_use(__name__)
