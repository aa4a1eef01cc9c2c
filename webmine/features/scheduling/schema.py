"""What a timetable remembers."""

from sqlalchemy import Boolean, Column, Double, Integer, Table, Text

from webmine.store.schema import metadata

# Up to when each job of a timetable has been submitted, or left out.
timetable_marks = Table(
    "timetable_marks",
    metadata,
    Column("job", Text, primary_key=True),
    Column("until", Double, nullable=False),
)

# The runs whose webhooks may have to be called. A webhook's address is never stored.
webhook_calls = Table(
    "webhook_calls",
    metadata,
    Column("batch", Text, primary_key=True),  # how the ids of the run's Scrapyd jobs begin
    Column("is_submitted", Boolean, primary_key=True),
    Column("job", Text, nullable=False),
    Column("failure", Text),  # why it was not submitted
    Column("noted_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("try_at", Double),  # empty once it is dealt with
)
