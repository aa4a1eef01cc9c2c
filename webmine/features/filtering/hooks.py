"""What the feature adds to the rest."""

from dataclasses import replace
from typing import TYPE_CHECKING

from webmine.crawling.hooks import opening
from webmine.store.database import Store
from webmine.store.hooks import store_copying

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@opening.register()
def _read_through_profile(run: "Run") -> None:
    if given := run.arguments.profile:
        from webmine.store.profiles import find_profile

        run.reading_options = replace(run.reading_options, profile=find_profile(given, run.store))


@store_copying.register()
def _take_in_files(store: Store) -> None:
    from webmine.store.profiles import list_profiles

    list_profiles(store)  # it stores those that are only files
