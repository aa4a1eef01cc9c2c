"""The history of a collection. All that quotes a page is deleted with that page."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from webmine.store.schema import metadata

# Pages that a crawl has added or given another text or other fields, until its closing step compares them.
uncompared_pages = Table(
    "uncompared_pages",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("crawl_id", Integer, nullable=False),
    Column("is_judgment", Boolean, nullable=False),
    Column("earlier", LargeBinary),  # the page as it was, packed with its source; empty for a new page
)

page_versions = Table(
    "page_versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("replaced_at", Double, nullable=False),
    Column("text", LargeBinary, nullable=False),  # compressed
    Column("fields", JSON(none_as_null=True)),  # empty in versions that were kept without them
)

# One for each run that did the closing step, with or without news.
digests = Table(
    "digests",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False, index=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Column("at", Double, nullable=False),
    Column("is_first", Boolean, nullable=False),  # the collection had no pages before
    Column("failure", Text),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest_id", ForeignKey("digests.id", ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),  # a NewsKind
    Column("url", Text, nullable=False),
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), index=True),
    Column("keyword", Text),  # whose high tier the page entered or left
    Column("detail", Text),
    # Packed edits. For a new or gone page it is empty as long as the page has the text that it had then.
    Column("edits", LargeBinary),
    Index(None, "digest_id", "kind"),
)
