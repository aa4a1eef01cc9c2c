"""What the feature adds to the rest."""

from webmine.features.cases.linking import link_judgments
from webmine.files.writers import Rows, columns
from webmine.toolkit.exports import Export, exported_table


@exported_table(70, columns("url citation cited_url name sentence main_citation"))
def citations(export: Export) -> Rows:
    """Each case that a judgment cites, with the sentence and the stored judgment."""
    from webmine.features.cases.law import cited_in

    link_judgments(export.collection)  # a crawl that was killed has not done it
    return export.in_set(cited_in(export.collection.name, gone=export.gone))
