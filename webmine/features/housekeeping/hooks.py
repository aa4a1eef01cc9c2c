"""What the feature adds to the rest."""

from typing import TYPE_CHECKING

from webmine.crawling.hooks import opening, tidying

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@opening.register()
def _leave_out_removed(run: "Run") -> None:
    from webmine.features.housekeeping import Removed

    removed = run.write_now(Removed, run.collection.name)  # it cannot grow while the crawl runs
    run.is_removed, run.is_site_removed = removed.__contains__, removed.has_site_of


@tidying.register()
def _tidy_after_deleted_pages(run: "Run") -> None:
    from webmine.features.housekeeping import finish_tidying

    run.summary += finish_tidying(run.collection, renews_analyses=False)
