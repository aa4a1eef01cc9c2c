"""Trends over time, and correlations between categories and other values."""

from typing import TYPE_CHECKING

from webmine.registry import import_on_use

if TYPE_CHECKING:
    from webmine.features.trends.correlations import find_correlations
    from webmine.features.trends.trends import Trends, find_trends
else:
    __getattr__ = import_on_use(__name__)
