"""What the feature adds to the rest."""

from typing import TYPE_CHECKING

from webmine.crawling.hooks import closing_step

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@closing_step("report", order=90)
def _write_report(run: "Run") -> None:
    from webmine.features.report import write_report

    if run.counts or not run.failure:
        run.summary.append(f"Report: {write_report(run.collection)}")
