"""What the feature adds to the rest."""

from pathlib import Path
from typing import TYPE_CHECKING

from webmine.crawling.hooks import opening, tidying
from webmine.features.housekeeping.finishing import finish_interrupted, finish_tidying
from webmine.features.housekeeping.removing import Removed
from webmine.store.hooks import derived_files, store_opened

if TYPE_CHECKING:
    from webmine.crawling.run import Run
    from webmine.store.database import Collection

store_opened.register()(finish_interrupted)


@derived_files.register()
def _unfinished_scans(collection: "Collection") -> list[Path]:
    from webmine.crawling.workers.pool import unfinished_scans

    return [unfinished_scans(collection)]


@opening.register()
def _leave_out_removed(run: "Run") -> None:
    removed = run.write_now(Removed, run.collection.name)  # it cannot grow while the crawl runs
    run.is_removed, run.is_site_removed = removed.__contains__, removed.has_site_of


@tidying.register()
def _tidy_after_deleted_pages(run: "Run") -> None:
    run.summary += finish_tidying(run.collection, renews_analyses=False)
