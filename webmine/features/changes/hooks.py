"""What the feature adds to the rest."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webmine.crawling.hooks import closing_step, opening
from webmine.errors import InputError
from webmine.features.changes.news import HEADINGS
from webmine.features.changes.queries.reading import change_rows, version_rows
from webmine.features.changes.queries.saving import forget_past, note_added, note_replaced
from webmine.features.housekeeping import digest_paths
from webmine.files.writers import Rows, columns
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import TEMPLATE_FILTERS

if TYPE_CHECKING:
    from webmine.crawling.run import Run
    from webmine.features.changes.queries.closing import Closing


@exported_table(80, columns("url change at added removed title detail run", {datetime: "at", int: "run"}))
def changes(export: Export) -> Rows:
    """The new, changed and gone pages of every run, with the text that was added and removed."""
    return change_rows(export)


@exported_table(90, columns("url title replaced_at text fields", {datetime: "replaced_at", dict: "fields"}))
def versions(export: Export) -> Rows:
    """The earlier texts and fields of pages that have changed."""
    return version_rows(export)


@TEMPLATE_FILTERS.register()
def _template_filters() -> dict[str, Any]:
    from webmine.text.differences.words import pieces_of, shortened

    return {"news_heading": HEADINGS.get, "pieces": pieces_of, "shortened": shortened}


@opening.register()
def _check_setting(run: "Run") -> None:
    typed = str(run.crawler.settings["WEBMINE_VERSIONS"]).strip()
    if not typed.isdecimal() or len(typed) > 9:
        raise InputError(f"WEBMINE_VERSIONS must be a whole number, 0 or more, not {typed!r}.")


@closing_step("search for gone pages", order=10, needs_pages=False)
def _mark_gone(run: "Run") -> None:
    from webmine.features.changes.queries.closing import mark_gone

    with run.collection.write() as connection:
        mark_gone(connection, _closing(run))


@closing_step("search for changes", order=40, needs_pages=False)
def _note_changes(run: "Run") -> None:
    """Pages are compared in the worker processes, as they were read."""
    from webmine.features.changes.noting import note_changes

    versions = run.crawler.settings.getint("WEBMINE_VERSIONS")
    note_changes(_closing(run), versions, run.submit)


@closing_step("digest", order=70, needs_pages=False)
def _finish_digest(run: "Run") -> None:
    from webmine.features.changes.noting import finish_digest

    digest = finish_digest(_closing(run), run.failure)
    if digest and (digest.has_news or not digest.is_first) and (path := _write_digest(run.collection)):
        run.summary.append(f"Digest ({digest.summary}): {path}")


def _closing(run: "Run") -> "Closing":
    from webmine.features.changes.queries.closing import Closing

    return Closing(run.collection, run.run_id, run.crawl.id, run.crawl.round)


@hooks.publishing.register()
def _write_digest(collection: Collection) -> Path | None:
    from webmine.features.changes.digest_files import write_digest

    return write_digest(collection)


hooks.crawl_adds.register()(note_added)
hooks.crawl_replaces.register()(note_replaced)
hooks.pages_withdrawn.register()(forget_past)
hooks.derived_files.register()(digest_paths)
