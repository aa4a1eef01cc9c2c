"""What the feature adds to the rest."""

from datetime import datetime
from typing import Any

from webmine.features.changes.exports import change_rows, changes_query, version_rows, versions_query
from webmine.files.writers import Rows, columns
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import TEMPLATE_FILTERS


@exported_table(80, columns("url change at added removed title detail run", {datetime: "at", int: "run"}))
def changes(export: Export) -> Rows:
    """The new, changed and gone pages of every run, with the text that was added and removed."""
    return change_rows(export.in_set(changes_query(export.collection.name)))


@exported_table(90, columns("url title replaced_at text fields", {datetime: "replaced_at", dict: "fields"}))
def versions(export: Export) -> Rows:
    """The earlier texts and fields of pages that have changed."""
    return version_rows(export.in_set(versions_query(export.collection.name)))


@TEMPLATE_FILTERS.register()
def _template_filters() -> dict[str, Any]:
    from webmine.features.changes import HEADINGS
    from webmine.text.differences.words import pieces_of, shortened

    return {"news_heading": HEADINGS.get, "pieces": pieces_of, "shortened": shortened}
