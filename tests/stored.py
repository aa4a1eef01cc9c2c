"""Fill a store without a crawl."""

from webmine.library.prepare import prepare_page
from webmine.pages.document import Document
from webmine.store.pages import save_pages


def add_pages(store, collection, documents):
    """`documents` maps each URL to a text or a Document. Returns the page id of each URL."""
    prepared = [
        prepare_page(Document(document) if isinstance(document, str) else document, url)
        for url, document in documents.items()
    ]
    with store.write() as connection:
        return save_pages(connection, collection, prepared)
