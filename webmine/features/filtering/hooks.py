"""What the feature adds to the rest."""

from dataclasses import replace
from typing import TYPE_CHECKING

from webmine.crawling.hooks import opening

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@opening.register()
def _read_through_profile(run: "Run") -> None:
    if given := run.arguments.profile:
        from webmine.features.filtering import find_profile

        run.reading_options = replace(run.reading_options, profile=find_profile(given, run.store))
