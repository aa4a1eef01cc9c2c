"""Fill a store without a crawl."""

from webmine.pages.document import Document
from webmine.store.pages import save_pages
from webmine.store.prepared import prepare_page


def add_pages(store, collection, documents):
    """`documents` maps each URL to a text or a Document. Returns the page id of each URL."""
    prepared = [
        prepare_page(Document(document) if isinstance(document, str) else document, url)
        for url, document in documents.items()
    ]
    with store.write() as connection:
        return save_pages(connection, collection, prepared)
