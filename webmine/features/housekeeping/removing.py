"""Remove pages or a whole site from a collection, and allow them again."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import Connection, select, union

from webmine.errors import InputError
from webmine.features.categories import taxonomies_holding
from webmine.features.housekeeping import local_files
from webmine.features.housekeeping.collections import Tidied, idle_size, leave_for_finishing
from webmine.features.housekeeping.finishing import finish_interrupted, finish_tidying
from webmine.features.housekeeping.queries import removals
from webmine.features.housekeeping.queries.removals import Removal
from webmine.features.housekeeping.removed import is_on_site, key_of, site_named
from webmine.features.housekeeping.uploads import uploads_holding
from webmine.store.database import Collection, Store
from webmine.store.schema import crawls, frontier, pages, sources


def remove_pages(collection: Collection, urls: Sequence[str] = (), *, site: str = "") -> Tidied:
    """Remove the pages, and the site with its subdomains, for good. Crawls do not store them again.

    If one of them is not in the collection, InputError is raised and nothing is removed.
    """
    finish_interrupted(collection.store)
    with collection.write() as connection:
        idle_size(connection, collection.name)
        named, on_site = _targets(connection, collection.name, urls, site)
        by_address = {url: Removal(url, is_site=False) for url in named}
        for address, url in removals.other_addresses(connection, collection.name, named).items():
            by_address[address] = by_address[url]
        addresses = list(by_address)
        if site:
            on_site += removals.other_addresses(connection, collection.name, on_site)
            by_address[site_named(site)] = Removal(site_named(site), is_site=True)
        stored = {*named, *on_site} & _stored_urls(connection, collection.name)
        files = uploads_holding(collection.store, connection, collection.name, stored)
        files += _scan_files(collection.store, connection, collection.name, {*addresses, *on_site})
        taxonomy_ids = taxonomies_holding(connection, collection.name, {*named, *on_site})
        removals.add_removals(connection, collection.name, by_address)
        removals.delete_addresses(connection, collection.name, on_site, keep_in_frontier=False)
        removals.delete_addresses(connection, collection.name, addresses, keep_in_frontier=True)
        notes = leave_for_finishing(collection.store, connection, collection.name, files, taxonomy_ids)
    return Tidied(len(stored), notes + finish_tidying(collection))


def count_removable(collection: Collection, urls: Sequence[str] = (), *, site: str = "") -> int:
    """How many pages `remove_pages` would remove. It raises the same errors."""
    with collection.write() as connection:
        idle_size(connection, collection.name)
        named, on_site = _targets(connection, collection.name, urls, site)
        return len({*named, *on_site} & _stored_urls(connection, collection.name))


def list_removed(collection: Collection) -> list[Removal]:
    with collection.read() as connection:
        return list(dict.fromkeys(removals.load_removals(connection, collection.name).values()))


def allow_again(collection: Collection, names: Sequence[str]) -> int:
    """Let the next crawl store removed pages or sites again. Returns how many were on the list."""
    with collection.write() as connection:
        removed = removals.load_removals(connection, collection.name)
        finder = _Finder(address for address, removal in removed.items() if not removal.is_site)
        sites = {removal.name for removal in removed.values() if removal.is_site}
        lifted = set()
        for typed in names:
            if address := finder.find(typed):
                lifted.add(removed[address].name)
            elif "/" not in _bare(typed) and (site := site_named(typed)) in sites:
                lifted.add(site)
            else:
                whole = [
                    f"The whole site {site} is: allow that." for site in sites if is_on_site(typed, site)
                ]
                hint = next(iter(whole), "`webmine allow` lists what is.")
                raise InputError(f"{typed} is not among the removed pages of {collection.name!r}. {hint}")
        removals.lift_removals(connection, collection.name, lifted)
    return len(lifted)


def _targets(
    connection: Connection, collection: str, urls: Sequence[str], site: str
) -> tuple[list[str], list[str]]:
    """The stored addresses of the named pages and scans, and every known address on the site."""
    if not urls and not site:
        raise InputError("Name the pages to remove by their addresses, or a whole site.")
    stored = list(_stored_urls(connection, collection))
    finder = _Finder(stored)
    found = {typed: finder.find(typed) for typed in urls}
    if None in found.values():
        leading = removals.other_addresses(connection, collection, stored)
        finder = _Finder(leading)
        found = {typed: url or leading.get(finder.find(typed) or "") for typed, url in found.items()}
    if unknown := [typed for typed, url in found.items() if url is None]:
        more = f" (and {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
        hint = " For a whole site, use --site." if "/" not in _bare(unknown[0]) else ""
        raise InputError(f"{collection!r} has no page {unknown[0]}{more}, so nothing was removed.{hint}")
    on_site = []
    if site:
        name = site_named(site)
        on_site = [url for url in removals.known_addresses(connection, collection) if is_on_site(url, name)]
        if not on_site:
            raise InputError(f"{collection!r} has nothing from the site {name}, so nothing was removed.")
    return list(dict.fromkeys(filter(None, found.values()))), on_site


def _stored_urls(connection: Connection, collection: str) -> set[str]:
    """The addresses of the pages, and of the scans that have no page yet."""
    queries = (select(table.c.url).filter_by(collection=collection) for table in (pages, sources))
    return set(connection.scalars(union(*queries)))


def _scan_files(store: Store, connection: Connection, collection: str, urls: set[str]) -> list[Path]:
    """An archive's scans are named by their numbers."""
    numbered = select(frontier.c.url, frontier.c.number).join_from(frontier, crawls)
    rows = connection.execute(
        numbered.where(crawls.c.collection == collection, frontier.c.number.is_not(None))
    )
    folder = local_files.scans_folder(Collection(store, collection))
    return [folder / f"{number}.pdf" for url, number in rows if url in urls]


class _Finder:
    """Finds an address that was typed without its scheme, `www.` or last slash, or as the path of a file.

    A part of an address finds nothing, since a wrong guess would remove the wrong page.
    """

    def __init__(self, addresses: Iterable[str]) -> None:
        self._exact = set(addresses)
        self._by_spelling: dict[str, list[str]] = {}

    def find(self, typed: str) -> str | None:
        typed = typed.strip()
        for spelling in (typed, key_of(typed)):
            if spelling in self._exact:
                return spelling
        may_be_path = typed and "://" not in typed and "\0" not in typed
        if may_be_path and (file := Path(typed).resolve().as_uri()) in self._exact:
            return file
        if not self._by_spelling:
            for address in sorted(self._exact):
                self._by_spelling.setdefault(_bare(address), []).append(address)
        found = self._by_spelling.get(_bare(typed), [])
        if len(found) > 1:
            raise InputError(f"{typed} could be {found[0]} or {found[1]}. Give the whole address.")
        return found[0] if found else None


def _bare(address: str) -> str:
    whole = key_of(address if "://" in address else f"http://{address}")
    return whole.partition("://")[2].removeprefix("www.").rstrip("/")
