"""One self-contained HTML report for a collection."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.report.report import render_report, write_report
else:
    __getattr__ = import_on_use(__name__)
