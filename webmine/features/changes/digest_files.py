"""The digest of a collection's latest runs, as a small HTML file and as an Atom feed."""

import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

from webmine.errors import InputError
from webmine.features.changes.news import Digest
from webmine.features.changes.queries.reading import last_checked, list_digests, load_digest
from webmine.features.housekeeping import digest_paths, record_copy
from webmine.files.atomic import save_file
from webmine.store.database import Collection
from webmine.toolkit.templating import asset, file_environment

RUNS, ENTRIES = 10, 25  # in one file, and of each kind in a run
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_digest(collection: Collection) -> Path | None:
    """If any crawl has made a digest, write the page and the feed, and return the page."""
    with collection.read() as connection:
        if last_checked(connection, collection.name) is None:
            return None
    record_copy(collection)
    page, feed = digest_paths(collection)
    write_digest_to(collection, feed)
    return write_digest_to(collection, page)


def write_digest_to(collection: Collection, path: Path, since: datetime | None = None) -> Path:
    """The suffix says which of the two."""
    formats = {".html": render_page, ".htm": render_page, ".atom": render_feed, ".xml": render_feed}
    if not (render := formats.get(path.suffix.lower())):
        raise InputError(f"{path} must end in .html or .atom. For a table, use `webmine export changes`.")
    return save_file(path, render(collection, since).encode(errors="replace"), f"the digest {path}")


def render_page(collection: Collection, since: datetime | None = None) -> str:
    styles = asset("base.css") + asset("report.css") + asset("changes.css") + asset("items.css")
    return _render("changes/digest.html", collection, since, styles=styles)


def render_feed(collection: Collection, since: datetime | None = None) -> str:
    """An entry keeps its id for good, so a feed reader shows each run once."""
    feed_id = uuid.uuid5(uuid.NAMESPACE_URL, f"webmine:{collection.name!a}").urn
    return _NOT_XML.sub("", _render("changes/digest.atom", collection, since, feed_id=feed_id, id_of=_id_of))


def _render(template: str, collection: Collection, since: datetime | None, **values: object) -> str:
    with collection.read() as connection:
        ids = list_digests(connection, collection.name, since)
        shown = [load_digest(connection, digest_id, ENTRIES) for digest_id in (ids if since else ids[:RUNS])]
        checked = last_checked(connection, collection.name)
    page = file_environment().get_template(template)
    return page.render(
        collection=collection.name,
        digests=shown,
        earlier=len(ids) - len(shown),
        checked=checked,
        updated=shown[0].at if shown else checked or datetime.now(UTC),
        **values,
    )


def _id_of(digest: Digest) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"webmine:{digest.id}:{digest.at.timestamp()}").urn
