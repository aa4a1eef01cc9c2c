"""The public Python API: these names, as docs/python.md describes them. All other modules may change."""

from webmine.checks import checked as _checked
from webmine.errors import InputError, StoreError, WebmineError
from webmine.features.categories import (
    Recipe,
    classify_pages,
    cluster_collection,
    create_category,
    delete_category,
    evaluate_taxonomy,
    load_taxonomy,
    merge_categories,
    move_pages,
    redo,
    rename_category,
    split_category,
    undo,
)
from webmine.features.explore import Criteria, combine_sets, find, sample_set, save_set
from webmine.features.housekeeping import (
    allow_again,
    delete_collection,
    list_collections,
    remove_pages,
    rename_collection,
)
from webmine.features.reading_lists import recommend
from webmine.features.report import write_report
from webmine.features.transfer import export_table, import_paths, read_table, save_originals
from webmine.features.trends import find_correlations, find_trends
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import filter_html
from webmine.pages.reading import read_page
from webmine.store.database import Store

__all__ = [
    "Criteria",
    "InputError",
    "NotRead",
    "Profile",
    "Recipe",
    "Store",
    "StoreError",
    "WebmineError",
    "allow_again",
    "classify_pages",
    "cluster_collection",
    "combine_sets",
    "create_category",
    "delete_category",
    "delete_collection",
    "evaluate_taxonomy",
    "export_table",
    "filter_html",
    "find",
    "find_correlations",
    "find_trends",
    "import_paths",
    "list_collections",
    "load_taxonomy",
    "merge_categories",
    "move_pages",
    "read_page",
    "read_table",
    "recommend",
    "redo",
    "remove_pages",
    "rename_category",
    "rename_collection",
    "sample_set",
    "save_originals",
    "save_set",
    "split_category",
    "undo",
    "write_report",
]

# These make the collection, or look for it themselves, as it may have no page left.
_ANY_COLLECTION = ("import_paths", "rename_collection", "delete_collection", "allow_again")

# Every name above checks its arguments by their annotations, so a new one needs only its line in the list.
for _name in __all__:
    _public = globals()[_name]
    if not (isinstance(_public, type) and issubclass(_public, Exception)):
        globals()[_name] = _checked(_public, may_create=_name in _ANY_COLLECTION)
