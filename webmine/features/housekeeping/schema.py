"""What the user has removed, and the nodes that have copies of a report."""

from sqlalchemy import Boolean, Column, Double, Table, Text

from webmine.store.schema import metadata

# A page has a row for its own address, and one for each that led to it.
removals = Table(
    "removals",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("address", Text, primary_key=True),
    Column("is_site", Boolean, primary_key=True),
    Column("name", Text, nullable=False),  # the page's own address, or the site
)

# Only in a shared database. A row outlasts its collection until that node has deleted its copy.
report_copies = Table(
    "report_copies",
    metadata,
    Column("machine", Text, primary_key=True),
    Column("folder", Text, primary_key=True),
    Column("name", Text, primary_key=True),  # the collection's, when the report was written
    Column("stale_at", Double),
)
