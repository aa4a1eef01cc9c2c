"""Named filter profiles, which all collections and nodes share."""

from sqlalchemy import Column, Double, Table, Text

from webmine.store.schema import metadata

profiles = Table(
    "profiles",
    metadata,
    Column("name", Text, primary_key=True),
    Column("toml", Text),  # empty once it is deleted, so that an old file on some node stays deleted too
    Column("saved_at", Double, nullable=False),  # by the node's clock, as it is compared with files' times
)
