"""Profiles of what a reader likes and does not, and pages seen through them."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.filtering.cli import filter_
    from webmine.features.filtering.stored import filter_stored
else:
    __getattr__ = import_on_use(__name__)
