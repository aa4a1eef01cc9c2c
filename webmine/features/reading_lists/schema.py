"""What a teacher says about a collection's keywords: their units, their order, and the tiers of results."""

from sqlalchemy import Column, Integer, Table, Text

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
)

# A tier that a person chose. It is kept by address, so that it outlasts the search that found the page.
tier_choices = Table(
    "tier_choices",
    metadata,
    Column("collection", Text, primary_key=True),
    Column("keyword_key", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("tier", Text, nullable=False),  # high, average, low or hidden
)
