"""Telling whether an address is among those that the user has removed."""

from urllib.parse import urlsplit

from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.housekeeping.queries.removals import load_removals
from webmine.store.prepared import site_of
from webmine.urls import canonical_url


class Removed:
    """A collection's removed pages and sites."""

    def __init__(self, connection: Connection, collection: str) -> None:
        listed = load_removals(connection, collection)
        self._sites = [address for address, removal in listed.items() if removal.is_site]
        self._keys = {key_of(address) for address, removal in listed.items() if not removal.is_site}

    def has_site_of(self, url: str) -> bool:
        return any(is_on_site(url, site) for site in self._sites)

    def __contains__(self, url: str) -> bool:
        return (bool(self._keys) and key_of(url) in self._keys) or self.has_site_of(url)


def key_of(url: str) -> str:
    """The tidied address. A fragment stays, since a user's own spider tells its items apart by one."""
    tidied, fragment = canonical_url(url), url.partition("#")[2]
    return url if tidied is None else f"{tidied}#{fragment}" if fragment else tidied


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
