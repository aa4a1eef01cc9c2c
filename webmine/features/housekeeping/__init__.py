"""Renaming, removing, deleting and reading again."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.housekeeping.collections import (
        delete_collection,
        list_collections,
        rename_collection,
    )
    from webmine.features.housekeeping.files import (
        delete_files,
        digest_paths,
        file_stem,
        record_copy,
        report_path,
        scans_folder,
    )
    from webmine.features.housekeeping.finishing import finish_interrupted
    from webmine.features.housekeeping.queries import (
        NAMING_ARGUMENTS,
        lift_removals,
        load_removals,
        redirects_and_aliases,
        stored_among,
    )
    from webmine.features.housekeeping.removing import Removed, allow_again, find_address, remove_pages
    from webmine.features.housekeeping.schema import removals
    from webmine.features.housekeeping.uploads import abandoned_uploads, needed_folders, uploads_in
else:
    __getattr__ = import_on_use(__name__)
