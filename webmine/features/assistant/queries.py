"""The feature's SQL."""

from sqlalchemy import Connection, select

from webmine.address_keys import without_keys_of
from webmine.store.pages import find_page
from webmine.store.prepared import storable
from webmine.store.schema import pages
from webmine.store.summaries import PageFinder


def page_id_at(connection: Connection, collection: str, address: str) -> int | None:
    """The address may be a passage's, have its keys masked, or lack its beginning."""
    spellings = [storable(address), storable(address).partition("#")[0]]
    for url in spellings:
        if page := find_page(connection, collection, url):
            return int(page.id)
    stored = connection.execute(select(pages.c.url, pages.c.id).filter_by(collection=collection)).all()
    masked = (page_id for url, page_id in stored if without_keys_of([url], url) in spellings)
    return next(masked, None) or PageFinder(connection, collection).find(spellings[1])
