"""Stored pages seen through a profile, and the guard against overwriting one from a form."""

import re
from typing import TYPE_CHECKING

from webmine.errors import InputError
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.store.database import Collection, Store
from webmine.store.pages import find_page, load_source
from webmine.store.profiles import list_profiles, saved_profiles
from webmine.text.stamps import stamp_of

if TYPE_CHECKING:
    from webmine.pages.filter.showing import FilteredPage


def profile_stamp(store: Store, name: str) -> str:
    """Return a mark that changes whenever the profile does."""
    return stamp_of(f"{name}\n{saved_profiles(store).get(name)}")


def refuse_overwriting(store: Store, name: str, seen: str) -> None:
    """Raise if saving under the name would replace a profile, unless its stamp is the one `seen`."""
    saved = list_profiles(store)
    alike = [name] if name in saved else [other for other in saved if other.casefold() == name.casefold()]
    if alike and (alike[0] != name or profile_stamp(store, name) != seen):
        raise InputError(
            f"There is already a profile {alike[0]!r}, and this form was not showing it as it is now. "
            "Choose another name, or open that profile to change it."
        )


def filter_stored(collection: Collection, url: str, profile: Profile) -> "FilteredPage":
    """From the page's source, or from its text if it was imported without one."""
    from webmine.pages.filter.showing import filter_page, filter_paragraphs

    with collection.read() as connection:
        page, source = (
            find_page(connection, collection.name, url),
            load_source(connection, collection.name, url),
        )
    if page is None:
        raise InputError(f"The collection {collection.name!r} has no page {url}.")
    if source is None:
        return filter_paragraphs(page.title, re.split(r"\n\s*\n", page.text), profile)
    try:
        return filter_page(source.body, url, source.content_type, profile)
    except NotRead as error:
        raise InputError(f"{url} cannot be filtered ({error}).") from None
