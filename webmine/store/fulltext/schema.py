"""The tables beside the full-text index, whose own tables differ by database (see fulltext/)."""

from sqlalchemy import Column, Double, ForeignKey, Table, Text

from webmine.store.schema import metadata

collection_words = Table(
    "collection_words",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("stemmer", Text, primary_key=True),
    # Sorted by code point, so that the words with one beginning are a range.
    Column("word", Text().with_variant(Text(collation="C"), "postgresql"), primary_key=True),
    sqlite_with_rowid=False,
)

# Pages of which every passage has its vector in passage_vectors.
embedded_pages = Table(
    "embedded_pages",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("embedded_at", Double, nullable=False),
    sqlite_with_rowid=False,
)

# Pages that an upgrade has yet to index. Opening the store empties it.
unindexed_pages = Table(
    "unindexed_pages",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
)
