"""The tables of taxonomies. They hold all that a reader is shown, so that reading computes nothing."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from webmine.store.schema import metadata

taxonomies = Table(
    "taxonomies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("revision", Integer, nullable=False),  # rises with every change, so that none is overwritten
    Column("clustered", Integer, nullable=False),  # how many pages the last clustering saw
    Column("recipe", JSON, nullable=False),  # what that clustering was asked for
    Column("evaluation", JSON(none_as_null=True)),
    Column("classifier", JSON(none_as_null=True)),
    UniqueConstraint("collection", "name"),
    sqlite_autoincrement=True,
)

categories = Table(
    "categories",
    metadata,
    Column("taxonomy_id", ForeignKey("taxonomies.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("origin", Text, nullable=False),  # clustering, query or hand
    Column("named", Boolean, nullable=False),  # by the user
    Column("kept", Boolean, nullable=False),  # edited, so that a new clustering leaves it alone
    Column("deleted", Boolean, nullable=False),  # it still holds its pages, or it would form again
    Column("queries", JSON, nullable=False),  # new pages that match one are filed here
    Column("terms", JSON, nullable=False),
    Column("cohesion", Double),
    Column("distinctness", Double),
    Column("nearest", Integer),
    Column("language", Text),
    Column("query_order", JSON(none_as_null=True)),  # a number for each query; the highest wins a page
)

# What files new pages without reading the others. It is renewed whenever all pages are read.
taxonomy_centres = Table(
    "taxonomy_centres",
    metadata,
    Column("taxonomy_id", ForeignKey("taxonomies.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, nullable=False),  # of the taxonomy, when they were made
    Column("pages", Integer, nullable=False),  # that they were made from
    Column("data", LargeBinary, nullable=False),
)

# Part 0 is the page. Where pages are partitioned, its passages follow from 1.
filings = Table(
    "filings",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("taxonomy_id", ForeignKey("taxonomies.id", ondelete="CASCADE"), primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("category", Integer, nullable=False),
    Column("how", Text, nullable=False),  # clustered, classified, matched or moved
    Column("confidence", Double),  # of the classifier
    Column("typicality", Double, nullable=False),
    Column("x", Double, nullable=False),
    Column("y", Double, nullable=False),
    Column("digest", Text, nullable=False),  # of the page's text when it was filed
    Index(None, "taxonomy_id", "category", "part", "typicality", "page_id"),
)

# What undo needs, as compressed JSON. Once a step is undone, `before` holds what redo needs.
taxonomy_steps = Table(
    "taxonomy_steps",
    metadata,
    Column("taxonomy_id", ForeignKey("taxonomies.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("summary", Text, nullable=False),
    Column("before", LargeBinary, nullable=False),
    Column("undone", Boolean, nullable=False, server_default=false()),
)
