"""What the user has removed from a collection."""

from sqlalchemy import Boolean, Column, Table, Text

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
