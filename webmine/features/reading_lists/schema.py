"""What a teacher says about a collection's keywords: their units, names and notes, and what to read."""

from sqlalchemy import JSON, Column, Integer, Table, Text

from webmine.store.schema import metadata

# A keyword of a first-release store has no row until a syllabus is next given.
syllabus_topics = Table(
    "syllabus_topics",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("keyword_key", Text, primary_key=True),
    Column("unit", Text, nullable=False),  # empty outside any unit
    Column("position", Integer, nullable=False),
    Column("keyword", Text),  # as it was typed, until a search holds that
    Column("other_names", JSON(none_as_null=True)),
    Column("note", Text),
)

# A tier that a person chose. It is kept by address, so that it outlasts the search that found the page.
# A page has either one row without an anchor, or one for each chosen section.
tier_choices = Table(
    "tier_choices",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("keyword_key", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("anchor", Text, primary_key=True),
    Column("tier", Text, nullable=False),  # high, average, low or hidden
    Column("earlier_tier", Text),  # the choice that hiding replaced
    Column("position", Integer),  # among the topic's high readings, once one of them was moved
)

# Readings that were typed in by hand.
added_books = Table(
    "added_books",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("keyword_key", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("part", Text, nullable=False),  # such as "Chapter 3"
    Column("url", Text, nullable=False),
    Column("minutes", Integer),
    Column("position", Integer),
)
