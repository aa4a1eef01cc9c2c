"""Renaming, removing, deleting and reading again."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.housekeeping.collections import delete_collection, list_collections
    from webmine.features.housekeeping.finishing import finish_interrupted, finish_tidying
    from webmine.features.housekeeping.local_files import (
        delete_files,
        digest_paths,
        file_stem,
        report_path,
        scans_folder,
    )
    from webmine.features.housekeeping.other_nodes import record_copy
    from webmine.features.housekeeping.queries.collections import NAMING_ARGUMENTS, collection_names
    from webmine.features.housekeeping.queries.removals import lift_removals, load_removals
    from webmine.features.housekeeping.queries.unfinished import erase_pages, note_unfinished
    from webmine.features.housekeeping.removed import Removed
    from webmine.features.housekeeping.removing import allow_again
    from webmine.features.housekeeping.reporting import remove_pages, rename_collection
    from webmine.features.housekeeping.schema import removals
    from webmine.features.housekeeping.uploads import abandoned_uploads, needed_folders, uploads_in
else:
    __getattr__ = import_on_use(__name__)
