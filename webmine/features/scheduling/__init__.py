"""Scrapyd nodes, the timetable and its webhooks."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.scheduling.job import parse_arguments
else:
    __getattr__ = import_on_use(__name__)
