"""Named profiles, kept as files in the store's directory, and stored pages seen through a profile."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from webmine.atomic import atomic_write
from webmine.errors import InputError, StoreError
from webmine.outcomes import NotRead
from webmine.pages.filter.profile import Profile
from webmine.pages.filter.profile_file import format_profile, read_profile
from webmine.store.database import Store
from webmine.store.pages import find_page, load_source

if TYPE_CHECKING:
    from webmine.pages.filter.showing import FilteredPage

_NAME = re.compile(r"\w(?:[\w -]{0,58}\w)?")


def list_profiles(store: Store) -> list[str]:
    paths = (store.directory / "profiles").glob("*.toml")
    return sorted((path.stem for path in paths if _NAME.fullmatch(path.stem)), key=str.casefold)


def load_profile(store: Store, name: str) -> Profile:
    if name not in (known := list_profiles(store)):
        saved = f" The saved ones are: {', '.join(known)}." if known else ""
        raise InputError(f"There is no profile {name!r}.{saved}")
    return read_profile(_path(store, name))


def save_profile(store: Store, name: str, profile: Profile) -> None:
    path = _path(store, name)
    try:
        with atomic_write(path) as draft:
            draft.write_text(format_profile(profile), encoding="utf-8", errors="replace")
    except OSError as error:
        raise StoreError(f"The profile cannot be saved as {path}: {error.strerror}.") from None


def filter_stored(store: Store, collection: str, url: str, profile: Profile) -> "FilteredPage":
    """From the page's source, or from its text if it was imported without one."""
    from webmine.pages.filter.showing import filter_page, filter_paragraphs

    with store.read() as connection:
        page, source = find_page(connection, collection, url), load_source(connection, collection, url)
    if page is None:
        raise InputError(f"The collection {collection!r} has no page {url}.")
    if source is None:
        return filter_paragraphs(page.title, re.split(r"\n\s*\n", page.text), profile)
    try:
        return filter_page(source.body, url, source.content_type, profile)
    except NotRead as error:
        raise InputError(f"{url} cannot be filtered ({error}).") from None


def _path(store: Store, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError("A profile's name is 1 to 60 letters, digits, spaces and hyphens.")
    return store.directory / "profiles" / f"{name}.toml"
