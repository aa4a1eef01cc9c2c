"""Starting crawls and imports in the workbench, and following their runs."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.jobs.crawl_summary import EXAMPLES, Change, Focus, Unread
    from webmine.features.jobs.jobs import Jobs
    from webmine.features.jobs.uploads import MAX_UPLOAD_BYTES, upload_name
else:
    __getattr__ = import_on_use(__name__)
