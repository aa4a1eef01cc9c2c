"""What the feature adds to the rest."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from webmine.crawling.hooks import closing_step
from webmine.features.cases.linking import link_judgments
from webmine.features.cases.queries import cited_in, save_citations, unlink_citing
from webmine.files.writers import Rows, columns
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import REPORT_SECTIONS, ReportSection

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@exported_table(70, columns("url citation cited_url name sentence main_citation"))
def citations(export: Export) -> Rows:
    """Each case that a judgment cites, with the sentence and the stored judgment."""
    link_judgments(export.collection)  # a crawl that was killed has not done it
    return export.in_set(cited_in(export.collection.name, gone=export.gone))


@REPORT_SECTIONS.register(40)
def _report_sections(collection: Collection) -> Iterator[ReportSection]:
    from webmine.features.cases import case_law

    if law := case_law(collection):
        yield ReportSection("cases", "Cases", "cases/report.html", law)


@closing_step("linking of judgments", order=30)
def _link_judgments(run: "Run") -> None:
    link_judgments(run.collection)


hooks.pages_saved.register()(save_citations)
hooks.pages_withdrawn.register()(unlink_citing)
hooks.renewing.register()(link_judgments)
