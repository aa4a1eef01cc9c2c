"""The public Python API: these names, as docs/python.md describes them. All other modules may change."""

from webmine.errors import InputError, StoreError, WebmineError
from webmine.library.classify import classify_pages
from webmine.library.correlations import find_correlations
from webmine.library.criteria import Criteria
from webmine.library.edits import (
    create_category,
    delete_category,
    merge_categories,
    move_pages,
    rename_category,
    split_category,
    undo,
)
from webmine.library.evaluate import evaluate_taxonomy
from webmine.library.explore import find
from webmine.library.exporting import export_table
from webmine.library.importing import import_paths
from webmine.library.recipe import Recipe
from webmine.library.recommend import recommend
from webmine.library.sets import combine_sets, sample_set, save_set
from webmine.library.taxonomy import load_taxonomy
from webmine.library.topics import cluster_collection
from webmine.library.trends import find_trends
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import filter_html
from webmine.pages.reading import read_page
from webmine.store.database import Store
from webmine.web.report import write_report

__all__ = [
    "Criteria",
    "InputError",
    "NotRead",
    "Profile",
    "Recipe",
    "Store",
    "StoreError",
    "WebmineError",
    "classify_pages",
    "cluster_collection",
    "combine_sets",
    "create_category",
    "delete_category",
    "evaluate_taxonomy",
    "export_table",
    "filter_html",
    "find",
    "find_correlations",
    "find_trends",
    "import_paths",
    "load_taxonomy",
    "merge_categories",
    "move_pages",
    "read_page",
    "recommend",
    "rename_category",
    "sample_set",
    "save_set",
    "split_category",
    "undo",
    "write_report",
]
