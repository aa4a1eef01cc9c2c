"""The tables of judgments' citations."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from webmine.store.schema import metadata

# A judgment's own citations, then those of the cases that it cites.
citations = Table(
    "citations",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("citation", Text, nullable=False),  # empty for a case that is only named
    Column("is_own", Boolean, nullable=False),
    Column("parallel", Text, nullable=False),  # the first of the citations that the text gives together
    Column("name", Text, nullable=False),
    Column("sentence", Text, nullable=False),
    Column("main_citation", Text, nullable=False),  # the same for all the citations of one case
    Column("cited_id", ForeignKey("pages.id", ondelete="SET NULL"), index=True),
)

# The judgments of which a collection has several files.
judgment_copies = Table(
    "judgment_copies",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("judgment", Integer, nullable=False),  # a number that the files of one judgment share
)

# Judgments that were saved since their collection was last linked.
unlinked_judgments = Table(
    "unlinked_judgments",
    metadata,
    Column("page_id", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
)
