"""Remove pages or a whole site from a collection, keep them out, and allow them again."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import Connection

from webmine.errors import Hint, InputError
from webmine.features.housekeeping import files, finishing, queries
from webmine.features.housekeeping.collections import Tidied
from webmine.features.housekeeping.queries import Removal
from webmine.features.housekeeping.uploads import uploads_holding
from webmine.store.database import Collection
from webmine.store.prepared import site_of, storable
from webmine.store.schema import frontier
from webmine.urls import canonical_url


class Removed:
    """A collection's removed pages and sites."""

    def __init__(self, connection: Connection, collection: str) -> None:
        listed = queries.load_removals(connection, collection)
        self._sites = [address for address, removal in listed.items() if removal.is_site]
        self._keys = {_key(address) for address, removal in listed.items() if not removal.is_site}

    def site_with(self, url: str) -> str | None:
        return next((site for site in self._sites if is_on_site(url, site)), None)

    def has_site_of(self, url: str) -> bool:
        return self.site_with(url) is not None

    def __contains__(self, url: str) -> bool:
        return (bool(self._keys) and _key(url) in self._keys) or self.has_site_of(url)


def remove_pages(collection: Collection, urls: Sequence[str] = (), *, site: str = "") -> Tidied:
    """Remove the pages, and the site with its subdomains, for good. Crawls do not store them again.

    If one of them is not in the collection, InputError is raised and nothing is removed.
    """
    name, had_report = collection.name, files.report_path(collection).exists()
    finishing.finish_interrupted(collection.store)
    with collection.write() as connection:
        named, on_site, stored = _targets(connection, name, urls, site)
        leading = {url: url for url in named} | queries.redirects_and_aliases(connection, name, named)
        by_address = {address: Removal(url, is_site=False) for address, url in leading.items()}
        if site:
            on_site += queries.redirects_and_aliases(connection, name, on_site)
            by_address[site_named(site)] = Removal(site_named(site), is_site=True)
        own = uploads_holding(collection, connection, stored)
        fetched = queries.rows_at(connection, frontier, name, [*leading, *on_site])
        own += [files.scans_folder(collection) / f"{row.number}.pdf" for row in fetched]  # in an archive
        queries.add_removals(connection, name, by_address)
        queries.delete_addresses(connection, name, on_site, keep_in_frontier=False)
        queries.delete_addresses(connection, name, leading, keep_in_frontier=True)
        notes = finishing.leave_for_finishing(collection, connection, own)
    notes += finishing.finish_tidying(collection)
    return Tidied(len(stored), notes + (finishing.publish_again(collection) if had_report else []))


def count_removable(collection: Collection, urls: Sequence[str] = (), *, site: str = "") -> int:
    """How many pages `remove_pages` would remove. It raises the same errors."""
    with collection.write() as connection:
        return len(_targets(connection, collection.name, urls, site)[2])


def list_removed(collection: Collection) -> list[Removal]:
    with collection.read() as connection:
        return list(dict.fromkeys(queries.load_removals(connection, collection.name).values()))


def allow_again(collection: Collection, names: Sequence[str]) -> int:
    """Let the next crawl store removed pages or sites again. Returns how many were on the list."""
    with collection.write() as connection:
        removed = queries.load_removals(connection, collection.name)
        sites = {address for address, removal in removed.items() if removal.is_site}
        addresses, lifted = removed.keys() - sites, set()
        for typed in names:
            if address := find_address(typed, addresses.intersection):
                lifted.add(removed[address].name)
            elif "/" not in _bare(typed) and (site := site_named(typed)) in sites:
                lifted.add(site)
            else:
                whole = (
                    f"The whole site {site} is: allow that." for site in sites if is_on_site(typed, site)
                )
                hint = next(whole, Hint("`webmine allow` lists what is."))
                raise InputError(f"{typed} is not among the removed pages of {collection.name!r}.", hint)
        queries.lift_removals(connection, collection.name, lifted)
    return len(lifted)


