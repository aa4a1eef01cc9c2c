"""What the feature adds to the rest."""

from pathlib import Path
from typing import TYPE_CHECKING

from webmine.crawling.hooks import closing_step
from webmine.features.housekeeping import report_path
from webmine.store import hooks
from webmine.store.database import Collection

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@closing_step("report", order=90)
def _write_report(run: "Run") -> None:
    from webmine.features.report import write_report

    if run.counts or not run.failure:
        run.summary.append(f"Report: {write_report(run.collection)}")


@hooks.derived_files.register()
def _reports(collection: Collection) -> list[Path]:
    """The report, and the files beside it that share its stem."""
    report = report_path(collection)
    return [report, *report.parent.glob(f"{report.stem}.*")]


@hooks.publishing.register()
def _write_report_again(collection: Collection) -> None:
    from webmine.features.report import write_report

    write_report(collection)
