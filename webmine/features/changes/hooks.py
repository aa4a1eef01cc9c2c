"""What the feature adds to the rest."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from webmine.crawling.hooks import closing_step, opening
from webmine.errors import InputError
from webmine.features.changes.exports import change_rows, changes_query, version_rows, versions_query
from webmine.features.changes.uncompared import forget_past, note_added, note_replaced
from webmine.features.housekeeping import digest_paths
from webmine.files.writers import Rows, columns
from webmine.store import hooks
from webmine.store.database import Collection
from webmine.toolkit.exports import Export, exported_table
from webmine.toolkit.layout import TEMPLATE_FILTERS

if TYPE_CHECKING:
    from webmine.crawling.run import Run


@exported_table(80, columns("url change at added removed title detail run", {datetime: "at", int: "run"}))
def changes(export: Export) -> Rows:
    """The new, changed and gone pages of every run, with the text that was added and removed."""
    return change_rows(export.in_set(changes_query(export.collection.name)))


@exported_table(90, columns("url title replaced_at text fields", {datetime: "replaced_at", dict: "fields"}))
def versions(export: Export) -> Rows:
    """The earlier texts and fields of pages that have changed."""
    return version_rows(export.in_set(versions_query(export.collection.name)))


@TEMPLATE_FILTERS.register()
def _template_filters() -> dict[str, Any]:
    from webmine.features.changes import HEADINGS
    from webmine.text.differences.words import pieces_of, shortened

    return {"news_heading": HEADINGS.get, "pieces": pieces_of, "shortened": shortened}


@opening.register()
def _check_setting(run: "Run") -> None:
    typed = str(run.crawler.settings["WEBMINE_VERSIONS"]).strip()
    if not typed.isdecimal() or len(typed) > 9:
        raise InputError(f"WEBMINE_VERSIONS must be a whole number, 0 or more, not {typed!r}.")


@closing_step("search for gone pages", order=10, needs_pages=False)
def _mark_gone(run: "Run") -> None:
    from webmine.features.changes.closing import mark_gone

    mark_gone(run)


@closing_step("search for changes", order=40, needs_pages=False)
def _note_pages(run: "Run") -> None:
    from webmine.features.changes.closing import note_pages

    note_pages(run)


@closing_step("digest", order=70, needs_pages=False)
def _finish_digest(run: "Run") -> None:
    from webmine.features.changes.closing import finish_digest

    finish_digest(run)


hooks.crawl_adds.register()(note_added)
hooks.crawl_replaces.register()(note_replaced)
hooks.pages_withdrawn.register()(forget_past)
hooks.derived_files.register()(digest_paths)


@hooks.publishing.register()
def _write_digest_again(collection: Collection) -> None:
    from webmine.features.changes import write_digest

    write_digest(collection)
