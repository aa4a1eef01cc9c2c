"""The digest of a collection's latest runs, as a small HTML file and as an Atom feed."""

import re
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment

from webmine.errors import InputError, StoreError
from webmine.features.changes.history import Digest, last_checked, list_digests, load_digests
from webmine.features.housekeeping import digest_paths, record_copy
from webmine.files.atomic import atomic_write
from webmine.store.database import Collection, Store
from webmine.toolkit.layout import outside_link
from webmine.toolkit.templating import OPTIONS, add_filters, asset

RUNS, ENTRIES = 10, 25  # in one file, and of each kind in a run
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_digest(collection: Collection) -> tuple[Path, Path] | None:
    """Write the page and the feed into the store's folder, if any crawl has made a digest."""
    with collection.read() as connection:
        if last_checked(connection, collection.name) is None:
            return None
    record_copy(collection)
    page, feed = digest_paths(collection)
    return write_digest_to(collection, page), write_digest_to(collection, feed)


def write_digest_to(collection: Collection, path: Path, since: datetime | None = None) -> Path:
    """The suffix says which of the two."""
    if not (render := _FORMATS.get(path.suffix.lower())):
        raise InputError(f"{path} must end in .html or .atom. For a table, use `webmine export changes`.")
    text = render(collection, since)
    try:
        with atomic_write(path) as draft:
            draft.write_bytes(text.encode(errors="replace"))
    except OSError as error:
        raise StoreError(f"Cannot write the digest {path}: {error.strerror}.") from error
    return path


def render_page(collection: Collection, since: datetime | None = None) -> str:
    styles = asset("base.css") + asset("report.css") + asset("changes.css")
    return _render("changes/digest.html", collection.store, collection.name, since, styles=styles)


def render_feed(collection: Collection, since: datetime | None = None) -> str:
    """An entry keeps its id for good, so a feed reader shows each run once."""
    feed_id = uuid.uuid5(uuid.NAMESPACE_URL, f"webmine:{collection.name!a}").urn
    text = _render(
        "changes/digest.atom", collection.store, collection.name, since, feed_id=feed_id, id_of=_id_of
    )
    return _NOT_XML.sub("", text)


def _render(template: str, store: Store, collection: str, since: datetime | None, **values: object) -> str:
    with store.read() as connection:
        ids = list_digests(connection, collection, since)
        shown = load_digests(connection, ids if since else ids[:RUNS], ENTRIES)
        checked = last_checked(connection, collection)
    environment = add_filters(Environment(**OPTIONS))
    environment.globals.update(page_link=outside_link)
    return environment.get_template(template).render(
        collection=collection,
        digests=shown,
        earlier=len(ids) - len(shown),
        checked=checked,
        updated=shown[0].at if shown else checked or datetime.now(UTC),
        **values,
    )


def _id_of(digest: Digest) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"webmine:{digest.id}:{digest.at.timestamp()}").urn


_FORMATS: dict[str, Callable[[Collection, datetime | None], str]] = {
    **dict.fromkeys([".html", ".htm"], render_page),
    **dict.fromkeys([".atom", ".xml"], render_feed),
}
