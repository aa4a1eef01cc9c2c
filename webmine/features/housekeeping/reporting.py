"""Rename and remove, then write this node's report and digest again. The library only deletes them."""

from collections.abc import Sequence

from webmine.errors import StoreError
from webmine.features.housekeeping import collections, removing
from webmine.features.housekeeping.collections import Tidied
from webmine.features.housekeeping.local_files import report_path
from webmine.store.database import Collection


def rename_collection(collection: Collection, new: str) -> Tidied:
    """Rename a collection with all that it holds. Its crawls go on under the new name."""
    had_report = report_path(collection).exists()
    tidied = collections.rename_collection(collection, new)
    return _with_report(Collection(collection.store, new.strip()), tidied) if had_report else tidied


def remove_pages(collection: Collection, urls: Sequence[str] = (), *, site: str = "") -> Tidied:
    """Remove pages, or a site with its subdomains, for good. Crawls do not store them again."""
    had_report = report_path(collection).exists()
    tidied = removing.remove_pages(collection, urls, site=site)
    return _with_report(collection, tidied) if had_report else tidied


def _with_report(collection: Collection, tidied: Tidied) -> Tidied:
    from webmine.features.changes import write_digest
    from webmine.features.report import write_report

    try:
        write_report(collection)
        write_digest(collection)
    except StoreError as error:
        tidied.notes.append(str(error))
    return tidied
