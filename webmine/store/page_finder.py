"""Finding a stored page by its address as a person would type it."""

from collections import defaultdict
from urllib.parse import unquote

from sqlalchemy import Connection, select

from webmine.errors import InputError
from webmine.store.schema import pages


class PageFinder:
    """An address may lack its scheme, its `www.` or its last slash, or be just the end of the path."""

    def __init__(self, connection: Connection, collection: str) -> None:
        stored = select(*pages.c["url", "id"]).filter_by(collection=collection).order_by(pages.c.id)
        self._exact: dict[str, int] = dict(connection.execute(stored).all())
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for url in self._exact:
            self._by_ending[_plain(url).rpartition("/")[2]].append(url)

    def find(self, address: str) -> int | None:
        """The page's id. Raises InputError if the address could mean several."""
        if address in self._exact:
            return self._exact[address]
        plain = _plain(address)
        candidates = self._by_ending.get(plain.rpartition("/")[2], [])
        found = [url for url in candidates if _plain(url) == plain] or [
            url for url in candidates if _plain(url).endswith("/" + plain)
        ]
        if len(found) > 1:
            raise InputError(f"{address!r} could be {found[0]} or {found[1]}. Give the whole address.")
        return self._exact[found[0]] if found else None


def _plain(address: str) -> str:
    bare = address.strip().split("://", 1)[-1].removeprefix("www.").removeprefix("./")
    return unquote(bare).replace("\\", "/").strip("/")
