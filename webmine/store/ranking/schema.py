"""What an embedding model has made of passages."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, LargeBinary, Table, Text

from webmine.store.schema import metadata

passage_vectors = Table(
    "passage_vectors",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("digest", BigInteger, primary_key=True),  # of the text that was embedded
    Column("vector", LargeBinary, nullable=False),  # one signed byte a dimension
    Index(None, "digest"),
)
