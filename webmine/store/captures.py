"""How old a stored page's content is, so that an older capture from a web archive does not replace it."""

import math

from sqlalchemy import Connection, func, select

from webmine.outcomes import Outcome
from webmine.store.prepared import CAPTURED_AT
from webmine.store.schema import frontier, pages, sources


def last_captured(connection: Connection, collection: str, url: str) -> float:
    """When the site is last known to have given what is stored. 0 if nothing is."""
    reading = connection.scalar(select(sources.c.reading).filter_by(collection=collection, url=url)) or {}
    page = connection.execute(
        select(pages.c.id, pages.c.stored_at).filter_by(collection=collection, url=url)
    ).first()
    if page is None:
        return float(reading.get(CAPTURED_AT, 0))
    confirmed = select(func.max(frontier.c.fetched_at)).filter_by(page_id=page.id, outcome=Outcome.OK)
    # Whole seconds, as archives give them.
    fetched_at = math.floor(connection.scalar(confirmed) or 0)
    return float(max(fetched_at, reading.get(CAPTURED_AT, fetched_at or math.floor(page.stored_at))))
