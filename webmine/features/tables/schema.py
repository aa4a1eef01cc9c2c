"""What sites list: a table for each listing, its rows, and their history."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, Table, Text

from webmine.store.schema import metadata

listings = Table(
    "listings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("learnt", JSON, nullable=False),  # see learning.py
    Column("fields", JSON, nullable=False),  # see listing.py; a field keeps its place for good
    sqlite_autoincrement=True,
)

items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("listing_id", ForeignKey("listings.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("key", Text, nullable=False),
    Column("url", Text),
    Column("listed_on", Text, nullable=False),
    Column("page_id", ForeignKey("pages.id", ondelete="SET NULL"), index=True),  # that lists it
    Column("own_page_id", ForeignKey("pages.id", ondelete="SET NULL"), index=True),
    Column("first_seen", Double, nullable=False),
    Column("gone_at", Double),
    Column("cells", JSON, nullable=False),  # by each field's place, what the screen sorts and filters by
    Column("written", JSON, nullable=False),  # by each field's name, the value as the site gives it
    Column("joined", JSON, nullable=False),  # how its own page was read, then the fields that it gave
    sqlite_autoincrement=True,
)

item_changes = Table(
    "item_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", ForeignKey("items.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("run_id", ForeignKey("runs.id", ondelete="SET NULL"), index=True),
    Column("at", Double, nullable=False),
    Column("change", Text, nullable=False),  # new, changed or gone
    Column("field", Text),
    Column("written", JSON(none_as_null=True)),  # the old value and the new
    sqlite_autoincrement=True,
)

# A feed is not stored as a page, and shows only its latest entries. These are all that it has shown.
feed_entries = Table(
    "feed_entries",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("feed", Text, nullable=False),
    Column("url", Text, nullable=False),  # at which its page is stored
    Column("position", Integer, nullable=False),
    Column("written", JSON, nullable=False),
)
