"""Profiles of what a reader likes and does not, and pages seen through them."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.filtering.cli import filter_
    from webmine.features.filtering.profiles import (
        delete_profile,
        find_profile,
        is_profile_name,
        list_profiles,
        load_profile,
        save_profile,
    )
else:
    __getattr__ = import_on_use(__name__)
