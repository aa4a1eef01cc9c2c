"""Bringing pages in, and taking them out."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.transfer.exporting import export_table, read_table
    from webmine.features.transfer.importing import Imported, import_at, import_paths
    from webmine.features.transfer.markdown import page_markdown, titled_blocks
    from webmine.features.transfer.originals import save_originals
    from webmine.features.transfer.queries import outlined_page
else:
    __getattr__ = import_on_use(__name__)
