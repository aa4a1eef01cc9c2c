"""Starting crawls and imports from the workbench or a program, and following their runs."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.jobs.from_python import crawl
else:
    __getattr__ = import_on_use(__name__)
