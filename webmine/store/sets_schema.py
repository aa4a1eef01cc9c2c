"""Named sets of a collection's pages."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from webmine.store.schema import metadata

page_sets = Table(
    "page_sets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("origin", Text, nullable=False),  # how it was made, for people to read
    UniqueConstraint("collection", "name"),
    sqlite_autoincrement=True,
)

set_members = Table(
    "set_members",
    metadata,
    Column("set_id", ForeignKey("page_sets.id", ondelete="CASCADE"), primary_key=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True, index=True),
)