def site_named(typed: str) -> str:
    """The host without `www.`, and its port if one is given. Raises InputError for anything else.

    >>> site_named("https://WWW.Example.org/"), site_named("localhost:8000")
    ('example.org', 'localhost:8000')
    """
    typed = typed.strip()
    url = canonical_url(typed if "://" in typed else f"http://{typed}")
    if url is None or not (host := site_of(url)):
        raise InputError(f"{typed!r} is not a site. Write it as example.org.")
    parts = urlsplit(url)
    if parts.path.strip("/") or parts.query:
        raise InputError(f"{typed} names a part of a site. For the whole site, write {host}.")
    return f"{host}:{parts.port}" if parts.port else host


def is_on_site(url: str, site: str) -> bool:
    """Whether the address is on the site or a subdomain. A site without a port stands for every port.

    >>> is_on_site("http://blog.a.test:81/", "a.test"), is_on_site("http://data.test/", "a.test")
    (True, False)
    """
    try:
        host, port = site_of(url), urlsplit(url).port
    except ValueError:
        return False
    return any(f".{spelling}".endswith(f".{site}") for spelling in (host, f"{host}:{port}"))


def _targets(
    connection: Connection, collection: str, urls: Sequence[str], site: str
) -> tuple[list[str], list[str], set[str]]:
    """The addresses of the named pages and scans, every known one on the site, and the stored among both."""
    queries.idle_size(connection, collection)
    if not urls and not site:
        raise InputError("Name the pages to remove by their addresses, or a whole site.")

    def led_to(spellings: Iterable[str]) -> set[str]:
        return set(queries.redirects_and_aliases(connection, collection, spellings, backwards=True).values())

    stored_among = partial(queries.stored_among, connection, collection)
    found = {typed: find_address(typed, stored_among) or find_address(typed, led_to) for typed in urls}
    if unknown := [typed for typed, url in found.items() if url is None]:
        more = f" (and {len(unknown) - 1:,} more)" if len(unknown) > 1 else ""
        hint = Hint("For a whole site, use --site.") if "/" not in _bare(unknown[0]) else ""
        raise InputError(f"{collection!r} has no page {unknown[0]}{more}, so nothing was removed.", hint)
    named, on_site = list(filter(None, found.values())), []
    if site:
        name = site_named(site)
        on_site = [url for url in queries.known_addresses(connection, collection) if is_on_site(url, name)]
        if not on_site:
            raise InputError(f"{collection!r} has nothing from the site {name}, so nothing was removed.")
    return named, on_site, stored_among(named + on_site)


def find_address(typed: str, known_among: Callable[[Iterable[str]], set[str]]) -> str | None:
    """Find an address that was typed without its scheme, `www.` or last slash, or as the path of a file.

    A part of an address finds nothing, since a wrong guess would remove the wrong page.
    """
    path, typed = typed.strip().replace("\0", ""), storable(typed.strip())
    file = [Path(path).resolve().as_uri()] if path and "://" not in path else []
    middles = {_bare(typed), typed.split("://", 1)[-1].removeprefix("www.").rstrip("/")}
    loose = map("".join, product(("http://", "https://"), ("", "www."), middles, ("", "/")))
    for spellings in ([typed], [_key(typed)], file, loose):
        if len(found := sorted(known_among(spellings))) > 1:
            raise InputError(f"{typed} could be {found[0]} or {found[1]}. Give the whole address.")
        if found:
            return found[0]
    return None


def _key(url: str) -> str:
    """The tidied address. A fragment stays, since a user's own spider tells its items apart by one."""
    tidied, fragment = canonical_url(url), url.partition("#")[2]
    return url if tidied is None else f"{tidied}#{fragment}" if fragment else tidied


def _bare(address: str) -> str:
    whole = _key(address if "://" in address else f"http://{address}")
    return whole.partition("://")[2].removeprefix("www.").rstrip("/")
