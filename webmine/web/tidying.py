"""Rename and remove, then write this node's report and digest again. The library only deletes them."""

from collections.abc import Sequence

from webmine.errors import StoreError
from webmine.library.housekeeping import collections, removing
from webmine.library.housekeeping.collections import Tidied
from webmine.library.housekeeping.local_files import report_path
from webmine.store.database import Store


def rename_collection(store: Store, collection: str, new: str) -> Tidied:
    """Rename a collection with all that it holds. Its crawls go on under the new name."""
    had_report = report_path(store, collection).exists()
    tidied = collections.rename_collection(store, collection, new)
    return _with_report(store, new.strip(), tidied) if had_report else tidied


def remove_pages(store: Store, collection: str, urls: Sequence[str] = (), *, site: str = "") -> Tidied:
    """Remove pages, or a site with its subdomains, for good. Crawls do not store them again."""
    had_report = report_path(store, collection).exists()
    tidied = removing.remove_pages(store, collection, urls, site=site)
    return _with_report(store, collection, tidied) if had_report else tidied


def _with_report(store: Store, collection: str, tidied: Tidied) -> Tidied:
    from webmine.web.reports.digest import write_digest
    from webmine.web.reports.report import write_report

    try:
        write_report(store, collection)
        write_digest(store, collection)
    except StoreError as error:
        tidied.notes.append(str(error))
    return tidied
