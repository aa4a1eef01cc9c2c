"""Write the sources of a collection's pages as a WARC file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from webmine.address_keys import Keys, without_keys_of
from webmine.features.transfer import queries
from webmine.files.warc import NOT_A_CAPTURE, Capture, write_warc
from webmine.files.writers import Written
from webmine.pages.sources import text_is_as_read
from webmine.store import packing
from webmine.store.prepared import CAPTURED_AT
from webmine.toolkit.exports import Export
from webmine.urls import without_login

_NAMED = 20
_PACKED = (b"%PDF", b"PK")  # they find their parts by offsets, which a mask would shift


def write_sources(export: Export, path: Path) -> Written:
    keys, bare = Keys(), []
    keys.learn(queries.addresses_with_queries(export.connection, export.collection.name))

    def captures() -> Iterator[Capture | str]:
        for page in queries.pages_with_sources(export):
            url = keys.mask(without_login(page["url"]))
            if page["body"] is not None and text_is_as_read(page["text"], page["reading"] or {}):
                yield _capture(url, page, keys)
            else:
                bare.append(url)
                yield url

    written = write_warc(path, export.collection.name, captures())
    notes = [NOT_A_CAPTURE]
    if bare:
        notes.append(f"Pages that came as text or were edited, so that no source was kept: {len(bare):,}")
        notes += [f"  {url}" for url in bare[:_NAMED]]
        notes += ["  The file's metadata records name the others."] * (len(bare) > _NAMED)
    return Written(written, notes)


def _capture(url: str, page: dict[str, Any], keys: Keys) -> Capture:
    body, reading = packing.decompress(page["body"]), page["reading"] or {}
    if not body.startswith(_PACKED):
        text = without_keys_of([page["url"]], body.decode("latin-1"))
        body = (site.mask(text) if (site := keys.at(url)) else text).encode("latin-1")
    options = reading.get("options", {}) | ({"keep": reading["keep"]} if "keep" in reading else {})
    return Capture(url, body, page["content_type"], reading.get(CAPTURED_AT) or page["stored_at"], options)
