"""The public Python API: these names, as docs/python.md describes them. All other modules may change."""

from webmine.errors import InputError, StoreError, WebmineError
from webmine.library.checks import checked as _checked
from webmine.library.explore.correlations import find_correlations
from webmine.library.explore.criteria import Criteria
from webmine.library.explore.finding import find
from webmine.library.explore.sets import combine_sets, sample_set, save_set
from webmine.library.explore.trends import find_trends
from webmine.library.files.exporting import export_table
from webmine.library.files.frames import read_table
from webmine.library.files.importing import import_paths
from webmine.library.files.originals import save_originals
from webmine.library.housekeeping.collections import delete_collection, list_collections
from webmine.library.housekeeping.removing import allow_again
from webmine.library.search.recommend import recommend
from webmine.library.taxonomy.classify import classify_pages
from webmine.library.taxonomy.editing.edits import (
    create_category,
    delete_category,
    merge_categories,
    move_pages,
    redo,
    rename_category,
    split_category,
    undo,
)
from webmine.library.taxonomy.evaluate import evaluate_taxonomy
from webmine.library.taxonomy.loading import load_taxonomy
from webmine.library.taxonomy.recipe import Recipe
from webmine.library.taxonomy.topics import cluster_collection
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import filter_html
from webmine.pages.reading import read_page
from webmine.store.database import Store
from webmine.web.reports.report import write_report
from webmine.web.tidying import remove_pages, rename_collection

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
