"""When each page changed, for the mirror and for exports of what is new."""

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, Table, Text

from webmine.store.schema import metadata

# A row each time that a page is added, changes, goes, returns or is deleted. It outlasts the page, so that
# an index can be told to forget it, and holds nothing of the text but hashes.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("page_id", Integer, nullable=False),
    Column("at", Double, nullable=False),
    # The page as it was until then. Both are empty if it was not stored, or gone.
    Column("address", Text),  # only the site, once that is removed
    Column("passages", LargeBinary),  # see revising.py
    Index(None, "collection", "at"),
    Index(None, "page_id", "at"),
)
