"""A stored page seen through a profile."""

import re

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.showing import FilteredPage, filter_page, filter_paragraphs
from webmine.store.database import Collection
from webmine.store.pages import find_page, load_source


def filter_stored(collection: Collection, url: str, profile: Profile) -> FilteredPage:
    """From the page's source, or from its text if it was imported without one."""
    with collection.read() as connection:
        page = find_page(connection, collection.name, url)
        source = load_source(connection, collection.name, url)
    if page is None:
        raise InputError(f"The collection {collection.name!r} has no page {url}.")
    if source is None:
        return filter_paragraphs(page.title, re.split(r"\n\s*\n", page.text), profile)
    try:
        return filter_page(source.body, url, source.content_type, profile)
    except NotRead as error:
        raise InputError(f"{url} cannot be filtered ({error}).") from None
